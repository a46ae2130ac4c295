"""Keeps a copy of a packed or remote archive in the output folder, so that records can point into it."""

from collections.abc import Generator, Iterable
from hashlib import blake2b
from pathlib import Path

from crawler.core.errors import ArchiveError
from crawler.store.ledger.database import Ledger
from crawler.store.ledger.parts import replacing
from crawler.store.warc.containers import Packed

#: Starts the name of such a copy.
UNPACKED = "unpacked-"


Copying = Generator[None, None, tuple[str | None, str | None]]


def unpack(ledger: Ledger, path: Path, packed: Packed) -> Copying:
    status = path.stat()
    return keep_copy(ledger, (path.resolve(), status.st_size, status.st_mtime_ns, packed.offset), packed.unpack(path))


def keep_copy(ledger: Ledger, source: object, chunks: Iterable[bytes]) -> Copying:
    """Give the copy's name unless it is empty, and what ended it early. It is made once. Yields between two chunks."""
    fault = None
    name = f"{UNPACKED}{blake2b(repr(source).encode(), digest_size=8).hexdigest()}-{ledger.fact('id')}"
    if ledger.value("SELECT 1 FROM files WHERE name = ?", name):
        return name, ledger.fact(name)
    try:
        with replacing(ledger.out / name) as copy:
            try:
                for chunk in chunks:
                    copy.write(chunk)
                    yield
            except ArchiveError as error:
                ledger.set_fact(name, fault := str(error))
            length = copy.tell()
    except OSError as error:
        raise ledger.fail(name, error) from error
    # An empty file is left unsealed, and so is removed when the run ends.
    ledger.run("INSERT INTO files VALUES (?, ?, ?)", name, length, length > 0)
    return name if length else None, fault
