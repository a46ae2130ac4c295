"""The extension that holds a run's output folder and workers, and says how the run ended."""

import json
import logging
import os
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any, Literal, Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.utils.asyncio import create_looping_call
from scrapy.utils.defer import deferred_from_coro

from crawler.core.errors import PageError, SitemillError, StoreError
from crawler.core.version import VERSION
from crawler.crawl.addon import Addon
from crawler.crawl.frontier.ordering import ReorderBuffer
from crawler.crawl.frontier.robots_txt import product_token
from crawler.crawl.pages.reservations import Reservations
from crawler.crawl.workers.documents import Documents
from crawler.crawl.workers.fingerprints import Fingerprints
from crawler.crawl.workers.pool import Workers
from crawler.store.folder import Store
from crawler.store.ledger.migrations import FORMAT
from crawler.store.ledger.parts import replace_file
from crawler.store.ledger.queue import State, Task
from crawler.store.maintenance.uploads import Uploads
from crawler.store.outages.guard import Setback
from crawler.store.outages.tally import is_failure, unread_documents
from crawler.store.records.indexes import write_listings
from crawler.store.records.word_filters import complete_sieves
from crawler.store.warc.building import timestamp
from crawler.store.warc.captures import Ticket

logger = logging.getLogger(__name__)

Outcome = Literal["running", "finished", "stopped", "failed"]
#: How a task ends. ``unchanged`` is done, with an earlier record that still holds.
Result = State | Literal["unchanged"]

# A kill costs at most this many seconds of work, which is done again.
_COMMIT_INTERVAL = 1.0
_COMMITS_PER_REPORT = 10
# Such a page may go through on a machine that is less busy.
_PASSING = ("worker-died", "too-slow")
# Nobody wants to wait for the duplicates to be settled then. The run that resumes does it.
_CUT_SHORT = ("shutdown", "start_error")


