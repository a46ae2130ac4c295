"""Gets other pages of a site before its first page is extracted, so that its template can be told from its content."""

import asyncio
from collections.abc import AsyncIterator
from typing import Any, Self
from weakref import WeakValueDictionary

from scrapy.crawler import Crawler

from crawler.core.page import Page
from crawler.crawl.middlewares.scouting import Guide, Scout
from crawler.crawl.run import Run
from crawler.store.archived import ArchivedPage, Capture, Ticket


class SiblingMiddleware:
    """Each host has a pool of one page more than a page has siblings, since no page is its own sibling.

    The pool is in the ledger and its pages are in the archive, so a resumed crawl gives the same text.
    """

    def __init__(self, crawler: Crawler) -> None:
        self._run = run = Run.of(crawler)
        self._count = run.options.siblings if "template" in run.profile else 0
        self._guide: Guide = getattr(crawler.spider, "guide", None) or Guide(crawler)
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_spider_output(self, response: Any, result: AsyncIterator[Any]) -> AsyncIterator[Any]:
        async for output in result:
            if isinstance(output, ArchivedPage) and output.ticket and self._count:
                ticket = output.ticket
                if (pool := await self._pool(output, ticket)) is None:
                    self._run.end(ticket.task, "pending")
                    continue
                ticket.siblings = ticket.capture.others(pool)[: self._count]
            yield output

    async def _pool(self, page: Page, ticket: Ticket) -> list[Capture] | None:
        """Give the host's pool, or ``None`` if the crawl stopped before it was whole and the page can wait."""
        run, host = self._run, ticket.task.host
        async with self._locks.setdefault(host, asyncio.Lock()):
            pool, current = run.store.pools.get(host)
            if not current:
                # The pages of the last round are fetched again: the same siblings give the same text, and a
                # redesigned site a new template.
                pool = await Scout(run, self._guide, ticket, self._count + 1).gather(page, pool)
                if run.closing:
                    return None if self._guide.resumes else pool
                run.store.pools.put(host, pool)
            elif (
                len(pool) <= self._count
                and ticket.capture.others(pool) == pool
                and await run.fingerprints.of(ticket.capture)
            ):
                run.store.pools.put(host, pool := [*pool, ticket.capture])
            return pool
