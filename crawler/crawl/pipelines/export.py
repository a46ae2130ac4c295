"""Writes the record, and its text into the archive."""

import logging
from typing import Any, Self

from scrapy.crawler import Crawler

from crawler.core.page import Page
from crawler.crawl.extensions.run import Result, Run
from crawler.store.warc.captures import Ticket

logger = logging.getLogger(__name__)


class Export:
    """Its place in ``ITEM_PIPELINES`` is where the manager has a page written."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._may_advise = getattr(run.crawler.spider, "goes_online", False)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(Run.of(crawler))

    async def write(self, page: Page, ticket: Ticket) -> tuple[Result, dict[str, Any] | None]:
        """Say what came of a page, and give its record if it has a new one."""
        run = self._run
        for step, seconds in () if ticket.was_held else page.timings.items():
            run.crawler.stats.inc_value(f"sitemill/seconds/{step}", seconds)  # type: ignore[arg-type]
        if run.options.timings:
            page["timings"] = {step: round(seconds, 6) for step, seconds in page.timings.items()}
        if self._may_advise and "needs-javascript" in page.get("warnings", ()):
            self._may_advise = False
            if getattr(run.crawler.spider, "render", None) == "never":
                logger.warning("%s is empty without JavaScript: crawl with -a render=auto", page.url)
        await run.export_order.wait(ticket.task.key)
        if not run.options.accept_losses and run.store.setbacks.holds(page, ticket):
            return "held", None
        if (record := run.store.export(page, ticket)) is None:
            return "unchanged", None
        run.crawler.stats.inc_value("sitemill/records")
        for warning in page.get("warnings") or ():
            run.crawler.stats.inc_value(f"sitemill/warnings/{warning}")
        return "done", record
