"""Finds a place for the index, and keeps it in step with the records.

A record is known by its key, checksum and length. So the index need not know what has happened to the folder: a
recrawl, a merge and a restored backup all show as records that have come and records that have gone.
"""

import os
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from hashlib import blake2b
from importlib import resources
from math import inf
from pathlib import Path
from time import monotonic
from typing import Generic, TypeVar
from zlib import crc32

from crawler.core.errors import SitemillError
from crawler.core.text.terms import EDITION
from crawler.core.version import VERSION
from crawler.store.ledger.database import Ledger
from crawler.store.records.reader import read_line

NAME = "search-index.sqlite"

Entry = TypeVar("Entry")
Answer = TypeVar("Answer")

_SCHEMA = resources.files(__package__).joinpath("schema.sql").read_text("utf-8")
# Another release may cut chunks or terms otherwise. It is never 0, which an empty database has.
_VERSION = crc32(f"{VERSION} {EDITION} {_SCHEMA}".encode()) >> 1 | 1
# This much work is lost by Ctrl-C, and is in memory.
_BATCH_SECONDS = 2
_BUSY_SECONDS = 60
_SUMS = "count(*), sum(crc), sum(length)"
_UNWRITABLE = (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM)
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


@dataclass(slots=True)
class Upkeep:
    """How an index is brought up to date, and what that has left undone."""

    #: Hears how many records are done, and of how many, if it takes a while.
    progress: Callable[[int, int], None] = lambda done, total: None
    #: By ``time.monotonic``. What is left then waits for the next time.
    deadline: float = inf
    left: int = 0
    #: Why each unreadable record is so.
    faults: list[str] = field(default_factory=list)

    def gaps(self) -> Iterator[str]:
        if self.faults:
            yield f"{len(self.faults):,} of the records could not be searched: {self.faults[0]}"
        if self.left:
            yield f"{self.left:,} of the records are not indexed yet, and each search adds more of them"


class _OutdatedError(Exception):
    pass