class Run:
    def __init__(self, crawler: Crawler) -> None:
        addon, spider = crawler.get_addon(Addon), crawler.spider
        assert addon is not None and spider is not None
        self.crawler, self.options, self.profile = crawler, addon.options, addon.profile
        options, resume = self.options, getattr(spider, "uses_ledger", False)
        self._uploads = Uploads(options.out, options.upload) if options.upload else None
        self.store = Store(
            options.out,
            spider.name if resume else "add-on",
            self.profile.describe(),
            resume=resume,
            part_size=options.part_size,
            compress=options.compress,
            siblings=options.siblings if "template" in self.profile else 0,
        )
        files = self.profile.spec.files
        self.store.ledger.set_fact("profile_file", str(files[-1]) if files else None)
        robot = product_token(crawler.settings)
        self.reservations = Reservations(self.store, robot, options.obey, records="rights" in self.profile)
        self.workers = Workers(options.workers, options.page_timeout)
        self.fingerprints = Fingerprints(self.workers, options.out, options.max_size, options.max_elements)
        self.documents = Documents(options, self.store.archive)
        #: A page that has joined it is written after those that joined before.
        self.export_order = ReorderBuffer()
        #: Called with each task that leaves the crawl, and its state.
        self.listeners: list[Callable[[Task, State], None]] = []
        self.outcome: Outcome = "running"
        #: The ``CLOSESPIDER_*`` limit that is reached. The spider then only finishes the pages that it has.
        self.limit: str | None = None
        #: Whether a page whose answer is worse than its last can be asked for again.
        self.may_ask_again = False
        self.error: str | None = None
        #: What ``run.json`` says.
        self.report: dict[str, Any] = {}
        self._started, self._ticks, self._has_logged_traceback = time.time(), 0, False
        self._setbacks: set[tuple[str, str]] = set()
        self._clock = create_looping_call(self._tick)
        self._write_report(None, Counter(), Counter())
        crawler.signals.connect(self._start_clock, signals.spider_opened)
        crawler.signals.connect(self.close, signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    @classmethod
    def of(cls, crawler: Crawler) -> "Run":
        run = crawler.get_extension(cls)
        assert run is not None
        return run

    @property
    def closing(self) -> bool:
        """Whether the engine only waits for what is in flight. Scrapy has no signal for that."""
        engine = self.crawler.engine
        return not engine.running or bool(getattr(getattr(engine, "_slot", None), "closing", None))

    def end(self, task: Task, result: Result = "done", reason: str | None = None, detail: str | None = None) -> None:
        """Settle a task. One that ends as ``pending`` is handed out again, and one that waits or is held later on."""
        state: State = "done" if result == "unchanged" else result
        try:
            if state != "pending" and self.store.queue.settle(task.key, state, reason, detail):
                if result == "unchanged":
                    self.crawler.stats.inc_value("sitemill/unchanged")
                if reason and task.kind != "guess":
                    self.crawler.stats.inc_value(f"sitemill/skipped/{reason}")
                if is_failure(reason) and task.kind != "guess":
                    self.crawler.stats.inc_value("sitemill/errors")
                if reason:
                    logger.debug("Skipped %s: %s", task.url, PageError(reason, detail or ""))
        finally:
            # Even if the ledger cannot be told, or the tasks behind this one would wait for ever.
            self.export_order.leave(task.key)
            for listener in self.listeners:
                listener(task, state)

    def is_unchanged(self, ticket: Ticket) -> bool:
        """Tell whether a page was last extracted from this very response, and if so note that it was seen."""
        is_same = self.store.records.came_from(ticket.key, ticket.capture.identity)
        if unchanged := is_same and not self.reservations.have_changed(ticket):
            self.store.records.seen(ticket.key, ticket.task, ticket.capture.identity)
        return unchanged

    def admit(self, ticket: Ticket, *, may_wait: bool) -> tuple[bool, list[Task]]:
        """Offer a page to its host's pool. Say whether it has to wait, and which tasks need wait no longer."""
        released = self.store.pools.admit(ticket, may_wait=may_wait)
        if (member := self.store.pools.member(ticket.task)) is None:
            return False, released
        if self.store.pools.may_be_chosen(ticket):
            # Now, while a worker still has the tree.
            self.fingerprints.of(member[0])
        return may_wait and member[1], released

    def fail(self, task: Task, error: PageError) -> None:
        """End a task whose response is archived, but gets no record."""
        if isinstance(error, Setback):
            self._set_back(task, error)
            return
        if error.reason == "step-failed" or error.reason in _PASSING:
            notes = [] if self._has_logged_traceback else getattr(error, "__notes__", [])
            self._has_logged_traceback |= bool(notes)
            logger.error("%s: %s", task.url, "\n".join([str(error), *notes]).rstrip())
        elif error.reason in ("damaged", "encrypted", "ocr-failed", "too-large", "too-many-elements"):
            logger.warning("%s: %s", task.url, error)
        self.end(task, "deferred" if error.reason in _PASSING else "dropped", error.reason, error.detail)

    def retry(self, task: Task) -> None:
        """A task that failed goes behind those that have not, which gives its cause time to pass."""
        self.crawler.stats.inc_value("sitemill/retries")
        self.store.queue.again(replace(task, tries=task.tries + 1))
        self.end(task, "pending")

    def _set_back(self, task: Task, setback: Setback) -> None:
        """Ask only once more: such a server says 200, so nothing slows the crawl down or gives the host up."""
        if self.may_ask_again and not task.tries:
            self.retry(task)
            return
        if (task.host, setback.reason) not in self._setbacks:
            self._setbacks.add((task.host, setback.reason))
            logger.warning("%s: %s; such an answer replaces no good record", task.url, setback)
        self.end(task, "deferred", setback.reason, setback.detail)

    def _start_clock(self) -> None:
        self._clock.start(_COMMIT_INTERVAL, now=False)

    def _tick(self) -> None:
        self._ticks += 1
        try:
            self.store.commit()
        except StoreError:
            if not self.closing:
                deferred_from_coro(self.crawler.engine.close_spider_async(reason="store_failed"))
        else:
            if self._uploads:
                self._uploads.catch_up(self.store.ledger)
            if self._ticks % _COMMITS_PER_REPORT == 0:
                self._write_report(None, Counter(), Counter())

    def close(self, reason: str) -> None:
        """Seal the files and write the lists. That needs no reactor, so it works after a second Ctrl-C too."""
        if self.outcome != "running":
            return
        if self._clock.running:
            self._clock.stop()
        self.workers.close()
        self.documents.close()
        store, skipped, changes = self.store, Counter[str](), Counter[str]()
        failure = store.seal()
        finished = reason == "finished" and not failure
        try:
            if finished:
                self.error = getattr(self.crawler.spider, "conclude", lambda: None)()
            if not failure and reason not in _CUT_SHORT:
                stats, gain = self.crawler.stats, store.amend()
                stats.set_value("sitemill/records", max(0, stats.get_value("sitemill/records", 0) + gain))
            if finished:
                complete_sieves(store.ledger)
            skipped, changes = write_listings(store.ledger, "max-pages" if finished else "pending")
            self.crawler.stats.set_value("sitemill/unread_documents", unread_documents(store.ledger))
            store.ledger.set_fact("finished", finished)
            store.ledger.commit()
        except StoreError as error:
            failure = failure or error
        if failure:
            self.error = f"{failure}; the same command resumes the run"
        elif reason == "start_error":
            self.error = self.error or "the run ended on an error, which is in the log"
        self.outcome = "failed" if self.error else "finished" if finished else "stopped"
        self._write_report(reason, skipped, changes)
        # Ctrl-C does not wait for a gigabyte to be sent.
        if self._uploads and not failure and reason != "shutdown":
            try:
                self._uploads.finish(store.ledger)
            except SitemillError as error:
                self.error = "; ".join(filter(None, [self.error, f"{error}; the next run sends what is missing"]))
                self.outcome = "failed"
                self._write_report(reason, skipped, changes)
        store.close()

    def _write_report(self, reason: str | None, skipped: Counter[str], changes: Counter[str]) -> None:
        spider = self.crawler.spider
        stats = {str(key): value for key, value in self.crawler.stats.get_stats().items()}
        steps = {step: round(seconds, 3) for step, seconds in _below("sitemill/seconds/", stats).items()}
        self.report = {
            "format": FORMAT,
            "version": VERSION,
            "spider": spider and spider.name,
            "job": getattr(spider, "_job", None),
            "pid": os.getpid(),
            "profile": {"name": self.profile.name, **self.profile.describe()},
            "round": self.store.round,
            "resumed": self.store.resumed,
            "outcome": self.outcome,
            "ok": self.outcome == "finished",
            "reason": reason,
            "error": self.error,
            "started_at": timestamp(self._started),
            "updated_at": timestamp(),
            "counts": {
                "records": stats.get("sitemill/records", 0),
                "unchanged": stats.get("sitemill/unchanged", 0),
                "responses": stats.get("sitemill/responses", 0),
                "errors": stats.get("sitemill/errors", 0),
                "skipped": skipped.total(),
                **{change: changes[change] for change in ("new", "changed", "gone")},
            },
            "skipped": dict(skipped.most_common()),
            "warnings": dict(Counter(_below("sitemill/warnings/", stats)).most_common()),
            "timings": {"seconds": round(time.time() - self._started, 3), "steps": steps},
            "stats": dict(sorted(stats.items())),
        }
        # On a full disk the last report stays. It says "running", and the folder's lock says that this is not so.
        with suppress(OSError):
            replace_file(self.store.out / "run.json", [json.dumps(self.report, indent=2, default=str).encode(), b"\n"])


def _below(prefix: str, stats: dict[str, Any]) -> dict[str, Any]:
    return {key.removeprefix(prefix): value for key, value in stats.items() if key.startswith(prefix)}
