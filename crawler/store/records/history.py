"""What the folder had after an earlier round, beside what it has now."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import orjson

from crawler.core.urls.routes import routed_address
from crawler.store.ledger.database import Ledger
from crawler.store.records.reader import read_line

Record = dict[str, Any]

_PLACE = "SELECT file, offset, length, crc FROM records WHERE key = ?"


@dataclass(frozen=True, slots=True)
class Versions:
    """A page's record after a round, and its record now. Either is ``None`` if it had none."""

    then: Record | None
    now: Record | None
    #: Whether it was gone for a while. The ledger does not say since when, so ``then`` may be one that was gone.
    has_returned: bool


class History:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self.round: int = ledger.fact("round") or 0

    def since(self, round_: int, *, unchanged: bool = False) -> Iterator[Versions]:
        """Yield the pages that were written or found gone after a round, or with ``unchanged`` all pages."""
        written = "EXISTS (SELECT 1 FROM records WHERE records.key = pages.key AND round > ?2)"
        for (key,) in self._ledger.walk("key", "pages", f"coalesce(gone > ?2, ?3 OR {written})", round_, unchanged):
            then = self._read(f"{_PLACE} AND round <= ? ORDER BY round DESC, latest DESC, rowid DESC", key, round_)
            yield Versions(then, self._read(f"{_PLACE} AND latest", key), self._has_returned(key, round_))

    def has_gone_or_come_since(self, round_: int) -> bool:
        sql = "SELECT 1 FROM pages WHERE gone > ?1 UNION ALL SELECT 1 FROM records WHERE round > ?1 AND change = 'new'"
        return bool(self._ledger.value(sql, round_))

    def had(self, url: str, round_: int) -> bool:
        """Tell whether a page is known to have had a record after a round."""
        link = routed_address(url)
        sql = "SELECT key FROM pages WHERE key IN (?, ?) AND coalesce(gone > ?, 1)"
        key = self._ledger.value(sql, url, link and link.key, round_)
        return bool(key) and not self._has_returned(key, round_)

    def _has_returned(self, key: str, round_: int) -> bool:
        sql = "SELECT 1 FROM records WHERE key = ? AND round > ? AND change = 'new'"
        return bool(self._ledger.value(sql, key, round_))

    def _read(self, sql: str, *values: object) -> Record | None:
        place = self._ledger.row(sql, *values)
        return orjson.loads(read_line(self._ledger.out, *place)) if place else None
