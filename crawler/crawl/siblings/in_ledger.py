"""Fetches siblings for a crawl that brings too few: one of a few pages, or that of another project's spider."""

from contextlib import suppress

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK

from crawler.core.documents.media import media_of
from crawler.core.errors import PageError, StoreError
from crawler.core.page import Page
from crawler.core.urls.keys import Address
from crawler.core.urls.routes import routed_address
from crawler.crawl.extensions.run import Run
from crawler.crawl.frontier.links import LinkOptions
from crawler.crawl.frontier.requests import redirect_target
from crawler.crawl.middlewares.add_on_pages import PAGE_STATUSES, Reading, has_capture, header, page_of
from crawler.crawl.middlewares.capture import REUSE
from crawler.crawl.middlewares.failures import Stopping
from crawler.crawl.siblings.candidates import Candidates
from crawler.crawl.siblings.search import SiblingTrail
from crawler.store.ledger.queue import Task
from crawler.store.warc.captures import Ticket


class SiblingPolicy:
    """What a spider allows a search to fetch. This one is for spiders that know nothing of siblings."""

    #: Whether the spider admits its pages to the pools itself, and can let them wait.
    fills_pools = False

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    @property
    def link_options(self) -> LinkOptions:
        return LinkOptions()

    async def read(self, response: Response, task: Task) -> Reading:
        run = Run.of(self._crawler)
        return await Reading.of(run, *page_of(run, response, task), self.link_options)

    def leads(self, task: Task) -> list[str]:
        """List URLs of the host that are known from elsewhere than its first page."""
        return []

    def allows(self, link: Address, *, last_resort: bool) -> bool:
        return True

    def request(self, link: Address, task: Task) -> Request:
        """It has no part in the spider's session, and leaves nothing in the cache that could answer the spider."""
        meta = dict.fromkeys((REUSE, "dont_redirect", "dont_retry", "dont_merge_cookies", "_dont_cache"), True)
        return Request(link.url, callback=NO_CALLBACK, meta=meta)

    def fetched(self, link: Address, task: Task, hops: int) -> None:
        """Hear of a response that is now in the archive, ``hops`` links away from the task's page."""


class SiblingSearch(SiblingTrail):
    """Follows the links of one page until its host's pool has ``wanted`` pages more."""

    def __init__(self, run: Run, policy: SiblingPolicy, ticket: Ticket, wanted: int) -> None:
        task = ticket.task
        super().__init__(Address(task.url, task.host, task.key), run.store.pools.count, Candidates([task.url]))
        self._run, self._policy, self._ticket, self._task = run, policy, ticket, task
        self._wanted = wanted

    async def start(self, page: Page) -> None:
        links: list[Address] = []
        with suppress(PageError):
            links = (await self._run.workers.read(page, self._policy.link_options))[0].links
        await self.follow(links, list(filter(None, map(routed_address, self._policy.leads(self._task)))))

    def _lacks_pages(self) -> bool:
        return self._wanted > 0 and not self._run.closing and not self._run.limit

    def _has_a_sibling(self) -> bool:
        return bool(self._run.store.pools.siblings(self._ticket))

    def _allows(self, link: Address, *, last_resort: bool) -> bool:
        return self._policy.allows(link, last_resort=last_resort)

    async def _visit(self, link: Address, hops: int | None) -> Address | list[Address]:
        task, pools = Task(link.key, link.url, link.host, self._task.site, "page"), self._run.store.pools
        if pools.member(task) or (response := await self._fetch(link)) is None:
            return []
        if hops is not None:
            self._policy.fetched(link, self._task, hops)
        if target := redirect_target(response):
            return target
        if response.status not in PAGE_STATUSES or media_of(header(response, "Content-Type"), response.body) != "page":
            return []
        try:
            page, ticket, found = await self._policy.read(response, task)
        except (PageError, Stopping):
            return []
        if not found.refresh and not page["warnings"] and ticket.capture.differs_from(self._ticket.capture):
            self._wanted += pools.size(task.host)
            self._run.admit(ticket, may_wait=False)
            self._wanted -= pools.size(task.host)
        return found.links

    async def _fetch(self, link: Address) -> Response | None:
        """Not through the scheduler, where the request could wait behind the very pages that wait for it."""
        try:
            response = await self._run.crawler.engine.download_async(self._policy.request(link, self._task))
        except StoreError:
            raise
        except Exception as error:
            self._failures += not isinstance(error, IgnoreRequest)
            return None
        self._run.crawler.stats.inc_value("sitemill/siblings")
        self._requests += 1
        self._failures += response.status >= 500 or response.status == 429
        return response if has_capture(response) else None
