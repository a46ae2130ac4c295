"""Writes the record, and its text into the archive."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Self

from crawler.errors import PageError
from crawler.page import Page

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

    from crawler.run import Run


class Export:
    """``distill`` loads this module with every profile, so Scrapy and the store are imported only in a crawl."""

    def __init__(self, run: Run) -> None:
        self._run = run

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        from crawler.run import Run

        return cls(Run.of(crawler))

    async def process_item(self, item: Any) -> Any:
        if not isinstance(item, Page) or item.ticket is None:
            return item
        run, ticket = self._run, item.ticket
        for step, seconds in item.timings.items():
            run.crawler.stats.inc_value(f"sitemill/seconds/{step}", seconds)  # type: ignore[arg-type]
        if run.options.timings:
            item["timings"] = {step: round(seconds, 6) for step, seconds in item.timings.items()}
        await run.turns.wait(ticket.task.key)
        if (record := run.store.export(item, ticket)) is None:
            run.crawler.stats.inc_value("sitemill/unchanged")
            raise PageError("unchanged")
        run.crawler.stats.inc_value("sitemill/records")
        return record
