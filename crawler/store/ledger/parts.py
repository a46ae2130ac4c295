"""Output files that only grow, in parts that roll by size."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from crawler.core.errors import SitemillError
from crawler.store.ledger.database import Ledger


class Parts:
    """Writes ``PREFIX-00001-ID.SUFFIX`` and so on. ID is the folder's, so that folders merge with no renaming."""

    def __init__(self, ledger: Ledger, prefix: str, suffix: str, size: int, commit: Callable[[], None]) -> None:
        self._ledger, self._prefix, self._suffix, self._size, self._commit = ledger, prefix, suffix, size, commit
        self._file: BinaryIO | None = None
        self._synced = 0
        self.name = ""
        self.length = 0

    def prepare(self) -> bool:
        """Start a new part if one is due, and say so. That commits, so do it before writing what belongs together."""
        if self._file and self.length < self._size:
            return False
        self.seal()
        # A rebuilt folder has gaps.
        last = "SELECT max(count(*), coalesce(max(CAST(substr(name, ?) AS INTEGER)), 0)) FROM files WHERE name GLOB ?"
        number = 1 + self._ledger.value(last, len(self._prefix) + 2, f"{self._prefix}-*")
        self.start(f"{self._prefix}-{number:05}-{self._ledger.fact('id')}{self._suffix}")
        return True

    def start(self, name: str) -> None:
        self.name = name
        self.length = self._synced = 0
        if (self._ledger.out / self.name).exists():
            raise self._ledger.fail(self.name, SitemillError("it exists already, but the ledger does not know it"))
        # The ledger hears of a file before it exists, so recovery never has to guess whose a file is.
        self._ledger.run("INSERT INTO files VALUES (?, 0, 0)", self.name)
        self._commit()
        try:
            self._file = (self._ledger.out / self.name).open("xb", buffering=0)
            sync_folder(self._ledger.out)
        except OSError as error:
            raise self._ledger.fail(self.name, error) from error

    def append(self, data: bytes) -> int:
        """Write to the prepared part, and give the offset."""
        self._ledger.check()
        assert self._file is not None
        rest = memoryview(data)
        try:
            while rest:
                rest = rest[self._file.write(rest) :]
        except OSError as error:
            raise self._ledger.fail(self.name, error) from error
        self.length += len(data)
        return self.length - len(data)

    def sync(self) -> None:
        """Make what was written durable, and put its length into the ledger's open transaction."""
        if self._file and self.length != self._synced:
            try:
                os.fsync(self._file.fileno())
            except OSError as error:
                raise self._ledger.fail(self.name, error) from error
            self._ledger.run("UPDATE files SET length = ? WHERE name = ?", self.length, self.name)
            self._synced = self.length

    def seal(self) -> None:
        if self._file:
            self.sync()
            self._ledger.run("UPDATE files SET sealed = 1 WHERE name = ? AND length", self.name)
            self.close()

    def close(self) -> None:
        if self._file:
            file, self._file = self._file, None
            file.close()


def cut_back(ledger: Ledger) -> None:
    """Cut each file that was being written back to its committed length, and remove those that are then empty."""
    for name, length in ledger.run("SELECT name, length FROM files WHERE NOT sealed").fetchall():
        path = ledger.out / name
        try:
            if not length:
                path.unlink(missing_ok=True)
            elif path.stat().st_size > length:
                os.truncate(path, length)
        except OSError as error:
            raise ledger.fail(name, error) from error
    ledger.run("DELETE FROM files WHERE NOT length")
    ledger.run("UPDATE files SET sealed = 1 WHERE NOT sealed")
    ledger.commit()


def replace_file(path: Path, chunks: Iterable[bytes]) -> None:
    with replacing(path) as file:
        file.writelines(chunks)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Write a whole file so that a reader finds the old one or the new one, never a part."""
    draft = path.with_name(f".{path.name}.tmp")
    try:
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        with suppress(OSError):
            draft.unlink()


def sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        # Some network file systems cannot.
        with suppress(OSError):
            os.fsync(descriptor)
    finally:
        os.close(descriptor)
