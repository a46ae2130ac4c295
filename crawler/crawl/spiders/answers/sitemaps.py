"""Queues what sitemaps and feeds name, and the sitemaps that a robots.txt names."""

import logging
from dataclasses import dataclass, replace

from scrapy import Request
from scrapy.http import Response

from crawler.core.documents.media import Media
from crawler.core.urls.keys import address
from crawler.core.urls.resolving import join
from crawler.crawl.frontier.discovery import Discovery
from crawler.crawl.frontier.links import LinkOptions
from crawler.crawl.frontier.scheduling import Frontier
from crawler.crawl.frontier.scope import Sites
from crawler.crawl.frontier.settler import DONE, Outcome
from crawler.crawl.meta import HOST
from crawler.crawl.pages.reader import PageReader
from crawler.crawl.pages.responses import header
from crawler.crawl.workers import jobs
from crawler.crawl.workers.pool import Workers
from crawler.store.ledger.queue import PAGE_KINDS, SITEMAP_KINDS, Task

logger = logging.getLogger(__name__)


def is_sitemap(task: Task, media: Media) -> bool:
    """A link or a seed may turn out to be one."""
    is_named = media == "other" and task.url.endswith((".xml.gz", "sitemap.txt"))
    return task.kind in SITEMAP_KINDS or (task.kind != "asset" and (media == "sitemap" or is_named))


@dataclass
class Sitemaps:
    _workers: Workers
    _reader: PageReader
    _frontier: Frontier
    _discovery: Discovery
    _sites: Sites
    _link_options: LinkOptions
    _max_size: int

    async def read(self, task: Task, response: Response, *, is_html: bool) -> Outcome:
        entries, is_whole = await self._workers.call(jobs.sitemap_entries, response.body, task.url, self._max_size)
        links = []
        if entries is None and is_html and task.hops:
            # Many sites send each unknown path to one of their pages.
            links = [task.link]
        elif entries is None and is_html and task.kind == "sitemap":
            links = (await self._reader.read(response, task, self._link_options)).found.links
        await self._frontier.turn(task)
        self._discovery.links(task, links, 1, min(task.hops, 1))
        self._discovery.entries(task, entries or [])
        if task.kind in PAGE_KINDS and not (entries and task.kind == "seed"):
            return Outcome("skipped", "not-html", header(response, "Content-Type"))
        if entries is None:
            if task.kind == "sitemap":
                logger.warning("%s is named as a sitemap, but is none", task.url)
            return Outcome("skipped", "not-a-sitemap", header(response, "Content-Type"))
        outcome = DONE if is_whole and "dataloss" not in response.flags else Outcome("skipped", "truncated")
        return replace(outcome, becomes=replace(task, kind="sitemap"))

    def named_by_robots_txt(self, sitemaps: list[str], request: Request) -> None:
        """The robots.txt of a host that only stores a site's sitemap names none of that site."""
        if site := self._sites.of(host := request.meta[HOST]):
            links = filter(None, (address(join(request.url, sitemap)) for sitemap in sitemaps))
            self._discovery.sitemaps(site, host, list(links), first=True)
