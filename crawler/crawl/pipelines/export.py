"""Writes the record, and its text into the archive."""

import logging
from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.statscollectors import StatsCollector

from crawler.core.errors import PageError
from crawler.core.page import Page
from crawler.crawl.extensions.run import Run
from crawler.crawl.frontier.ordering import ReorderBuffer
from crawler.crawl.frontier.settler import DONE, HELD, UNCHANGED, Outcome
from crawler.crawl.options import Options
from crawler.store.folder import Store
from crawler.store.records.versions import is_hollow
from crawler.store.warc.captures import ArchivedPage, Ticket

logger = logging.getLogger(__name__)


class Export:
    """Its place in ``ITEM_PIPELINES`` is where the manager has a page written."""

    def __init__(self, store: Store, order: ReorderBuffer, stats: StatsCollector, options: Options) -> None:
        self._store, self._order, self._stats, self._options = store, order, stats, options
        self._may_advise = options.mode.could_render

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        run = Run.of(crawler)
        return cls(run.store, run.settler.export_order, crawler.stats, run.options)

    async def write(self, page: Page, ticket: Ticket) -> tuple[Outcome, dict[str, Any] | None]:
        """Say what came of a page, and give its record if it has a new one."""
        for step, seconds in () if ticket.was_held else page.timings.items():
            self._stats.inc_value(f"sitemill/seconds/{step}", seconds)  # type: ignore[arg-type]
        if self._options.timings:
            page["timings"] = {step: round(seconds, 6) for step, seconds in page.timings.items()}
            if isinstance(page, ArchivedPage):
                page.line = None
        if self._may_advise and "needs-javascript" in page.get("warnings", ()):
            self._may_advise = False
            logger.warning("%s is empty without JavaScript: crawl with -a render=auto", page.url)
        await self._order.wait(ticket.task.key)
        if not self._options.accept_losses and self._store.outage_guard.holds(page, ticket):
            return HELD, None
        if ticket.has_record and page.get("language") not in self._options.languages:
            self._store.records.gone(ticket.key)
            raise PageError("language", page.get("language") or "unknown")
        if (record := self._store.export(page, ticket)) is not None:
            self._stats.inc_value("sitemill/records")
        elif not is_hollow(page):
            return UNCHANGED, None
        for warning in page.get("warnings") or ():
            self._stats.inc_value(f"sitemill/warnings/{warning}")
        return DONE, record
