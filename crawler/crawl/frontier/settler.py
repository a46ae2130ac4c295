"""Ends tasks. Others say what has come of a URL, and only this tells the ledger's queue."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

from scrapy.statscollectors import StatsCollector

from crawler.core.errors import PageError
from crawler.core.reasons import BAD_FILES, FAILURES, WORKER_LOST
from crawler.crawl.frontier.ordering import ReorderBuffer
from crawler.store.ledger.queue import Queue, State, Task
from crawler.store.outages.guard import WorseAnswer

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Outcome:
    """What has come of a task. One that is ``pending`` is handed out again, and one that waits or is held later on.

    Besides the states, ``unchanged`` is done, with an earlier record that still holds. ``retry`` is pending while the
    task has tries left, and then deferred. ``unwanted`` leaves the queue with no trace.
    """

    result: State | Literal["unchanged", "retry", "unwanted"]
    reason: str | None = None
    detail: str | None = None
    #: Whether the answer says that the page is gone. The end of the round decides whether to believe it.
    seems_gone: bool = False
    #: The task as it is from now on, if its URL, its kind or its counts have changed.
    becomes: Task | None = None


DONE, PENDING, UNCHANGED = Outcome("done"), Outcome("pending"), Outcome("unchanged")
WAITING, HELD = Outcome("waiting"), Outcome("held")


class Settler:
    def __init__(self, queue: Queue, stats: StatsCollector, tries: int) -> None:
        self._queue, self._stats, self._tries = queue, stats, tries
        #: A page that has joined it is written after those that joined before.
        self.export_order = ReorderBuffer()
        #: Called with each task that leaves the crawl, and its state.
        self.listeners: list[Callable[[Task, State], None]] = []
        self._has_logged_traceback = False
        self._logged_outages: set[tuple[str, str]] = set()

    def settle(self, task: Task, outcome: Outcome | PageError) -> None:
        """An error is that of a task whose response is archived, but gets no record."""
        if isinstance(outcome, PageError):
            outcome = self._outcome_of(task, outcome)
        state: State
        match outcome.result:
            case "retry" if task.tries + 1 < self._tries:
                # It goes behind the tasks that have not failed, which gives its cause time to pass.
                self._stats.inc_value("sitemill/retries")
                state, outcome = "pending", Outcome("pending", becomes=replace(task, tries=task.tries + 1))
            case "retry":
                state = "deferred"
            case "unchanged":
                state = "done"
            case "unwanted":
                state = "pending"
            case _:
                state = outcome.result
        task = outcome.becomes or task
        try:
            self._write(task, state, outcome)
        finally:
            # Even if the ledger cannot be told, or the tasks behind this one would wait for ever.
            self.export_order.leave(task.key)
            for listener in self.listeners:
                listener(task, state)

    def give_up(self, host: str, cause: str) -> None:
        """Leave all that is pending for a host to the next run."""
        self._queue.settle_host(host, "deferred", "host-given-up", cause)

    def _write(self, task: Task, state: State, outcome: Outcome) -> None:
        if outcome.becomes:
            self._queue.again(task)
        if outcome.seems_gone:
            self._queue.seem_gone([task.key])
        if outcome.result == "unwanted":
            self._queue.forget(task.key)
        if state == "pending" or not self._queue.settle(task.key, state, reason := outcome.reason, outcome.detail):
            return
        if outcome.result == "unchanged":
            self._stats.inc_value("sitemill/unchanged")
        if reason and task.kind != "guess":
            self._stats.inc_value(f"sitemill/skipped/{reason}")
            if reason in FAILURES:
                self._stats.inc_value("sitemill/errors")
        if reason:
            logger.debug("Skipped %s: %s", task.url, PageError(reason, outcome.detail or ""))

    def _outcome_of(self, task: Task, error: PageError) -> Outcome:
        reason = error.reason
        if isinstance(error, WorseAnswer):
            # Only once more: such a server says 200, so nothing slows the crawl down or gives the host up.
            if self._tries > 1 and not task.tries:
                return Outcome("retry")
            if (task.host, reason) not in self._logged_outages:
                self._logged_outages.add((task.host, reason))
                logger.warning("%s: %s; such an answer replaces no good record in this round", task.url, error)
            return Outcome("deferred", reason, error.detail)
        if reason == "step-failed" or reason in WORKER_LOST:
            notes = [] if self._has_logged_traceback else getattr(error, "__notes__", [])
            self._has_logged_traceback |= bool(notes)
            logger.error("%s: %s", task.url, "\n".join([str(error), *notes]).rstrip())
        elif reason in BAD_FILES:
            logger.warning("%s: %s", task.url, error)
        return Outcome("deferred" if reason in WORKER_LOST else "dropped", reason, error.detail)
