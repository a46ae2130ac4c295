"""Keeps an unpacked copy of a packed archive in the output folder, so that records can point into it."""

from collections.abc import Generator
from hashlib import blake2b
from pathlib import Path

from crawler.core.errors import ArchiveError
from crawler.store.containers import Packed
from crawler.store.ledger import Ledger
from crawler.store.parts import replacing

#: Starts the name of such a copy.
UNPACKED = "unpacked-"


def unpack(ledger: Ledger, path: Path, packed: Packed) -> Generator[None, None, tuple[str | None, str | None]]:
    """Give the copy's name unless it is empty, and what ended it early. It is made once. Yields between two chunks."""
    status, fault = path.stat(), None
    source = repr((path.resolve(), status.st_size, status.st_mtime_ns, packed.offset)).encode()
    name = f"{UNPACKED}{blake2b(source, digest_size=8).hexdigest()}-{ledger.fact('id')}"
    if ledger.value("SELECT 1 FROM files WHERE name = ?", name):
        return name, ledger.fact(name)
    try:
        with replacing(ledger.out / name) as copy:
            try:
                for chunk in packed.unpack(path):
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
