"""Fetches siblings for a crawl that brings too few: one of a few pages, or that of another project's spider."""

from contextlib import suppress

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK

from crawler.core.errors import PageError, StoreError
from crawler.core.extract.addresses import Address, address
from crawler.core.extract.media import media_of
from crawler.core.page import Page
from crawler.core.routes import routed_address
from crawler.crawl.frontier.links import LinkOptions
from crawler.crawl.frontier.requests import redirect_target
from crawler.crawl.frontier.url_kinds import Candidates, is_poor_sibling
from crawler.crawl.middlewares.capture import REUSE
from crawler.crawl.middlewares.failures import Stopping
from crawler.crawl.middlewares.pages import PAGE_STATUSES, Reading, has_capture, header, page_of
from crawler.crawl.run import Run
from crawler.store.archived import Ticket
from crawler.store.queue import Task

# Old sites are full of dead links. This many requests for each page of the pool are enough to get past them.
_REQUESTS_PER_PAGE = 3
# A host that fails this often is left in peace.
_MAX_FAILURES = 3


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


class SiblingSearch:
    """Follows the links of one page until its host's pool has ``wanted`` pages more."""

    def __init__(self, run: Run, policy: SiblingPolicy, ticket: Ticket, wanted: int) -> None:
        self._run, self._policy, self._ticket, self._task = run, policy, ticket, ticket.task
        self._wanted = wanted
        self._candidates = Candidates([ticket.task.url])
        #: How many links away from the first page each candidate is, by key.
        self._hops = {ticket.task.key: 0}
        self._tried = {ticket.task.key}
        self._spare: list[Address] = []
        self._requests = self._failures = 0

    async def start(self, page: Page) -> None:
        task, pools = self._task, self._run.store.pools
        with suppress(PageError):
            self._note((await self._run.workers.read(page, self._policy.link_options))[0].links, 1)
        self._note(list(filter(None, map(routed_address, self._policy.leads(task)))), None)
        while self._wanting and (url := self._candidates.take()):
            if candidate := routed_address(url):
                await self._try(candidate, self._hops.get(candidate.key))
        home = address("/".join(task.url.split("/", 3)[:3]))
        for link in [*self._spare, *filter(None, [home])]:
            if not pools.siblings(self._ticket) and self._policy.allows(link, last_resort=True):
                await self._try(link, 1)

    @property
    def _wanting(self) -> bool:
        tired = (
            self._requests >= _REQUESTS_PER_PAGE * (self._run.store.pools.count + 1) or self._failures >= _MAX_FAILURES
        )
        return self._wanted > 0 and not tired and not self._run.closing and not self._run.limit

    def _note(self, links: list[Address], hops: int | None) -> None:
        links = [link for link in links if link.host == self._task.host and not link.is_file]
        self._candidates.add(link.url for link in links if self._policy.allows(link, last_resort=False))
        if hops is not None:
            self._hops = dict.fromkeys((link.key for link in links), hops) | self._hops
        if hops == 1:
            self._spare += [link for link in links if not is_poor_sibling(link.url)]

    async def _try(self, link: Address, hops: int | None, redirects: int = 0) -> None:
        if not self._wanting or link.host != self._task.host or (link.key in self._tried and not redirects):
            return
        self._tried.add(link.key)
        task, pools = Task(link.key, link.url, link.host, self._task.site, "page"), self._run.store.pools
        if pools.member(task) or (response := await self._fetch(link)) is None:
            return
        if hops is not None:
            self._policy.fetched(link, self._task, hops)
        if target := redirect_target(response):
            unseen = target.key == link.key or target.key not in self._tried
            if unseen and redirects < 2 and self._policy.allows(target, last_resort=True):
                await self._try(target, hops, redirects + 1)
            return
        if response.status in PAGE_STATUSES and media_of(header(response, "Content-Type"), response.body) == "page":
            try:
                page, ticket, found = await self._policy.read(response, task)
            except (PageError, Stopping):
                return
            if not found.refresh and not page["warnings"] and ticket.capture.differs_from(self._ticket.capture):
                self._wanted += pools.size(task.host)
                self._run.admit(ticket, may_wait=False)
                self._wanted -= pools.size(task.host)
            if hops == 1:
                self._note(found.links, 2)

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
