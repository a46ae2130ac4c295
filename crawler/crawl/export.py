"""Writes the record, and its text into the archive."""

from typing import Any, Self

from scrapy.crawler import Crawler

from crawler.core.page import Page
from crawler.crawl.run import Run
from crawler.store.archived import Ticket


class Export:
    """Its place in ``ITEM_PIPELINES`` is where the manager has a page written."""

    def __init__(self, run: Run) -> None:
        self._run = run

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(Run.of(crawler))

    async def write(self, page: Page, ticket: Ticket) -> dict[str, Any] | None:
        """Give the record, or ``None`` if an earlier one still holds."""
        run = self._run
        for step, seconds in page.timings.items():
            run.crawler.stats.inc_value(f"sitemill/seconds/{step}", seconds)  # type: ignore[arg-type]
        if run.options.timings:
            page["timings"] = {step: round(seconds, 6) for step, seconds in page.timings.items()}
        await run.export_order.wait(ticket.task.key)
        if (record := run.store.export(page, ticket)) is not None:
            run.crawler.stats.inc_value("sitemill/records")
        return record
