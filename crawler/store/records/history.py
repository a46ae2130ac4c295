"""What the folder had after an earlier round, beside what it has now."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

import orjson

from crawler.core.errors import SitemillError
from crawler.store.ledger.database import Ledger
from crawler.store.records.reader import read_line

Record = dict[str, Any]

_PLACE = "SELECT round, url, file, offset, length, crc FROM records WHERE key = ?"
_INSTEAD = "Use --sync FILE, which notes what it gives. Its first export has everything, so start with an empty index"


@dataclass(frozen=True, slots=True)
class Versions:
    """A page's record after a round, and its record now. Either is ``None`` if it had none."""

    then: Record | None
    now: Record | None
    #: Whether it was gone for a while.
    has_returned: bool


def break_history(ledger: Ledger, cause: Literal["merged", "rebuilt"]) -> None:
    """Note that the ledger no longer knows what was exported after the rounds so far."""
    ledger.set_fact("history", {"round": ledger.fact("round"), "cause": cause})


def history_break(ledger: Ledger) -> tuple[int, str] | None:
    """Give the last round that a merge or a rebuild has touched, and which of the two it was."""
    if noted := ledger.fact("history"):
        return noted["round"], noted["cause"]
    if ledger.fact("lost") is None:
        return None
    # An older release has noted neither. Both give the folder a new id, which the archives of later rounds have.
    later = ledger.value("SELECT min(round) FROM captures WHERE file GLOB ?", f"*-{ledger.fact('id')}.*")
    return later - 1 if later else ledger.fact("round"), "merged or rebuilt"


class History:
    """The folder as it was after one round. A round that cannot be told exactly is refused."""

    def __init__(self, ledger: Ledger, round_: int) -> None:
        self._ledger, self._round = ledger, round_
        self._gone: dict[int, set[str]] = {}
        if round_ > (last := ledger.fact("round") or 0):
            raise SitemillError(f"{ledger.out} has no round {round_}: its last is {last}")
        if round_ and (broken := history_break(ledger)) and round_ <= broken[0]:
            raise self._refusal(f"it was {broken[1]} in round {broken[0]}")

    def has_changed(self) -> bool:
        sql = "SELECT 1 FROM pages WHERE gone > ?1 UNION ALL SELECT 1 FROM records WHERE round > ?1"
        return bool(self._ledger.value(sql, self._round))

    def records(self) -> Iterator[Record]:
        """Yield the record that each page had."""
        keys = self._ledger.walk("key", "pages", "coalesce(gone > ?, 1)", self._round)
        return filter(None, (self._then(key) for (key,) in keys))

    def versions(self, *, unchanged: bool = False) -> Iterator[Versions]:
        """Yield the pages that were written or found gone since, or with ``unchanged`` all pages."""
        written = "EXISTS (SELECT 1 FROM records WHERE records.key = pages.key AND round > ?2)"
        which = f"coalesce(gone > ?2, ?3 OR {written})"
        for (key,) in self._ledger.walk("key", "pages", which, self._round, unchanged):
            now = self._ledger.row(f"{_PLACE} AND latest", key)
            yield Versions(self._then(key), now and self._read(now), self._has_returned(key))

    def _then(self, key: str) -> Record | None:
        sql = f"{_PLACE} AND round <= ? ORDER BY round DESC, latest DESC, rowid DESC"
        if not (row := self._ledger.row(sql, key, self._round)):
            return None
        # The ledger forgets when a page went once it is back, but the lists of changes have that.
        rounds = range(row[0], self._round + 1) if self._has_returned(key) else ()
        return None if any(row[1] in self._gone_in(round_) for round_ in rounds) else self._read(row)

    def _gone_in(self, round_: int) -> set[str]:
        if round_ not in self._gone:
            path = self._ledger.out / f"changes-{round_:05}.jsonl"
            try:
                with path.open("rb") as file:
                    self._gone[round_] = {row["url"] for row in map(orjson.loads, file) if row["change"] == "gone"}
            except (OSError, ValueError, KeyError, TypeError):
                raise self._refusal(f"{path.name} is missing or damaged") from None
        return self._gone[round_]

    def _has_returned(self, key: str) -> bool:
        sql = "SELECT 1 FROM records WHERE key = ? AND round > ? AND change = 'new'"
        return bool(self._ledger.value(sql, key, self._round))

    def _read(self, row: Any) -> Record:
        return dict(orjson.loads(read_line(self._ledger.out, *row[2:])))

    def _refusal(self, cause: str) -> SitemillError:
        out = self._ledger.out
        return SitemillError(f"--since {self._round} could miss changes of {out}, since {cause}. {_INSTEAD}")
