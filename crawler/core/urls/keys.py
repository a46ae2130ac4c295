"""Gives each URL the form in which it is fetched, and the key by which its variants are one page."""

import re
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import quote

from crawler.core.urls.resolving import join
from crawler.core.urls.words import DOUBTFUL_PARAMETERS, IGNORED_PARAMETERS, IGNORED_PREFIXES, NOT_PAGES

_PARTS = re.compile(r"(https?)://(?:[^/@]*@)?([^/]+?)(:\d+)?(/[^?#]*)(?:\?([^#]*))?")
_HOST = re.compile(r"\[.+\]|[a-z0-9_][a-z0-9_-]{0,62}(?:\.[a-z0-9_][a-z0-9_-]{0,62})*\.?")
_BARE = "!$&()*+,/:;=?@%"
_ESCAPE = re.compile(r"%[0-9a-fA-F]{2}")
_UNRESERVED = re.compile(r"[\w\-.~]", re.A)
_PATH_SESSION = re.compile(r";(?:jsessionid|phpsessid|sessionid|sid)=[^/;]*", re.I)
_RANDOM = re.compile(r"(?=.*\d)[0-9a-zA-Z]{16,}")
_PARAMETER = re.compile(r"([&;]?)([^&;=]*)(?:=([^&;]*))?")


class Address(NamedTuple):
    url: str
    #: The host with its port, if that is not the default, and without ``www.``.
    host: str
    #: The same for HTTP and HTTPS, with and without ``www.``, and for any order of the query.
    key: str

    @property
    def is_file(self) -> bool:
        """Tell whether it names an image, a download or the like. A wiki's ``File:Map.png`` is a page."""
        name = self.key.rpartition("/")[2]
        return "?" not in self.key and ":" not in name and "." in name and name.rpartition(".")[2].lower() in NOT_PAGES


@lru_cache(maxsize=8192)
def address(url: str | None, *, clean: bool = True) -> Address | None:
    """Read an absolute URL, or give ``None`` if it is not one for HTTP. Credentials and the fragment are dropped.

    ``clean`` drops trackers and session ids.
    """
    if not (parts := _PARTS.match((url and join("about:blank", url)) or "")):
        return None
    scheme, netloc = parts[1], parts[2].removesuffix(".") + (parts[3] or "")
    if not _HOST.fullmatch(parts[2]):
        return None
    # Browsers leave a few more signs as they are. URLs that ledgers hold have them escaped.
    path, query = quote(parts[4], _BARE + "'"), quote(parts[5] or "", _BARE + "[]|")
    bare_path, bare_query = _PATH_SESSION.sub("", path), _without_trackers(query)
    if clean:
        path, query = bare_path, bare_query
    host = netloc.removeprefix("www.")
    ordered = "&".join(sorted(filter(None, bare_query.split("&")), key=lambda pair: pair.partition("=")[0]))
    key = _ESCAPE.sub(_plain_escape, f"{bare_path}?{ordered}" if ordered else bare_path)
    return Address(f"{scheme}://{netloc}{path}{'?' if query else ''}{query}", host, host + key)


def _without_trackers(query: str) -> str:
    def keep(parameter: re.Match[str]) -> str:
        name = parameter[2].lower()
        session = name in DOUBTFUL_PARAMETERS and _RANDOM.fullmatch(parameter[3] or "")
        return "" if session or name in IGNORED_PARAMETERS or name.startswith(IGNORED_PREFIXES) else parameter[0]

    return query and _PARAMETER.sub(keep, query).lstrip("&;")


def _plain_escape(escape: re.Match[str]) -> str:
    char = chr(int(escape[0][1:], 16))
    return char if _UNRESERVED.match(char) or char in "'(),!*:@[]|" else escape[0].upper()
