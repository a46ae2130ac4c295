"""Finds the proxy that the environment names for a URL, as curl does."""

from functools import cache
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

from crawler.core.errors import SitemillError

_named = cache(getproxies)


def proxy_for(url: str) -> str | None:
    """One that cannot be used is an error, since whoever names a proxy does not want to go direct."""
    scheme = url.partition(":")[0]
    name = scheme if scheme in _named() else "all"
    if not (proxy := _named().get(name, "").strip()) or proxy_bypass(urlsplit(url).netloc):
        return None
    kind, has_scheme, _ = proxy.partition("://")
    if has_scheme and kind.lower() not in ("http", "https"):
        raise SitemillError(f"{name.upper()}_PROXY names a {kind} proxy, and only an HTTP proxy can be used")
    return proxy if has_scheme else f"http://{proxy}"