class Index(Generic[Entry]):
    """One part of the index. A subclass says what it keeps of a record, and what can be asked of that."""

    _db: sqlite3.Connection

    def __init__(self, ledger: Ledger, name: str, condition: str, derive: Callable[[bytes], Entry]) -> None:
        """It follows the ledger's records that meet the condition. ``derive`` is given each as a line of JSON."""
        self._ledger, self._scope, self._condition, self._derive = ledger, name, condition, derive

    def _add(self, entries: Sequence[tuple[int, Entry]]) -> None:
        raise NotImplementedError

    def _remove(self, lines: Sequence[int]) -> None:
        raise NotImplementedError

    def _stale(self) -> list[int]:
        """Give the lines whose entries would now come out otherwise."""
        return []

    def _consult(self, upkeep: Upkeep, ask: Callable[[], Answer]) -> Answer:
        """Update the index and ask it, in the first place that is up to date or can be written."""
        cause: Exception | None = None
        for place in _places(self._ledger.out):
            for _ in range(2):
                try:
                    return self._consult_at(place, upkeep, ask)
                except (sqlite3.Error, _OutdatedError) as error:
                    cause, code = error, getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
                if code in _UNWRITABLE:
                    break
                if code not in _DAMAGED:
                    raise SitemillError(f"cannot use the search index {place}: {cause}")
                with suppress(OSError):
                    Path(place).unlink()
        raise SitemillError(f"cannot make a search index of {self._ledger.out}: {cause}")

    def _consult_at(self, place: str, upkeep: Upkeep, ask: Callable[[], Answer]) -> Answer:
        with closing(sqlite3.connect(place, _BUSY_SECONDS, isolation_level=None)) as self._db:
            (version,) = self._db.execute("PRAGMA user_version").fetchone()
            if not version:
                self._db.executescript(f"BEGIN IMMEDIATE; {_SCHEMA} PRAGMA user_version = {_VERSION}; COMMIT")
            elif version != _VERSION:
                raise _OutdatedError("it is of another release")
            self._update(upkeep)
            self._db.execute("BEGIN")
            return ask()

    def _update(self, upkeep: Upkeep) -> None:
        db, faults, left = self._db, list[str](), 0
        own = db.execute(f"SELECT {_SUMS} FROM lines WHERE scope = ?", (self._scope,)).fetchone()
        if self._stale() or own != self._ledger.row(f"SELECT {_SUMS} FROM records WHERE {self._condition}"):
            total = left = self._compare()
            waiting = self._wanted()
            while left and (left == total or monotonic() < upkeep.deadline):
                left -= self._take_batch(waiting, faults)
                if left:
                    upkeep.progress(total - left, total)
        upkeep.faults += faults
        upkeep.left += left

    def _compare(self) -> int:
        """Remove what the folder no longer has. Leave what the index lacks in ``wanted``, and count that."""
        db, scope = self._db, (self._scope,)
        db.execute("CREATE TEMP TABLE wanted (key, crc, length, UNIQUE (key, crc, length))")
        db.execute("BEGIN IMMEDIATE")
        listed = self._ledger.walk("key, crc, length", "records", self._condition)
        db.executemany("INSERT OR IGNORE INTO wanted VALUES (?, ?, ?)", listed)
        same = "wanted.key = +lines.key AND wanted.crc = +lines.crc AND wanted.length = +lines.length"
        sql = f"SELECT id FROM lines WHERE scope = ? AND NOT EXISTS (SELECT 1 FROM wanted WHERE {same})"
        gone = sorted({*self._stale(), *(line for (line,) in db.execute(sql, scope))})
        self._remove(gone)
        db.executemany("DELETE FROM lines WHERE id = ?", zip(gone))
        same = same.replace("+", "")
        db.execute(f"DELETE FROM wanted WHERE EXISTS (SELECT 1 FROM lines WHERE scope = ? AND {same})", scope)
        db.execute("COMMIT")
        return int(db.execute("SELECT count(*) FROM wanted").fetchone()[0])

    def _wanted(self) -> Iterator[Sequence[object]]:
        """A cursor that stayed open would keep the index locked between two batches."""
        last = 0
        while row := self._db.execute(
            "SELECT rowid, * FROM wanted WHERE rowid > ? ORDER BY 1 LIMIT 1", (last,)
        ).fetchall():
            last, *identity = row[0]
            yield identity

    def _take_batch(self, waiting: Iterator[Sequence[object]], faults: list[str]) -> int:
        """The slow part comes before the transaction, so that others can search meanwhile."""
        db, end, derived, count = self._db, monotonic() + _BATCH_SECONDS, [], 0
        for identity in waiting:
            count += 1
            if line := self._read(identity, faults):
                derived.append((identity, self._derive(line)))
            if monotonic() > end:
                break
        db.execute("BEGIN IMMEDIATE")
        # Another process may have been quicker.
        sql = "INSERT OR IGNORE INTO lines VALUES (NULL, ?, ?, ?, ?)"
        added = ((db.execute(sql, (self._scope, *identity)), entry) for identity, entry in derived)
        self._add([(cursor.lastrowid or 0, entry) for cursor, entry in added if cursor.rowcount])
        db.execute("COMMIT")
        return count

    def _read(self, identity: Sequence[object], faults: list[str]) -> bytes | None:
        """The end of a run may replace a part at any time, with the record or without it."""
        sql, tried = "SELECT file, offset, length, crc FROM records WHERE key = ? AND crc = ? AND length = ?", None
        cause = ""
        while place := self._ledger.row(sql, *identity):
            if place == tried:
                faults.append(cause)
                break
            try:
                return read_line(self._ledger.out, *place)
            except SitemillError as error:
                tried, cause = place, str(error)
        return None


def _places(out: Path) -> Iterator[str]:
    """Yield the folder, the user's cache, and the name for which SQLite makes a temporary file."""
    yield str(out.absolute() / NAME)
    with suppress(OSError, RuntimeError):
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "sitemill")
        cache.mkdir(0o700, parents=True, exist_ok=True)
        yield str(cache / f"{blake2b(bytes(out.resolve()), digest_size=8).hexdigest()}-{NAME}")
    yield ""
