"""Gives each page its siblings. Where the crawl itself does not bring enough, it fetches some."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any, Self, cast
from weakref import WeakValueDictionary

from scrapy.crawler import Crawler

from crawler.core.errors import PageError
from crawler.crawl.extensions.run import Run
from crawler.crawl.pipelines.manager import PipelineManager
from crawler.crawl.siblings.in_ledger import SiblingPolicy, SiblingSearch
from crawler.store.warc.captures import ArchivedPage, Ticket


class SiblingMiddleware:
    """The pools are in the ledger and their pages are in the archive, so a resumed crawl gives the same text."""

    def __init__(self, crawler: Crawler) -> None:
        self._run = Run.of(crawler)
        self._pools = self._run.store.pools
        self._policy: SiblingPolicy = getattr(crawler.spider, "sibling_policy", None) or SiblingPolicy(crawler)
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._searched: set[str] = set()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_spider_output(self, response: Any, result: AsyncIterator[Any]) -> AsyncIterator[Any]:
        async for output in result:
            if isinstance(output, ArchivedPage) and (ticket := output.ticket) and self._pools.count:
                await self._fill_pool(output, ticket)
                if self._policy.fills_pools and self._run.closing and ticket.task.host in self._searched:
                    # The search may have been cut short, and the next run can finish it.
                    self._run.end(ticket.task, "pending")
                    continue
                ticket.siblings = self._pools.siblings(ticket, in_order=self._policy.fills_pools)
            if isinstance(output, ArchivedPage) and self._run.options.separate_records:
                await cast(PipelineManager, self._run.crawler.engine.scraper.itemproc).deliver(output)
            else:
                yield output

    async def _fill_pool(self, page: ArchivedPage, ticket: Ticket) -> None:
        host = ticket.task.host
        if not self._policy.fills_pools:
            with suppress(PageError):
                _, ticket.skeleton = await self._run.workers.read(page)
        async with self._locks.setdefault(host, asyncio.Lock()):
            lacking = self._pools.count + self._policy.fills_pools - self._pools.size(host)
            is_judged = ticket.skeleton is not None or self._pools.member(ticket.task)
            if lacking > 0 and is_judged and host not in self._searched:
                self._searched.add(host)
                await SiblingSearch(self._run, self._policy, ticket, lacking).start(page)
        if not self._policy.fills_pools:
            self._run.admit(ticket, may_wait=False)
