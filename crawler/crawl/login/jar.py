"""Keeps cookies by RFC 6265. The standard library's jar sends a host's own cookies to its subdomains too."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, lru_cache
from http.cookiejar import http2time  # type: ignore[attr-defined]
from math import inf
from time import time
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

if TYPE_CHECKING:
    from tldextract import TLDExtract

# What browsers keep at most: for a site, and of a name with its value.
_MAX_COOKIES, _MAX_SIZE = 180, 4096


@dataclass(frozen=True, slots=True)
class Cookie:
    name: str
    #: Each character stands for a byte, as in a header.
    value: str = field(repr=False)
    domain: str
    has_subdomains: bool
    path: str
    is_secure: bool
    is_http_only: bool
    expires: float = inf

    @property
    def pair(self) -> str:
        return f"{self.name}={self.value}" if self.name else self.value

    def goes_to(self, url: str) -> bool:
        parts = urlsplit(url)
        host, folder = parts.hostname or "", self.path.removesuffix("/") + "/"
        is_for_host = host == self.domain or (self.has_subdomains and host.endswith(f".{self.domain}"))
        is_for_path = parts.path == self.path or parts.path.startswith(folder)
        return is_for_host and is_for_path and (parts.scheme == "https" or not self.is_secure) and self.expires > time()


@cache
def _splitter() -> "TLDExtract":
    """It is slow to import, and few crawls have cookies."""
    from tldextract import TLDExtract

    # With the list of public suffixes that it ships, since it would otherwise fetch one.
    return TLDExtract(cache_dir=None, suffix_list_urls=(), include_psl_private_domains=True)


@lru_cache(maxsize=4096)
def domain_of(name: str) -> str:
    """Give the domain that a host's owner has registered. No cookie reaches beyond it."""
    parts = _splitter()(name)
    if parts.ipv4 or ":" in name:
        return name
    return parts.top_domain_under_public_suffix or (name if parts.suffix else ".".join(name.split(".")[-2:]))


class Jar:
    def __init__(self, cookies: Iterable[Cookie]) -> None:
        self._cookies = defaultdict[str, dict[tuple[str, str, str], Cookie]](dict)
        for cookie in cookies:
            self._keep(cookie)

    def cookies_for(self, url: str) -> list[Cookie]:
        cookies = self._cookies.get(domain_of(urlsplit(url).hostname or ""), {}).values()
        return sorted((cookie for cookie in cookies if cookie.goes_to(url)), key=lambda cookie: -len(cookie.path))

    def receive(self, url: str, header: str) -> None:
        """Take in one ``Set-Cookie`` of the answer for a URL."""
        parts, (pair, *rest) = urlsplit(url), header.split(";")
        name, value = (part.strip(" \t") for part in (pair.split("=", 1) if "=" in pair else ("", pair)))
        said = {key.strip().lower(): value.strip() for key, _, value in (one.partition("=") for one in rest)}
        host, domain = parts.hostname or "", said.get("domain", "").removeprefix(".").lower()
        is_foreign = domain and not (f".{host}".endswith(f".{domain}") and domain_of(domain) == domain_of(host))
        if is_foreign or len(pair) > _MAX_SIZE or ("secure" in said and parts.scheme != "https"):
            return
        path = said["path"] if said.get("path", "").startswith("/") else parts.path.rpartition("/")[0] or "/"
        flags = "secure" in said, "httponly" in said
        self._keep(Cookie(name, value, domain or host, bool(domain), path, *flags, _expiry(said)))

    def _keep(self, cookie: Cookie) -> None:
        """It replaces its namesake even if a file has that for the subdomains too, as exporters often get wrong."""
        cookies, key = self._cookies[domain_of(cookie.domain)], (cookie.name, cookie.domain, cookie.path)
        if cookie.expires <= time():
            cookies.pop(key, None)
        elif key in cookies or len(cookies) < _MAX_COOKIES:
            cookies[key] = cookie


def _expiry(attributes: dict[str, str]) -> float:
    with suppress(KeyError, ValueError, OverflowError):
        return time() + int(attributes["max-age"])
    with suppress(KeyError, ValueError):
        if (moment := http2time(attributes["expires"])) is not None:
            return float(moment)
    return inf
