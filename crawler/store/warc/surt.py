"""The key under which a CDXJ index lists a URL: its canonical form, with the host's labels reversed (SURT).

A replay tool such as pywb works out the key of the URL that it is asked for, so ours must be the same, oddities too.
"""

import re
from ipaddress import IPv4Address
from string import punctuation
from urllib.parse import quote, unquote_to_bytes, urlsplit

_DEFAULT_PORTS = {"http": 80, "https": 443}
_UNESCAPED = punctuation.replace("#", "").replace("%", "")
_WWW = re.compile(r"^www\d*\.")
# ASP.NET keeps a session in a folder's name.
_SESSION_FOLDER = re.compile(r"(?<=/)\((?:[0-9a-z]{24}|(?:[a-z]\([0-9a-z]{24}\))+)\)/(?=[^?]+\.aspx)")
# Of each kind, only the last in a query goes.
_SESSION_ARGUMENTS = [
    re.compile(f"^(.*){argument}(?:&|$)")
    for argument in (
        *(f"{name}=[0-9a-z]{{32}}" for name in ("jsessionid", "phpsessid", "sid")),
        "aspsessionid[a-z]{8}=[a-z]{24}",
        "cfid=[^&]+&cftoken=[^&]+",
    )
]


def surt(url: str) -> str:
    """Give ``org,example)/a?x=1&y=2`` for ``https://www.example.org/A/?y=2&x=1``."""
    try:
        parts = urlsplit(url)
        host, port = _host(parts.hostname or ""), parts.port
    except ValueError:
        return url
    site, path, query = f"{parts.scheme}:", _escaped(parts.path), _escaped(parts.query)
    if host:
        site = f"{host}:{port})" if port and port != _DEFAULT_PORTS.get(parts.scheme) else f"{host})"
        path = _resolved(path)
    for session in _SESSION_ARGUMENTS:
        query = session.sub(r"\1", query)
    query = "&".join(sorted(query.split("&"), key=lambda argument: argument.split("=", 1)))
    return site + (_SESSION_FOLDER.sub("", path).removesuffix("/") or "/") + (query and f"?{query}")


def _host(name: str) -> str:
    name = ".".join(filter(None, name.split(".")))
    if name.isdecimal():
        name = str(IPv4Address(int(name)))
    elif not name.isascii():
        name = name.encode("idna").decode()
    return ",".join(reversed(_WWW.sub("", _escaped(name)).split(".")))


def _escaped(text: str) -> str:
    """Undo all layers of percent-encoding, and put back one where it is needed."""
    data = text.encode(errors="replace")
    while (plainer := unquote_to_bytes(data)) != data:
        data = plainer
    return quote(data, _UNESCAPED).lower()


def _resolved(path: str) -> str:
    """Take out ``.``, ``..`` and empty segments. A ``..`` undoes an empty one too, and stays at the root."""
    kept: list[str] = []
    for segment in path.split("/")[1:]:
        if segment == ".." and kept:
            kept.pop()
        elif segment != ".":
            kept.append(segment)
    return "/" + "/".join(filter(None, kept))
