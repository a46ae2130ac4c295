"""Slims rows to the keys that were asked for."""

from collections.abc import Sequence
from typing import Any

from crawler.core.errors import unknown

Row = dict[str, Any]


class Keys:
    """``metadata.published`` names a key within a key."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names, self._unseen = names, dict.fromkeys(names)
        self._known: dict[str, None] = {}

    def slim(self, row: Row) -> Row:
        if self._unseen:
            inner = (f"{key}.{name}" for key, value in row.items() if isinstance(value, dict) for name in value)
            self._known |= dict.fromkeys([*row, *inner])
        return {name: self._value(row, name) for name in self._names}

    def check(self) -> None:
        """A key that no row has had is a mistake. Until the end, it may be one that only the older records lack."""
        if self._known and (name := next(iter(self._unseen), None)):
            raise unknown("key", name, [key for key in self._known if key.count(".") <= name.count(".")])

    def _value(self, row: Row, name: str) -> Any:
        value: Any = row
        for key in [name] if name in row else name.split("."):
            if not isinstance(value, dict) or key not in value:
                break
            if (value := value[key]) is None:
                self._unseen.pop(name, None)
        else:
            self._unseen.pop(name, None)
            return value
        return None
