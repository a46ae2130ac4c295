"""Has a site's statements of rights archived before its first page, and asks for no page that they rule out."""

import asyncio
from collections import OrderedDict
from contextlib import suppress
from time import monotonic
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http.request import NO_CALLBACK

from crawler.core.errors import StoreError
from crawler.core.metadata.rights import ROBOTS_TXT, TDMREP
from crawler.core.urls.keys import address
from crawler.crawl.extensions.run import Run
from crawler.crawl.frontier.requests import tries_allowed
from crawler.crawl.meta import FOR_SITEMAP, TASK
from crawler.crawl.middlewares.failures import Reserved, Stopping
from crawler.crawl.middlewares.robots import KEPT_ORIGINS, LIFETIME, RobotsMiddleware
from crawler.crawl.mode import Mode
from crawler.crawl.pages.reservations import Reservations
from crawler.store.ledger.queue import PAGE_KINDS


class RightsMiddleware:
    """Another project's spider gets no request of ours unless it has ``obey``."""

    def __init__(self, crawler: Crawler, reservations: Reservations) -> None:
        self._crawler, self._reservations = crawler, reservations
        if not (reservations.obey or (Mode.of(crawler.spider).goes_online and reservations.are_read)):
            raise NotConfigured
        self._origins: OrderedDict[str, tuple[asyncio.Future[None], float]] = OrderedDict()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler, Run.of(crawler).reservations)

    async def process_request(self, request: Request) -> None:
        reservations, link = self._reservations, address(request.url, clean=False)
        if not link or request.meta.get("dont_obey_robotstxt") or request.meta.get(FOR_SITEMAP):
            return
        if reservations.obey or (TASK in request.meta and request.meta[TASK].kind in PAGE_KINDS):
            await self._archived("/".join(link.url.split("/", 3)[:3]), request)
        # A page may still take back what tdmrep.json reserves, so only robots.txt can spare the request.
        said = reservations.of_site(request.url) if reservations.obey else []
        if objection := reservations.objection(one for one in said if one.source == "robots.txt"):
            raise Reserved(objection)

    def _archived(self, origin: str, request: Request) -> asyncio.Future[None]:
        pending, expires = self._origins.pop(origin, (None, 0))
        if pending is None or expires < monotonic():
            pending, expires = asyncio.ensure_future(self._fetch(origin, request)), monotonic() + LIFETIME
        self._origins[origin] = pending, expires
        if len(self._origins) > KEPT_ORIGINS:
            self._origins.popitem(last=False)
        # One request that is called off must not take the others' answer with it.
        return asyncio.shield(pending)

    async def _fetch(self, origin: str, request: Request) -> None:
        """By the protocol, a file that cannot be had says nothing."""
        crawler, obeys = self._crawler, bool(self._reservations.obey)
        if (robots := crawler.get_downloader_middleware(RobotsMiddleware)) is None:
            for name in [TDMREP] if crawler.settings.getbool("ROBOTSTXT_OBEY") else [ROBOTS_TXT, TDMREP]:
                with suppress(Exception):
                    own = Request(origin + name, NO_CALLBACK, meta={"dont_obey_robotstxt": True})
                    await crawler.engine.download_async(own)
            return
        for _ in range(tries_allowed(crawler.settings) if obeys else 1):
            try:
                if not obeys:
                    await robots.process_request(request.replace(url=origin + TDMREP))
                if (status := (await robots.download(origin + TDMREP, request)).status) < 500 and status != 429:
                    return
            except (Stopping, StoreError):
                raise
            except Exception:
                continue
