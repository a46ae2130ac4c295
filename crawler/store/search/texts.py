"""The part of the index that finds an exact text.

That may start within a word, and its spaces do not count, so an index of words would miss it. The folded texts are a
small part of the records, and are simply read through.
"""

from collections.abc import Iterator, Sequence

import msgspec

from crawler.core.errors import SitemillError
from crawler.core.text.folding import fold
from crawler.store.ledger.database import Ledger
from crawler.store.ledger.lookups import Line
from crawler.store.search.index import Index, Upkeep


class _Comment(msgspec.Struct):
    text: str


class _Words(msgspec.Struct):
    title: str | None = None
    text: str | None = None
    comments: list[_Comment] | None = None


def records_with(ledger: Ledger, folded: str, upkeep: Upkeep, *, earlier: bool) -> Iterator[tuple[Line, int]]:
    """Yield the place and the round of each record that has a text, in the order of writing."""
    scopes = ["latest", *["NOT latest"] * earlier]
    for rowid in sorted(row for scope in scopes for row in _Texts(ledger, scope).find(folded, upkeep)):
        if row := ledger.row("SELECT file, offset, length, crc, round FROM records WHERE rowid = ?", rowid):
            yield row[:4], row[4]


class _Texts(Index[bytes]):
    def __init__(self, ledger: Ledger, condition: str) -> None:
        super().__init__(ledger, condition, condition, _folded)

    def find(self, folded: str, upkeep: Upkeep) -> list[int]:
        sql = "SELECT key, crc, length FROM lines JOIN texts ON line = id WHERE +scope = ? AND instr(folded, ?)"
        found = self._consult(upkeep, lambda: self._db.execute(sql, (self._scope, folded.encode())).fetchall())
        rows = f"SELECT rowid FROM records WHERE key = ? AND crc = ? AND length = ? AND {self._condition}"
        return [rowid for identity in found for (rowid,) in self._ledger.run(rows, *identity)]

    def _add(self, entries: Sequence[tuple[int, bytes]]) -> None:
        self._db.executemany("INSERT INTO texts VALUES (?, ?)", entries)

    def _remove(self, lines: Sequence[int]) -> None:
        self._db.executemany("DELETE FROM texts WHERE line = ?", zip(lines))


def _folded(line: bytes) -> bytes:
    """No folded text has a line end, so no match can reach from one part into the next."""
    try:
        words = msgspec.json.decode(line, type=_Words)
    except msgspec.ValidationError as error:
        raise SitemillError(f"a step has reshaped the text of a record: {error}") from None
    parts = [words.title, words.text, *(comment.text for comment in words.comments or ())]
    return "\n".join(fold(part) for part in parts if part).encode()
