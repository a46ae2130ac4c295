"""A deadline that does not count the time for which our own manners hold a request back."""

import asyncio
from collections.abc import Awaitable, Callable
from time import monotonic
from typing import TypeVar

T = TypeVar("T")

_TICK = 0.25


class Clock:
    def __init__(self, is_paused: Callable[[], bool], on_tick: Callable[[], None] = lambda: None) -> None:
        self.seconds = 0.0
        self._is_paused, self._on_tick = is_paused, on_tick

    async def limit(self, work: Awaitable[T], seconds: float) -> T:
        """Give the work's result, or cancel it and raise ``TimeoutError``."""
        task, last = asyncio.ensure_future(work), monotonic()
        try:
            while not (await asyncio.wait([task], timeout=_TICK))[0]:
                self.seconds += 0 if self._is_paused() else monotonic() - last
                last = monotonic()
                if self.seconds > seconds:
                    raise TimeoutError(f"it took more than {seconds:g} seconds")
                self._on_tick()
            return task.result()
        finally:
            task.cancel()
