"""Opens a folder's ledger, and runs statements and transactions on it."""

import json
import shlex
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from crawler.core.errors import SitemillError, StoreError
from crawler.store.ledger.journal import journal_pragmas
from crawler.store.ledger.migrations import FORMAT, migrate

NAME = "ledger.sqlite"

# Where SQLite's file header keeps user_version.
_VERSION_BYTES = slice(60, 64)
_MAGIC = b"SQLite format 3\0"
_BATCH = 1000
# With no write-ahead log, a reader and the writer wait for each other.
_BUSY_SECONDS = 60


def check_format(out: Path) -> None:
    """Refuse a folder of a newer format, without opening anything in a way that could change it."""
    with suppress(OSError), (out / NAME).open("rb") as file:
        if (header := file.read(100)).startswith(_MAGIC):
            _check_version(out, int.from_bytes(header[_VERSION_BYTES]))
    with suppress(OSError, ValueError, TypeError, KeyError):
        _check_version(out, int(json.loads((out / "run.json").read_bytes())["format"]))


def damaged(out: Path, cause: str) -> SitemillError:
    folder = shlex.quote(str(out))
    return SitemillError(f"{cause}: restore it, or rebuild the folder from what is left: sitemill rebuild {folder}")


def _check_version(out: Path, version: int) -> None:
    if version > FORMAT:
        raise SitemillError(
            f"{out} has format {version}, which is newer than this Sitemill's format {FORMAT}: upgrade Sitemill"
        )


class Ledger:
    """Changes gather in one transaction until ``commit``. After one failure to write, nothing more is accepted."""

    def __init__(self, out: Path, *, write: bool = False) -> None:
        check_format(out)
        self.out = out
        self.failure: StoreError | None = None
        self._write = write
        if not write and not (out / NAME).is_file():
            raise SitemillError(f"{out} is not an output folder: it has no {NAME}")
        try:
            uri = f"{(out / NAME).absolute().as_uri()}?mode={'rwc' if write else 'ro'}"
            self._db = sqlite3.connect(uri, _BUSY_SECONDS, uri=True)
            version = self._db.execute("PRAGMA user_version").fetchone()[0]
            _check_version(out, version)
            if not write and not version:
                raise damaged(out, f"{out / NAME} is empty")
            if write:
                self._db.executescript(journal_pragmas(out))
            if write and version < FORMAT:
                migrate(self._db, version)
        except sqlite3.Error as error:
            cause = f"cannot open {out / NAME}: {error}"
            # An operational error, such as a lock or a full disk, is no fault of the file.
            raise (
                SitemillError(cause) if isinstance(error, sqlite3.OperationalError) else damaged(out, cause)
            ) from None

    def run(self, sql: str, *values: Any) -> sqlite3.Cursor:
        self.check()
        try:
            return self._db.execute(sql, values)
        except sqlite3.DatabaseError as error:
            raise self.fail(NAME, error) from error

    def run_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        self.check()
        try:
            self._db.executemany(sql, rows)
        except sqlite3.DatabaseError as error:
            raise self.fail(NAME, error) from error

    def row(self, sql: str, *values: Any) -> Any:
        return self.run(sql, *values).fetchone()

    def value(self, sql: str, *values: Any) -> Any:
        """Give the first column of the first row, or ``None``."""
        return (self.row(sql, *values) or [None])[0]

    def walk(self, columns: str, table: str, where: str = "1", *values: Any) -> Iterator[Any]:
        """Yield rows in the order of their insertion, in short reads, so that a slow reader never locks a crawl out."""
        sql = f"SELECT rowid, {columns} FROM {table} WHERE rowid > ? AND ({where}) ORDER BY rowid LIMIT {_BATCH}"
        last = 0
        while rows := self.run(sql, last, *values).fetchall():
            last = rows[-1][0]
            yield from (row[1:] for row in rows)

    def define(self, name: str, function: Callable[..., Any]) -> None:
        """Make a function callable from SQL."""
        self._db.create_function(name, -1, function, deterministic=True)

    def fact(self, name: str) -> Any:
        return json.loads(self.value("SELECT value FROM facts WHERE name = ?", name) or "null")

    def set_fact(self, name: str, value: Any) -> None:
        self.run("REPLACE INTO facts VALUES (?, ?)", name, json.dumps(value))

    def commit(self) -> None:
        self.check()
        try:
            self._db.commit()
        except sqlite3.DatabaseError as error:
            raise self.fail(NAME, error) from error

    def copy_to(self, path: Path) -> None:
        """Write what is committed as one file, which needs no log beside it."""
        self.run("VACUUM INTO ?", str(path))

    def check(self) -> None:
        if self.failure:
            raise StoreError(*self.failure.args)

    def fail(self, name: str, error: Exception) -> StoreError:
        """Note that a file of the folder has failed, and give the error to raise."""
        cause = error.strerror if isinstance(error, OSError) else error
        self.failure = StoreError(f"cannot {'write' if self._write else 'read'} {self.out / name}: {cause}")
        return self.failure

    def rollback(self) -> None:
        """Go back to the last commit, which also ends a failure."""
        self._db.rollback()
        self.failure = None

    def close(self) -> None:
        self._db.rollback()
        if self._write:
            # One file again, which can be copied, and read where nothing can be written. A reader may prevent it.
            with suppress(sqlite3.Error):
                self._db.executescript("PRAGMA busy_timeout = 0; PRAGMA journal_mode = DELETE")
        self._db.close()
