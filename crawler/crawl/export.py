"""Writes the record, and its text into the archive."""

from typing import Any, Self

from scrapy.crawler import Crawler

from crawler.core.errors import PageError
from crawler.crawl.run import Run
from crawler.store.archived import ArchivedPage


class Export:
    def __init__(self, run: Run) -> None:
        self._run = run

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(Run.of(crawler))

    async def process_item(self, item: Any) -> Any:
        if not isinstance(item, ArchivedPage) or item.ticket is None:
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
