"""The deadline of a rendering, on a clock that moves ten seconds at each look."""

import asyncio

import pytest

from crawler.crawl.browser import clock


def run(monkeypatch, pauses):
    """The work ends when the pauses do, of which there is one for each look."""
    now, left, done = [0], list(pauses), asyncio.Event()

    def is_paused():
        now[0] += 10
        if len(left) <= 1:
            done.set()
        return left.pop(0) if left else True

    monkeypatch.setattr(clock, "monotonic", lambda: now[0])
    monkeypatch.setattr(clock, "_TICK", 0.001)
    asyncio.run((deadline := clock.Clock(is_paused)).limit(done.wait(), 25))
    return deadline.seconds


def test_a_pause_is_not_counted(monkeypatch):
    assert run(monkeypatch, [False, *[True] * 9, False]) == 20


def test_all_else_is(monkeypatch):
    with pytest.raises(TimeoutError, match="more than 25 seconds"):
        run(monkeypatch, [False, True, False, False, True])
