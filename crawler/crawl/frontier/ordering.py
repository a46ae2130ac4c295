"""Puts pages back into their order after the network or the workers, so that the outcome does not hang on timing."""

import asyncio
from collections import OrderedDict
from collections.abc import Callable


class ReorderBuffer:
    def __init__(self, patience: float | None = None, moved_on: Callable[[], None] = lambda: None) -> None:
        """The first in line loses its place after ``patience`` seconds, and then ``moved_on`` is called."""
        self._line: OrderedDict[str, asyncio.Event] = OrderedDict()
        self._patience, self._moved_on = patience, moved_on
        self._timer: asyncio.TimerHandle | None = None

    def __len__(self) -> int:
        return len(self._line)

    def __contains__(self, key: str) -> bool:
        return key in self._line

    def join(self, key: str) -> None:
        self._line[key] = asyncio.Event()
        self._call_first()

    async def wait(self, key: str) -> None:
        """Return when all who joined before have left. Who has not joined does not wait."""
        if key in self._line:
            await self._line[key].wait()

    def leave(self, key: str) -> None:
        if (turn := self._line.pop(key, None)) is not None:
            if turn.is_set() and self._timer:
                self._timer.cancel()
            turn.set()
            self._call_first()

    def _pass_over(self, key: str) -> None:
        self.leave(key)
        self._moved_on()

    def _call_first(self) -> None:
        for key, turn in self._line.items():
            if not turn.is_set() and self._patience:
                self._timer = asyncio.get_running_loop().call_later(self._patience, self._pass_over, key)
            turn.set()
            break
