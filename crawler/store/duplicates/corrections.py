"""Gives each record its final ``duplicate_of``, once a round knows all of its pages."""

import secrets
from collections.abc import Iterator
from contextlib import suppress
from zlib import crc32

from crawler.core.errors import SitemillError
from crawler.store.duplicates.originals import Originals
from crawler.store.duplicates.sketches import Texts
from crawler.store.ledger.database import Ledger
from crawler.store.ledger.parts import Parts, cut_back
from crawler.store.ledger.queue import Queue
from crawler.store.records.dropped import DroppedRecords
from crawler.store.records.reader import read_bytes, read_line
from crawler.store.records.writer import Records, marked, stored

_LATEST = "SELECT rowid, round, file, offset, length, crc FROM records WHERE key = ? AND latest"


class Corrections:
    """A part of this round is replaced by a corrected copy. A page of an earlier round gets a new version.

    No file is changed in place, and ``texts`` changes in one commit with the record. So a kill loses nothing, and the
    next run does the rest.
    """

    def __init__(self, ledger: Ledger, parts: Parts) -> None:
        self._ledger, self._parts, self._round = ledger, parts, ledger.fact("round")
        self._records, self._dropped = Records(ledger, parts, self._round), DroppedRecords(ledger)
        self._queue = Queue(ledger)
        #: How many records it has added, less those that it has taken back.
        self.gain = 0

    def apply(self) -> None:
        ledger = self._ledger
        Texts(ledger).complete()
        ledger.run("CREATE TEMP TABLE corrections (record INTEGER PRIMARY KEY, file, original, is_dropped)")
        for verdict in Originals(ledger).decide():
            self._correct(*verdict)
        self._parts.seal()
        for (name,) in ledger.run("SELECT DISTINCT file FROM corrections").fetchall():
            self._replace(name)
        self._queue.settle_as_duplicates()

    def _correct(self, key: str, original: str | None, is_dropped: bool) -> None:
        ledger, records = self._ledger, self._records
        latest, dropped = ledger.row(_LATEST, key), self._dropped.get(key)
        if dropped and not is_dropped:
            records.prepare()
            records.add(
                key, dropped.task, marked(dropped.line, original), dropped.content, "changed" if latest else "new"
            )
            self._dropped.forget(key)
            self._queue.settle_as_original(dropped.task)
            self.gain += 1
        elif dropped:
            # Any record that it still has is of an earlier text.
            records.retire(key)
        elif (line := self._line(*latest[2:])) is None:
            return
        elif latest[1] == self._round:
            ledger.run("INSERT INTO corrections VALUES (?, ?, ?, ?)", latest[0], latest[2], original, is_dropped)
            return
        elif is_dropped:
            self._dropped.take_back(key, line)
            records.retire(key)
        else:
            records.prepare()
            records.add_corrected(key, marked(line, original))
            self.gain += 1
        ledger.run("UPDATE texts SET original = ? WHERE key = ?", original, key)

    def _line(self, name: str, offset: int, length: int, crc: int) -> bytes | None:
        """A damaged record stays as it is, for ``verify`` to name."""
        with suppress(SitemillError):
            return read_line(self._ledger.out, name, offset, length, crc)
        return None

    def _replace(self, name: str) -> None:
        """The copy keeps the part's number, and so its turn. The part goes as any file does that has no length."""
        ledger, suffix = self._ledger, name[name.index(".") :]
        copy = Parts(ledger, "pages", suffix, 0, ledger.commit)
        copy.start(f"{name.rpartition('-')[0]}-{ledger.fact('id')}_{secrets.token_hex(3)}{suffix}")
        try:
            for record, data, crc in self._corrected(name):
                place = copy.name, copy.append(data), len(data), crc
                ledger.run(
                    "UPDATE records SET (file, offset, length, crc) = (?, ?, ?, ?) WHERE rowid = ?", *place, record
                )
            copy.seal()
        finally:
            copy.close()
        ledger.run("UPDATE files SET length = 0, sealed = 0 WHERE name = ?", name)
        ledger.set_fact("replaced", [*(ledger.fact("replaced") or ()), name])
        ledger.commit()
        cut_back(ledger)

    def _corrected(self, name: str) -> Iterator[tuple[int, bytes, int]]:
        """Yield what is to stay of a part: each record's row, its bytes and their checksum."""
        ledger = self._ledger
        for record, key, offset, length, crc in ledger.walk(
            "rowid, key, offset, length, crc", "records", "file = ?", name
        ):
            if not (verdict := ledger.row("SELECT original, is_dropped FROM corrections WHERE record = ?", record)):
                yield record, read_bytes(ledger.out / name, offset, length), crc
                continue
            line = read_line(ledger.out, name, offset, length, crc)
            ledger.run("UPDATE texts SET original = ? WHERE key = ?", verdict[0], key)
            if verdict[1]:
                self._dropped.take_back(key, line)
                self._records.erase(key)
                self.gain -= 1
            else:
                yield record, (data := stored(marked(line, verdict[0]), name)), crc32(data)
