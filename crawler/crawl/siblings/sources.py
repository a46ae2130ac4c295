"""Fetches siblings in a crawl, by the rules of its spider."""

from dataclasses import dataclass

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http.request import NO_CALLBACK

from crawler.core.documents.media import media_of
from crawler.core.errors import PageError, StoreError
from crawler.core.reasons import HOST_FAULTS
from crawler.core.urls.keys import Address
from crawler.core.urls.routes import routed_address
from crawler.crawl.frontier.discovery import Discovery
from crawler.crawl.frontier.links import LinkOptions
from crawler.crawl.frontier.requests import Requests, redirect_target
from crawler.crawl.frontier.scope import Patterns
from crawler.crawl.frontier.traps import shape_trap
from crawler.crawl.meta import REUSE
from crawler.crawl.middlewares.failures import Stopping
from crawler.crawl.pages.reader import Read
from crawler.crawl.pages.responses import PAGE_STATUSES, has_capture, header
from crawler.crawl.siblings.search import Answer
from crawler.store.ledger.queue import PAGE_KINDS, Queue, Task
from crawler.store.warc.captures import Ticket

# Enough of a sitemap to show which kinds of page it has.
_LEADS = 300


@dataclass
class CrawlSource:
    """For spiders that know nothing of siblings."""

    #: That of the page which needs siblings.
    task: Task
    crawler: Crawler
    read: Read
    link_options: LinkOptions

    def leads(self) -> list[Address]:
        """List URLs of the host that are known from elsewhere than its first page."""
        return []

    def allows(self, link: Address, *, last_resort: bool) -> bool:
        return True

    async def fetch(self, link: Address, hops: int | None) -> Answer[Ticket]:
        """Not through the scheduler, where the request could wait behind the very pages that wait for it."""
        try:
            response = await self.crawler.engine.download_async(self._request(link))
        except StoreError:
            raise
        except Exception as error:
            return Answer(was_asked=False, has_failed=not isinstance(error, IgnoreRequest))
        self.crawler.stats.inc_value("sitemill/siblings")
        has_failed = f"http-{response.status}" in HOST_FAULTS
        if not has_capture(response):
            return Answer(has_failed=has_failed)
        if hops is not None:
            self._fetched(link, hops)
        if response.status not in PAGE_STATUSES or media_of(header(response, "Content-Type"), response.body) != "page":
            return Answer(redirect=redirect_target(response), has_failed=has_failed)
        task = Task(link.key, link.url, link.host, self.task.site, "page")
        try:
            page, ticket, found = await self.read(response, task, self.link_options)
        except (PageError, Stopping):
            return Answer()
        return Answer(None if found.refresh or page["warnings"] else ticket, found.links)

    def _request(self, link: Address) -> Request:
        """It has no part in the spider's session, and leaves nothing in the cache that could answer the spider."""
        meta = dict.fromkeys((REUSE, "dont_redirect", "dont_retry", "dont_merge_cookies", "_dont_cache"), True)
        return Request(link.url, callback=NO_CALLBACK, meta=meta)

    def _fetched(self, link: Address, hops: int) -> None:
        """Hear of a response that is now in the archive, ``hops`` links away from the task's page."""


@dataclass
class SiteSource(CrawlSource):
    """What the site spider fetches as a sibling keeps to its patterns, and joins its queue."""

    requests: Requests
    patterns: Patterns
    queue: Queue
    discovery: Discovery

    def leads(self) -> list[Address]:
        tasks = self.queue.next_tasks(self.task.host, _LEADS)
        return [link for task in tasks if task.kind in PAGE_KINDS and (link := routed_address(task.url))]

    def allows(self, link: Address, *, last_resort: bool) -> bool:
        """A page that ``include`` does not name is fetched only for a site that has no other sibling."""
        wanted = self.patterns.allows(link.url) if last_resort else self.patterns.admits(link.url)
        return wanted and not shape_trap(link.key) and not self.queue.has_failed(link.key)

    def _request(self, link: Address) -> Request:
        return self.requests.build(link, self.task.site, **{REUSE: True})

    def _fetched(self, link: Address, hops: int) -> None:
        self.discovery.links(self.task, [link], self.task.depth + hops)
