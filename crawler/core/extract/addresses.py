"""Gives each URL the form in which it is fetched, and the key by which its variants are one page."""

import re
from functools import lru_cache
from ipaddress import IPv6Address
from typing import NamedTuple
from urllib.parse import quote, urlsplit

import idna
from w3lib.url import safe_url_string

from crawler.core.extract.url_words import DOUBTFUL_PARAMETERS, IGNORED_PARAMETERS, IGNORED_PREFIXES, NOT_PAGES

_PORTS = {"http": 80, "https": 443}
_HOST = re.compile(r"[a-z0-9_](?:[a-z0-9_-]{0,62})(?:\.[a-z0-9_][a-z0-9_-]{0,62})*")
_PLAIN = re.compile(r"[\w\-./~!$&()*+,;=:@%?]*", re.A)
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
def address(url: str, encoding: str = "utf-8", *, clean: bool = True) -> Address | None:
    """Read an absolute URL, or give ``None`` if it is not one for HTTP. Credentials and the fragment are dropped.

    ``encoding`` is that of the page, in which browsers send the query. ``clean`` drops trackers and session ids.
    """
    try:
        parts = urlsplit(url)
        netloc = _netloc(parts.hostname or "", None if parts.port == _PORTS[parts.scheme] else parts.port)
        path, query = _without_dots(parts.path), parts.query
        if not _PLAIN.fullmatch(path):
            path = urlsplit(safe_url_string(f"http://host{path}")).path
        if not _PLAIN.fullmatch(query):
            query = quote(
                query, "!$&()*+,/:;=?@[]%|", "utf-8" if encoding.startswith("utf") else encoding, "xmlcharrefreplace"
            )
    except (KeyError, ValueError):
        return None
    bare_path, bare_query = _PATH_SESSION.sub("", path), _without_trackers(query)
    if clean:
        path, query = bare_path, bare_query
    host = netloc.removeprefix("www.")
    ordered = "&".join(sorted(filter(None, bare_query.split("&")), key=lambda pair: pair.partition("=")[0]))
    key = _ESCAPE.sub(_plain_escape, f"{bare_path}?{ordered}" if ordered else bare_path)
    return Address(f"{parts.scheme}://{netloc}{path}{'?' if query else ''}{query}", host, host + key)


def _netloc(name: str, port: int | None) -> str:
    if ":" in name:
        name = f"[{IPv6Address(name)}]"
    else:
        name = name.removesuffix(".") if name.isascii() else idna.encode(name, uts46=True).decode().removesuffix(".")
        if not _HOST.fullmatch(name):
            raise ValueError(name)
    return name if port is None else f"{name}:{port}"


def _without_dots(path: str) -> str:
    if "/." not in path:
        return path or "/"
    kept: list[str] = []
    for segment in (segments := path.split("/")[1:]):
        if segment == "..":
            del kept[-1:]
        elif segment != ".":
            kept.append(segment)
    return "/" + "/".join([*kept, ""] if segments[-1] in (".", "..") else kept)


def _without_trackers(query: str) -> str:
    def keep(parameter: re.Match[str]) -> str:
        name = parameter[2].lower()
        session = name in DOUBTFUL_PARAMETERS and _RANDOM.fullmatch(parameter[3] or "")
        return "" if session or name in IGNORED_PARAMETERS or name.startswith(IGNORED_PREFIXES) else parameter[0]

    return query and _PARAMETER.sub(keep, query).lstrip("&;")


def _plain_escape(escape: re.Match[str]) -> str:
    char = chr(int(escape[0][1:], 16))
    return char if _UNRESERVED.match(char) or char in "'(),!*:@[]|" else escape[0].upper()
