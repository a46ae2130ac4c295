"""Scrapy's ``CLOSESPIDER_*`` settings, for a crawl in which a page may wait for its siblings."""

from scrapy import Request, Spider
from scrapy.extensions.closespider import CloseSpider
from scrapy.http import Response

from crawler.core.metadata.rights import TDMREP
from crawler.crawl.extensions.run import Run
from crawler.crawl.meta import REPLAYED, REUSE, TASK
from crawler.crawl.mode import Mode
from crawler.store.ledger.queue import PAGE_KINDS


class Limits(CloseSpider):
    def page_count(self, response: Response, request: Request, spider: Spider) -> None:
        """What Sitemill fetches on the side, or reads back from the archive, is not a page of the crawl."""
        if Mode.of(spider).goes_online:
            is_page = TASK in request.meta and request.meta[TASK].kind in PAGE_KINDS
        else:
            is_page = REUSE not in request.meta and not request.url.endswith(TDMREP)
        if is_page and REPLAYED not in response.flags:
            super().page_count(response, request, spider)

    def _close_spider(self, reason: str) -> None:
        """Our spiders fetch no more, and close once the pages that they have are written."""
        if Mode.of(self.crawler.spider).uses_ledger:
            shutdown = Run.of(self.crawler).shutdown
            shutdown.limit = shutdown.limit or reason
        else:
            super()._close_spider(reason)
