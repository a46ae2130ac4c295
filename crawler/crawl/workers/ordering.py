"""Puts pages back into their order after the workers, so that the same archives always give the same output."""

import asyncio
from collections import OrderedDict


class ReorderBuffer:
    def __init__(self) -> None:
        self._line: OrderedDict[str, asyncio.Event] = OrderedDict()

    def __len__(self) -> int:
        return len(self._line)

    def join(self, key: str) -> None:
        self._line[key] = asyncio.Event()
        self._call_first()

    async def wait(self, key: str) -> None:
        """Return when all who joined before have left. Who has not joined does not wait."""
        if key in self._line:
            await self._line[key].wait()

    def leave(self, key: str) -> None:
        if self._line.pop(key, None) is not None:
            self._call_first()

    def _call_first(self) -> None:
        if self._line:
            next(iter(self._line.values())).set()
