"""What each outcome makes of a task in a real ledger."""

from collections import Counter
from contextlib import closing
from dataclasses import replace
from types import SimpleNamespace

import pytest

from crawler.core.errors import PageError, StoreError
from crawler.crawl.frontier.settler import DONE, UNCHANGED, Outcome, Settler
from crawler.store.ledger.database import Ledger
from crawler.store.ledger.queue import Queue, Task
from crawler.store.outages.guard import WorseAnswer

TASK = Task("mill.example/", "https://mill.example/", "mill.example", "mill.example", "page")


@pytest.fixture
def run(tmp_path):
    with closing(Ledger(tmp_path, write=True)) as ledger:
        (queue := Queue(ledger)).add([TASK])
        stats, heard = Counter(), []
        settler = Settler(queue, SimpleNamespace(inc_value=lambda name: stats.update([name])), tries=3)
        settler.listeners.append(lambda task, state: heard.append(state))
        yield SimpleNamespace(ledger=ledger, settle=settler.settle, stats=stats, heard=heard)


@pytest.mark.parametrize(
    ("tries", "outcome", "row", "stats"),
    [
        (0, UNCHANGED, ("done", None, 0), ["unchanged"]),
        (0, Outcome("unwanted"), None, []),
        (1, Outcome("retry", "timeout"), ("pending", None, 2), ["retries"]),
        (2, Outcome("retry", "timeout"), ("deferred", "timeout", 0), ["skipped/timeout", "errors"]),
        (0, Outcome("skipped", "http-404"), ("skipped", "http-404", 0), ["skipped/http-404"]),
        (0, PageError("too-slow"), ("deferred", "too-slow", 0), ["skipped/too-slow", "errors"]),
        (0, PageError("language"), ("dropped", "language", 0), ["skipped/language"]),
        (0, WorseAnswer("outage"), ("pending", None, 1), ["retries"]),
        (1, WorseAnswer("outage"), ("deferred", "outage", 0), ["skipped/outage", "errors"]),
    ],
)
def test_an_outcome_gives_a_state(run, tries, outcome, row, stats):
    run.settle(replace(TASK, tries=tries), outcome)
    assert run.ledger.row("SELECT state, reason, tries FROM queue") == row
    assert list(run.stats) == [f"sitemill/{name}" for name in stats]
    assert run.heard == [row[0] if row else "pending"]


def test_a_task_ends_once(run):
    run.settle(TASK, DONE)
    run.settle(TASK, PageError("damaged"))
    assert (run.ledger.value("SELECT state FROM queue"), run.stats) == ("done", {})


def test_listeners_hear_of_a_task_that_the_ledger_cannot(run):
    run.ledger.fail("ledger.sqlite", OSError(28, "No space left on device"))
    with pytest.raises(StoreError):
        run.settle(TASK, DONE)
    assert run.heard == ["done"]
