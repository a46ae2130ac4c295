"""Holds the search for siblings to the site spider's rules."""

from typing import TYPE_CHECKING

from scrapy import Request
from scrapy.http import Response

from crawler.core.urls.keys import Address
from crawler.crawl.frontier.links import LinkOptions
from crawler.crawl.frontier.traps import shape_trap
from crawler.crawl.middlewares.add_on_pages import Reading
from crawler.crawl.middlewares.capture import REUSE
from crawler.crawl.siblings.in_ledger import SiblingPolicy
from crawler.store.ledger.queue import PAGE_KINDS, Task

if TYPE_CHECKING:
    from crawler.crawl.spiders.site import SiteSpider

# Enough of a sitemap to show which kinds of page it has.
_LEADS = 300


class SitePolicy(SiblingPolicy):
    fills_pools = True

    def __init__(self, spider: "SiteSpider") -> None:
        super().__init__(spider.crawler)
        self._spider = spider

    @property
    def link_options(self) -> LinkOptions:
        return LinkOptions(self._spider.link_options.robot, routes=self._spider.link_options.routes)

    async def read(self, response: Response, task: Task) -> Reading:
        return await self._spider.read_page(response, task, self.link_options)

    def leads(self, task: Task) -> list[str]:
        tasks = self._spider.run.store.queue.next_tasks(task.host, _LEADS)
        return [other.url for other in tasks if other.kind in PAGE_KINDS]

    def allows(self, link: Address, *, last_resort: bool) -> bool:
        """A page that ``include`` does not name is fetched only for a site that has no other sibling."""
        patterns = self._spider.patterns
        wanted = not patterns.excludes(link.url) if last_resort else patterns.admits(link.url)
        return wanted and not shape_trap(link.key) and not self._spider.run.store.queue.has_failed(link.key)

    def request(self, link: Address, task: Task) -> Request:
        return self._spider.requests.build(link, task.site, **{REUSE: True})

    def fetched(self, link: Address, task: Task, hops: int) -> None:
        self._spider.discovery.links(task, [link], task.depth + hops)
