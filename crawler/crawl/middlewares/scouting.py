"""Finds and fetches the pages of a host's pool."""

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK

from crawler.core.errors import PageError, StoreError
from crawler.core.extract.addresses import Address, address
from crawler.core.extract.media import media_of
from crawler.core.page import Page
from crawler.crawl.frontier.links import FoundLinks, LinkOptions, find_links
from crawler.crawl.frontier.requests import redirect_target
from crawler.crawl.middlewares.capture import CAPTURE, REUSE, CaptureMiddleware
from crawler.crawl.middlewares.pages import PAGE_STATUSES, header
from crawler.crawl.run import Run
from crawler.store.archived import Capture, Ticket
from crawler.store.queue import Task
from crawler.store.url_kinds import Candidates, is_poor_sibling

# Old sites are full of dead links. This many requests for each page of the pool are enough to get past them.
_REQUESTS_PER_PAGE = 3
# A host that fails this often is better asked for the pages that the crawl wants.
_MAX_FAILURES = 3


class Guide:
    """What a spider allows the scout to fetch. This one is for spiders that know nothing of siblings."""

    #: Whether a page that is not extracted now is extracted by the next run.
    resumes = False

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    @property
    def wishes(self) -> LinkOptions:
        return LinkOptions()

    def leads(self, task: Task) -> list[str]:
        """List URLs of the host that are known from elsewhere than its first page."""
        return []

    def allows(self, link: Address, *, last_resort: bool) -> bool:
        return True

    def request(self, link: Address, task: Task) -> Request:
        meta = {REUSE: True, "dont_redirect": True, "dont_retry": True}
        return Request(link.url, callback=NO_CALLBACK, meta=meta)

    def fetched(self, link: Address, task: Task, hops: int) -> None:
        """Hear of a response that is now in the archive, ``hops`` links away from the task's page."""
        if capture := self._crawler.get_downloader_middleware(CaptureMiddleware):
            capture.held.add(link.url)


class Scout:
    def __init__(self, run: Run, guide: Guide, ticket: Ticket, size: int) -> None:
        self._run, self._guide, self._ticket, self._size = run, guide, ticket, size
        self._task = ticket.task
        self._pool: list[Capture] = []
        self._candidates = Candidates([ticket.task.url])
        #: How many links away from the first page each candidate is, by key.
        self._hops = {ticket.task.key: 0}
        self._tried = {ticket.task.key}
        self._spare: list[Address] = []
        self._requests = self._failures = 0

    async def gather(self, page: Page, before: list[Capture]) -> list[Capture]:
        """Take the pages that were the pool before, the page itself, and then what links lead to."""
        task = self._task
        for link in filter(None, (address(capture.url) for capture in before)):
            if link.key == task.key:
                await self._admit(self._ticket.capture)
            elif self._guide.allows(link, last_resort=True):
                await self._try(link, None)
        await self._admit(self._ticket.capture)
        assert isinstance(page.body, bytes)
        self._note((await self._links(page.body, task.url, page["content_type"], "")).links, 1)
        self._note(list(filter(None, map(address, self._guide.leads(task)))), None)
        while self._wanting and (url := self._candidates.take()):
            if candidate := address(url):
                await self._try(candidate, self._hops.get(candidate.key))
        home = address("/".join(task.url.split("/", 3)[:3]))
        for link in [*self._spare, *filter(None, [home])]:
            if len(self._pool) < 2 and self._guide.allows(link, last_resort=True):
                await self._try(link, 1)
        return self._pool

    @property
    def _wanting(self) -> bool:
        tired = self._requests >= _REQUESTS_PER_PAGE * self._size or self._failures >= _MAX_FAILURES
        return len(self._pool) < self._size and not tired and not self._run.closing

    def _note(self, links: list[Address], hops: int | None) -> None:
        links = [link for link in links if link.host == self._task.host and not link.is_file]
        self._candidates.add(link.url for link in links if self._guide.allows(link, last_resort=False))
        if hops is not None:
            self._hops = dict.fromkeys((link.key for link in links), hops) | self._hops
        if hops == 1:
            self._spare += [link for link in links if not is_poor_sibling(link.url)]

    async def _try(self, link: Address, hops: int | None, redirects: int = 0) -> None:
        if not self._wanting or link.host != self._task.host or (link.key in self._tried and not redirects):
            return
        self._tried.add(link.key)
        if (response := await self._fetch(link)) is None:
            return
        if hops is not None:
            self._guide.fetched(link, self._task, hops)
        if target := redirect_target(response):
            unseen = target.key == link.key or target.key not in self._tried
            if unseen and redirects < 2 and self._guide.allows(target, last_resort=True):
                await self._try(target, hops, redirects + 1)
            return
        content_type = header(response, "Content-Type")
        if response.status in PAGE_STATUSES and media_of(content_type, response.body) == "page":
            found = await self._links(response.body, response.url, content_type, header(response, "X-Robots-Tag"))
            if not found.refresh and "dataloss" not in response.flags:
                await self._admit(response.meta[CAPTURE])
            if hops == 1:
                self._note(found.links, 2)

    async def _fetch(self, link: Address) -> Response | None:
        """Not through the scheduler, where the request could wait behind the very pages that wait for it."""
        try:
            response = await self._run.crawler.engine.download_async(self._guide.request(link, self._task))
        except StoreError:
            raise
        except Exception as error:
            self._failures += not isinstance(error, IgnoreRequest)
            return None
        self._run.crawler.stats.inc_value("sitemill/siblings")
        self._requests += 1
        self._failures += response.status >= 500 or response.status == 429
        return response if CAPTURE in response.meta else None

    async def _admit(self, capture: Capture) -> None:
        new = all(capture.digest != member.digest for member in self._pool)
        if new and len(self._pool) < self._size and await self._run.fingerprints.of(capture):
            self._pool.append(capture)

    async def _links(self, body: bytes, url: str, content_type: str | None, directives: str) -> FoundLinks:
        try:
            return await self._run.workers.call(find_links, body, url, content_type, directives, self._guide.wishes)
        except PageError:
            return FoundLinks()
