"""Builds the site spider's requests: pages, siblings and robots.txt all follow the same rules."""

from collections.abc import Iterable
from typing import Any
from urllib.parse import quote

from scrapy import Request
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK
from scrapy.settings import BaseSettings
from w3lib.http import basic_auth_header

from crawler.core.urls.keys import Address, address
from crawler.core.urls.resolving import join
from crawler.crawl.frontier.links import refresh_reference
from crawler.crawl.frontier.privacy import has_private_name, hostname, is_link_local
from crawler.crawl.frontier.secrets import secret_headers
from crawler.crawl.frontier.seeds import Seed
from crawler.crawl.meta import HOST, PUBLIC_ONLY, SITE

_REDIRECTS = (301, 302, 303, 307, 308)
# The ledger must hear of each redirect and each failure, so Scrapy may not follow or retry them out of its sight.
_UNASSISTED = {"handle_httpstatus_all": True, "dont_redirect": True, "dont_retry": True}
_PRINTABLE = "".join(map(chr, range(32, 127)))


class Requests:
    def __init__(self, seeds: Iterable[Seed], settings: BaseSettings) -> None:
        self._seeds = {seed.address.host: seed for seed in sorted(seeds, key=lambda seed: bool(seed.credentials))}
        self._secret_headers = secret_headers(settings)
        self._trusted = {
            host.strip().lower().removeprefix("www.") for host in settings.getlist("SITEMILL_PRIVATE_HOSTS")
        }
        self._slots = set(settings.getdict("DOWNLOAD_SLOTS"))

    def build(self, link: Address, site: str, *, is_anonymous: bool = False, **meta: Any) -> Request:
        """A credential goes only to its seed's host, and not over HTTP if the seed has HTTPS."""
        name = hostname(link.url.split("/", 3)[2])
        meta |= _UNASSISTED | {HOST: link.host, SITE: site, PUBLIC_ONLY: not self.may_be_private(link.host, site)}
        meta["download_slot"] = name if name in self._slots else link.host
        request = Request(link.url.partition("#")[0], callback=NO_CALLBACK, meta=meta, dont_filter=True)
        seed = None if is_anonymous else self._seeds.get(link.host)
        if seed and link.url.startswith("http:") and seed.address.url.startswith("https:"):
            seed = None
        if not seed or link.host != site:
            # Scrapy adds only the headers that a request does not name.
            request.headers.update(dict.fromkeys(self._secret_headers))
        if seed and seed.credentials:
            request.headers["Authorization"] = basic_auth_header(*seed.credentials, encoding="utf-8")
        return request

    def may_be_private(self, host: str, site: str) -> bool:
        """Only a private seed may lead to a private address, and only by a name that says so."""
        if not self._trusted.isdisjoint((host, hostname(host), "*")):
            return True
        trusted = has_private_name(site) or not self._trusted.isdisjoint((site, hostname(site)))
        if trusted and (host == site or host.endswith(f".{site}")):
            return True
        return trusted and has_private_name(host) and not is_link_local(host)


def redirect_target(response: Response) -> Address | None:
    """Give where a response redirects to, as it is spelled: a site may insist on its session id."""
    if response.status not in _REDIRECTS or not (location := response.headers.get("Location")):
        return None
    return address(join(response.url, _text(location)), clean=False)


def refresh_target(response: Response) -> Address | None:
    """Give the other page that a ``Refresh`` header leads to."""
    if not (reference := refresh_reference(_text(response.headers.get("Refresh") or b""))):
        return None
    target, own = address(join(response.url, reference)), address(response.url)
    return target if target and own and target.key != own.key else None


def _text(value: bytes) -> str:
    try:
        return value.decode()
    except UnicodeDecodeError:
        return quote(value, _PRINTABLE)


def tries_allowed(settings: BaseSettings) -> int:
    return 1 + settings.getint("RETRY_TIMES") * settings.getbool("RETRY_ENABLED")
