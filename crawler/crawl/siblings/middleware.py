"""Gives each page its siblings. Where the crawl itself does not bring enough, it fetches some."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from functools import partial
from typing import Any, Self, cast
from weakref import WeakValueDictionary

from scrapy.crawler import Crawler

from crawler.core.errors import PageError
from crawler.crawl.extensions.run import Run
from crawler.crawl.frontier.links import LinkOptions
from crawler.crawl.frontier.settler import PENDING
from crawler.crawl.pipelines.manager import PipelineManager
from crawler.crawl.siblings.in_ledger import LedgerPool
from crawler.crawl.siblings.search import SiblingSearch
from crawler.crawl.siblings.sources import CrawlSource
from crawler.store.ledger.queue import Task
from crawler.store.warc.captures import ArchivedPage, Ticket


class SiblingMiddleware:
    """The pools are in the ledger and their pages are in the archive, so a resumed crawl gives the same text."""

    def __init__(self, crawler: Crawler) -> None:
        run, self._crawler = Run.of(crawler), crawler
        self._pools, self._admission, self._workers = run.store.pools, run.admission, run.workers
        self._settler, self._shutdown, self._separate_records = run.settler, run.shutdown, run.options.separate_records
        #: Whether the spider admits its pages to the pools itself, and can let them wait.
        self._spider_admits = run.options.mode.goes_online
        #: Gives the source for the search of a task's page. The site spider puts in its own.
        self.source_for: Callable[[Task], CrawlSource] = partial(
            CrawlSource, crawler=crawler, read=run.reader.read, link_options=LinkOptions()
        )
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._searched: set[str] = set()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_spider_output(self, response: Any, result: AsyncIterator[Any]) -> AsyncIterator[Any]:
        async for output in result:
            if isinstance(output, ArchivedPage) and (ticket := output.ticket) and self._pools.count:
                await self._fill_pool(output, ticket)
                if self._spider_admits and self._shutdown.has_begun and ticket.task.host in self._searched:
                    # The search may have been cut short, and the next run can finish it.
                    self._settler.settle(ticket.task, PENDING)
                    continue
                ticket.siblings = self._pools.siblings(ticket, in_order=self._spider_admits)
            if isinstance(output, ArchivedPage) and self._separate_records:
                await cast(PipelineManager, self._crawler.engine.scraper.itemproc).deliver(output)
            else:
                yield output

    async def _fill_pool(self, page: ArchivedPage, ticket: Ticket) -> None:
        host = ticket.task.host
        if not self._spider_admits:
            with suppress(PageError):
                _, ticket.skeleton = await self._workers.read(page)
        async with self._locks.setdefault(host, asyncio.Lock()):
            lacking = self._pools.count + self._spider_admits - self._pools.size(host)
            is_judged = ticket.skeleton is not None or self._pools.member(ticket.task)
            if lacking > 0 and is_judged and host not in self._searched:
                self._searched.add(host)
                await self._search(page, ticket, lacking)
        if not self._spider_admits:
            self._admission.admit(ticket, may_wait=False)

    async def _search(self, page: ArchivedPage, ticket: Ticket, lacking: int) -> None:
        source, links = self.source_for(ticket.task), []
        with suppress(PageError):
            links = (await self._workers.read(page, source.link_options))[0].links
        pool = LedgerPool(self._pools, self._admission, self._shutdown, ticket, lacking)
        search = SiblingSearch(ticket.task.link, self._pools.count, source, pool, alike=False)
        await search.follow(links, source.leads())
