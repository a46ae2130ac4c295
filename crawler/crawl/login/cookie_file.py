"""Reads the cookies.txt that browsers' extensions, curl and wget write. No message quotes it."""

import os
from collections.abc import Iterator
from math import inf
from pathlib import Path
from urllib.parse import urlsplit

from crawler.core.errors import SitemillError
from crawler.core.textfile import read_text
from crawler.core.urls.keys import address
from crawler.crawl.login.jar import Cookie

_HTTP_ONLY = "#HttpOnly_"
_TRUTHS = {"TRUE": True, "FALSE": False}


def read_cookies(name: str) -> Iterator[Cookie]:
    path = Path(os.path.expanduser(name))  # noqa: PTH111 - Path raises for an unknown user
    if "=" in name and not os.path.exists(path):  # noqa: PTH110 - and for a name that is too long
        raise SitemillError("cookies must name a cookies.txt file, and not hold a cookie itself")
    text = read_text(path)
    if text.lstrip().startswith(("[", "{")):
        raise SitemillError(f"{path} is JSON: export the cookies in the Netscape format, as cookies.txt")
    for number, line in enumerate(text.split("\n"), 1):
        if (line := line.rstrip().lstrip(" ")) and (line.startswith(_HTTP_ONLY) or not line.startswith("#")):
            try:
                yield from filter(None, [_cookie(line)])
            except (KeyError, ValueError):
                fields = "a domain, TRUE or FALSE, a path, TRUE or FALSE, a time, a name and a value"
                raise SitemillError(f"{path}, line {number}: a line of a cookies.txt has {fields}") from None


def _cookie(line: str) -> Cookie | None:
    """A browser also has cookies of what is no host, such as local files."""
    # Pasting turns tabs into spaces. An empty value leaves no field at the line's end.
    fields = line.removeprefix(_HTTP_ONLY).split("\t" if "\t" in line else None, 6)
    domain, subdomains, path, secure, expires, name, value = [field.strip() for field in (*fields, "")][:7]
    # wget writes a port too, and curl an IPv6 address with no brackets.
    host = f"[{domain}]" if domain.count(":") > 1 and "[" not in domain else domain.removeprefix(".")
    if not (link := address(f"http://{host}/")):
        return None
    return Cookie(
        name.encode().decode("latin-1"),
        value.encode().decode("latin-1"),
        urlsplit(link.url).hostname or "",
        _TRUTHS[subdomains.upper()] or domain.startswith("."),
        path or "/",
        _TRUTHS[secure.upper()],
        line.startswith(_HTTP_ONLY),
        moment if (moment := float(expires or 0)) > 0 else inf,
    )
