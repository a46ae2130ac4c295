"""Has a site's statements of rights archived before its first page, and asks for no page that they rule out."""

import asyncio
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from functools import partial
from time import monotonic
from typing import Self
from urllib.parse import urlsplit

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK

from crawler.core.errors import StoreError
from crawler.core.metadata.rights import ROBOTS_TXT, TDMREP, Statement, header_statements
from crawler.core.urls.keys import address
from crawler.crawl.extensions.run import Run
from crawler.crawl.frontier.requests import tries_allowed
from crawler.crawl.meta import FOR_SITEMAP, HOST, PUBLIC_ONLY, TASK
from crawler.crawl.middlewares.failures import Refusal, Reserved, Stopping
from crawler.crawl.middlewares.robots import KEPT_ORIGINS, LIFETIME, RobotsMiddleware
from crawler.crawl.mode import Mode
from crawler.crawl.pages.reservations import Reservations, licence_files
from crawler.crawl.pages.responses import head_of
from crawler.crawl.pages.rsl import in_html
from crawler.store.ledger.queue import PAGE_KINDS


class RightsMiddleware:
    """Another project's spider gets no request of ours unless it has ``obey``."""

    def __init__(self, crawler: Crawler, reservations: Reservations) -> None:
        self._crawler, self._reservations = crawler, reservations
        if not (reservations.obey or (Mode.of(crawler.spider).goes_online and reservations.are_read)):
            raise NotConfigured
        self._fetched: OrderedDict[str, tuple[asyncio.Future[None], float]] = OrderedDict()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler, Run.of(crawler).reservations)

    async def process_request(self, request: Request) -> None:
        if self._concerns(request):
            # A page may still take back what tdmrep.json reserves, so that cannot spare the request.
            await self._refuse_if_reserved(request, unless="tdmrep.json")

    async def process_response(self, request: Request, response: Response) -> Response:
        """With ``obey`` the licences that an answer names are fetched earlier, before it is archived."""
        if response.status == 200 and self._concerns(request) and not self._reservations.obey:
            headers = header_statements(head_of(response).headers if "Link" in response.headers else (), request.url)
            await self.archive_licences([*headers, *in_html(response.body, request.url)], request)
        return response

    async def process_exception(self, request: Request, exception: Exception) -> None:
        """A page that robots.txt forbids keeps its record, unless it is reserved too."""
        is_forbidden = isinstance(exception, Refusal) and exception.reason == "robots"
        if is_forbidden and self._reservations.obey and self._concerns(request):
            await self._refuse_if_reserved(request)

    async def archive_licences(self, statements: Iterable[Statement], request: Request) -> None:
        for url in licence_files(statements):
            await self._once(url, partial(self._fetch, url, request))

    def _concerns(self, request: Request) -> bool:
        meta = request.meta
        if meta.get("dont_obey_robotstxt") or meta.get(FOR_SITEMAP) or not address(request.url, clean=False):
            return False
        return bool(self._reservations.obey) or (TASK in meta and meta[TASK].kind in PAGE_KINDS)

    async def _refuse_if_reserved(self, request: Request, unless: str = "") -> None:
        reservations, link = self._reservations, address(request.url, clean=False)
        assert link is not None
        origin = "/".join(link.url.split("/", 3)[:3])
        await self._once(origin, partial(self._fetch_site_files, origin, request))
        said = reservations.of_site(request.url) if reservations.obey else []
        if objection := reservations.objection(one for one in said if one.source != unless):
            raise Reserved(objection)

    def _once(self, name: str, fetch: Callable[[], Awaitable[None]]) -> asyncio.Future[None]:
        """Fetch at most once a day, for all that wait."""
        pending, expires = self._fetched.pop(name, (None, 0))
        if pending is None or expires < monotonic():
            pending, expires = asyncio.ensure_future(fetch()), monotonic() + LIFETIME
        self._fetched[name] = pending, expires
        if len(self._fetched) > 2 * KEPT_ORIGINS:
            self._fetched.popitem(last=False)
        # One request that is called off must not take the others' answer with it.
        return asyncio.shield(pending)

    async def _fetch_site_files(self, origin: str, request: Request) -> None:
        crawler = self._crawler
        if not (crawler.get_downloader_middleware(RobotsMiddleware) or crawler.settings.getbool("ROBOTSTXT_OBEY")):
            await self._fetch(origin + ROBOTS_TXT, request)
        await self._fetch(origin + TDMREP, request)
        await self.archive_licences(self._reservations.of_site(f"{origin}/"), request)

    async def _fetch(self, url: str, request: Request) -> None:
        """By the protocols, a file that cannot be had says nothing."""
        crawler, obeys = self._crawler, bool(self._reservations.obey)
        if (robots := crawler.get_downloader_middleware(RobotsMiddleware)) is None:
            is_elsewhere = urlsplit(url).hostname != urlsplit(request.url).hostname
            with suppress(Exception):
                own = Request(url, NO_CALLBACK, meta={"dont_obey_robotstxt": True, PUBLIC_ONLY: is_elsewhere})
                await crawler.engine.download_async(own)
            return
        for _ in range(tries_allowed(crawler.settings) if obeys else 1):
            try:
                if not obeys and (link := address(url)):
                    await robots.process_request(request.replace(url=url, meta=request.meta | {HOST: link.host}))
                if (status := (await robots.download(url, request)).status) < 500 and status != 429:
                    return
            except (Stopping, StoreError):
                raise
            except Exception:
                continue
