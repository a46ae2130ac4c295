"""A table on disk for what a tool must sort or look up, and has too much of to keep in memory."""

import pickle
import sqlite3
from collections.abc import Iterator
from typing import Generic, TypeVar
from weakref import finalize

V = TypeVar("V")


class Scratch(Generic[V]):
    """A key may have several values, which keep their order. The file goes with the object."""

    def __init__(self) -> None:
        # With no name, SQLite keeps the database in a temporary file of its own.
        self._db = sqlite3.connect("", check_same_thread=False)
        self._db.executescript("CREATE TABLE rows (key TEXT, value BLOB); CREATE INDEX by_key ON rows (key)")
        finalize(self, self._db.close)

    def __contains__(self, key: str) -> bool:
        return bool(self._db.execute("SELECT 1 FROM rows WHERE key = ?", (key,)).fetchone())

    def add(self, key: str, value: V) -> None:
        self._db.execute("INSERT INTO rows VALUES (?, ?)", (key, pickle.dumps(value)))

    def get(self, key: str) -> list[V]:
        rows = self._db.execute("SELECT value FROM rows WHERE key = ? ORDER BY rowid", (key,))
        return [pickle.loads(value) for (value,) in rows]

    def pop(self, key: str) -> V | None:
        """Take a key's first value out."""
        if not (row := self._db.execute("SELECT rowid, value FROM rows WHERE key = ? ORDER BY 1", (key,)).fetchone()):
            return None
        self._db.execute("DELETE FROM rows WHERE rowid = ?", row[:1])
        value: V = pickle.loads(row[1])
        return value

    def __iter__(self) -> Iterator[str]:
        """Yield the key of each value, in the order of adding."""
        yield from (key for (key,) in self._db.execute("SELECT key FROM rows ORDER BY rowid"))

    def sorted(self) -> Iterator[tuple[str, V]]:
        rows = self._db.execute("SELECT key, value FROM rows ORDER BY key, rowid")
        yield from ((key, pickle.loads(value)) for key, value in rows)
