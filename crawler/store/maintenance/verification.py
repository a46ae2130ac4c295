"""Checks the archives, the records, the index and the ledger against each other."""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import astuple
from itertools import zip_longest
from pathlib import Path
from typing import Any
from zlib import crc32

import orjson
from isal import isal_zlib

from crawler.core.errors import PageError
from crawler.store.inputs.unpacking import UNPACKED
from crawler.store.ledger.database import NAME, Ledger
from crawler.store.records.indexes import INDEX, index_lines
from crawler.store.warc.captures import Capture, digest_matches, read_archived
from crawler.store.warc.http import split_response
from crawler.store.warc.origin import Origin
from crawler.store.warc.scanning import Damage, Record, scan


class Verification:
    """Iterating gives one line for each fault. ``notes`` are for what is unusual but sound."""

    def __init__(self, out: Path) -> None:
        self.out = out
        self.counts = Counter[str]()
        self.notes: list[str] = []

    def __iter__(self) -> Iterator[str]:
        with closing(Ledger(self.out)) as self._ledger:
            if (verdict := self._ledger.value("PRAGMA integrity_check")) != "ok":
                yield f"{NAME}: {verdict}"
                return
            self._lost = self._ledger.fact("lost") or []
            self.notes += [f"{name} was lost in whole or in part, and the folder rebuilt." for name in self._lost]
            files = self._ledger.run("SELECT name, length, sealed FROM files ORDER BY name").fetchall()
            for name, length, sealed in files:
                yield from self._file(name, length, sealed)
            found = {
                path.name for pattern in ("archive-*.warc.gz", "pages-*.jsonl*") for path in self.out.glob(pattern)
            }
            yield from (f"{name}: the ledger does not know this file" for name in sorted(found - {f[0] for f in files}))
            yield from self._pages()
            if self._ledger.fact("listed"):
                yield from self._index()
            else:
                self.notes.append("The last run did not end in order, so the index is not checked. Run it again.")

    def _file(self, name: str, length: int, sealed: bool) -> Iterator[str]:
        path = self.out / name
        if not path.is_file():
            yield from [f"{name}: the file is missing"] if length else []
            return
        if (size := path.stat().st_size) < length or (size > length and sealed):
            yield f"{name}: it has {size} bytes, and the ledger says {length}"
        elif size > length:
            self.notes.append(f"{name} has {size - length} bytes that are not committed. The next run cuts them off.")
        self.counts["files"] += 1
        if not name.startswith(UNPACKED):
            yield from self._archive(name, length) if name.startswith("archive-") else self._records(name)

    def _archive(self, name: str, length: int) -> Iterator[str]:
        listed = 0
        for found in scan(self.out / name):
            if found.offset >= length:
                break
            if not isinstance(found, Record):
                cause = found.cause if isinstance(found, Damage) else "it is compressed as a whole"
                yield f"{name} at offset {found.offset}: {cause}"
                continue
            self.counts["archived records"] += 1
            if fault := self._archived_fault(name, found):
                yield f"{name} at offset {found.offset} ({found.url}): {fault}"
            listed += found.type in ("response", "revisit", "resource")
        if listed != (wanted := self._ledger.value("SELECT count(*) FROM captures WHERE file = ?", name)):
            yield f"{name}: {listed} responses can be read, and the ledger has {wanted}"

    def _archived_fault(self, name: str, record: Record) -> str | None:
        headers, place = record.headers, "SELECT file, offset, length FROM captures WHERE record_id = ?"
        if not digest_matches(headers.get("warc-block-digest"), record.block):
            return "the block does not match its digest"
        if record.type == "response":
            payload = record.block[split_response(record.block)[1] :]
            if not digest_matches(headers.get("warc-payload-digest"), payload):
                return "the payload does not match its digest"
        if record.type == "revisit" and not self._lost and not self._ledger.row(place, headers.get("warc-refers-to")):
            return "the response that it revisits is unknown"
        origin = None if self._lost else Origin.of(record)
        is_own = origin and origin.file.startswith("archive-")
        if origin and is_own and self._ledger.row(place, origin.record_id) != astuple(origin)[:3]:
            return "the response that it was made from is unknown"
        if record.type in ("response", "revisit", "resource"):
            here = name, record.offset, record.length
            return (
                None
                if self._ledger.row(place, headers.get("warc-record-id")) == here
                else "the ledger has it elsewhere"
            )
        return None

    def _records(self, name: str) -> Iterator[str]:
        with (self.out / name).open("rb") as file:
            for url, offset, length, crc in self._ledger.walk("url, offset, length, crc", "records", "file = ?", name):
                self.counts["records"] += 1
                file.seek(offset)
                if crc32(data := file.read(length)) != crc:
                    yield f"{name} at offset {offset} ({url}): the record is not as it was written"
                    continue
                record = orjson.loads(isal_zlib.decompress(data, 31) if name.endswith(".gz") else data)
                for key, what in ("warc", "response"), ("origin", "origin"):
                    if fault := self._pointer_fault(record.get(key)):
                        yield f"{name} at offset {offset} ({url}): its {what} cannot be read: {fault}"

    def _pointer_fault(self, pointer: dict[str, Any] | None) -> str | None:
        if not pointer or pointer["file"] in self._lost:
            return None
        try:
            capture = Capture(pointer["file"], pointer["offset"], pointer["length"], pointer["record_id"], "")
            read_archived(self.out, capture, max_size=0)
        except PageError as error:
            return error.detail
        return None

    def _pages(self) -> Iterator[str]:
        for url, count in self._ledger.run(
            "SELECT url, (SELECT count(*) FROM records WHERE records.key = pages.key AND latest) AS latest "
            "FROM pages WHERE latest != (gone IS NULL)"
        ):
            yield f"{NAME}: {url} has {count} current records"
        for name, length, listed in self._ledger.run(
            "SELECT name, files.length, total(records.length) AS listed FROM files LEFT JOIN records ON file = name "
            "WHERE name GLOB 'pages-*' GROUP BY name HAVING listed != files.length"
        ):
            yield f"{NAME}: its records cover {listed:.0f} of the {length} bytes of {name}"

    def _index(self) -> Iterator[str]:
        try:
            with (self.out / INDEX).open("rb") as file:
                for number, (found, wanted) in enumerate(zip_longest(file, index_lines(self._ledger)), 1):
                    if found != wanted:
                        yield f"{INDEX}, line {number}: it does not match the archives; the next run writes it anew"
                        return
        except OSError as error:
            yield f"{INDEX}: {error.strerror}"
