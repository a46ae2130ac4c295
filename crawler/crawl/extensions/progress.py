"""Shows how a run is going: a live line on a terminal, or a line in the log at intervals. Then sums it up."""

import logging
import shutil
import sys
import time
from contextlib import suppress
from typing import Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.utils.asyncio import create_looping_call

from crawler.core.errors import StoreError
from crawler.crawl.extensions.run import Run
from crawler.crawl.extensions.summary import counted, summary
from crawler.crawl.mode import Mode

logger = logging.getLogger(__name__)

_LIVE_INTERVAL = 0.5
# Counting a queue of millions takes a while, so it may use only this share of the time.
_COUNTING_SHARE = 0.01
_CLEAR_LINE = "\r\x1b[K"


class Progress:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        settings = crawler.settings
        logs_here = settings.getbool("LOG_ENABLED") and not settings["LOG_FILE"]
        talks = settings.getbool("LOG_ENABLED") and settings["LOG_LEVEL"] in (logging.INFO, "INFO")
        self._live = (
            sys.stderr.isatty() and (talks or bool(settings["LOG_FILE"])) and Mode.of(crawler.spider).uses_ledger
        )
        self._interval = _LIVE_INTERVAL if self._live else settings.getfloat("LOGSTATS_INTERVAL")
        self._handlers = logging.root.handlers[:] if self._live and logs_here else []
        self._clock = create_looping_call(self._show)
        self._started, self._queue, self._count_after = time.monotonic(), (0, 0), 0.0
        crawler.signals.connect(self._start, signals.spider_opened)
        crawler.signals.connect(self._stop, signals.engine_stopped)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def _start(self) -> None:
        store = Run.of(self._crawler).store
        doing = "Resuming" if store.resumed else "Recrawling into" if store.round > 1 else "Writing to"
        self._say(f"{doing} {store.out}")
        for handler in self._handlers:
            handler.addFilter(_clear_line)
        if self._interval:
            self._clock.start(self._interval, now=False)

    def _show(self) -> None:
        run, stats, now = Run.of(self._crawler), self._crawler.stats.get_stats(), time.monotonic()
        if run.report.outcome != "running":
            return
        if now >= self._count_after:
            with suppress(StoreError):
                self._queue = run.store.queue.size()
            self._count_after = now + (time.monotonic() - now) / _COUNTING_SHARE
        done = stats.get("sitemill/records", 0) + stats.get("sitemill/unchanged", 0)
        skipped = sum(count for key, count in stats.items() if key.startswith("sitemill/skipped/"))
        line = (
            f"{counted(done, 'page')} done, {self._queue[0]:,} queued on {counted(self._queue[1], 'site')}, "
            f"{done / (now - self._started):.1f}/s, {skipped:,} skipped, "
            f"{counted(stats.get('sitemill/errors', 0), 'error')}"
        )
        if self._live:
            print(_CLEAR_LINE + line[: shutil.get_terminal_size().columns - 1], end="", file=sys.stderr, flush=True)
        else:
            logger.info(line)

    def _stop(self) -> None:
        if self._clock.running:
            self._clock.stop()
        for handler in self._handlers:
            handler.removeFilter(_clear_line)
        run = Run.of(self._crawler)
        report, options = run.report.data, run.options
        text = summary(report, str(options.out), may_render=options.mode.could_render, may_ocr=not options.ocr)
        # The error that follows says all there is about a run that got to no page.
        self._say(text if run.report.outcome in ("finished", "stopped") or report["skipped"] else "")

    def _say(self, text: str) -> None:
        if self._live:
            print(_CLEAR_LINE + text, end="\n" if text else "", file=sys.stderr)
        elif text:
            logger.info(text)


def _clear_line(record: logging.LogRecord) -> bool:
    print(_CLEAR_LINE, end="", file=sys.stderr)
    return True
