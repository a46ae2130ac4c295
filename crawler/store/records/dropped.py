"""Keeps the records of dropped duplicates in the ledger, since one of them may yet turn out to be the original."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from isal import isal_zlib

from crawler.store.ledger.database import Ledger
from crawler.store.ledger.queue import Task


class DroppedRecord(NamedTuple):
    task: Task
    content: bytes
    #: The response that it was extracted from.
    response: str | None
    line: bytes


class DroppedRecords:
    """They are in the ledger's table ``withheld``."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    def add(self, key: str, record: DroppedRecord) -> None:
        task, line = record.task, isal_zlib.compress(record.line)
        values = key, task.url, task.host, task.depth, record.content, record.response, line, self._ledger.fact("round")
        self._ledger.run("REPLACE INTO withheld VALUES (?, ?, ?, ?, ?, ?, ?, ?)", *values)

    def take_back(self, key: str, line: bytes) -> None:
        """Keep the record of a page that has been written."""
        sql = "SELECT url, host, depth, content, response FROM pages WHERE key = ?"
        self.add(key, _record(key, self._ledger.row(sql, key), line))

    def get(self, key: str) -> DroppedRecord | None:
        row = self._ledger.row("SELECT url, host, depth, content, response, line FROM withheld WHERE key = ?", key)
        return _record(key, row[:-1], isal_zlib.decompress(row[-1])) if row else None

    def response(self, key: str) -> str | None:
        response: str | None = self._ledger.value("SELECT response FROM withheld WHERE key = ?", key)
        return response

    def forget(self, key: str) -> None:
        self._ledger.run("DELETE FROM withheld WHERE key = ?", key)

    def expire(self) -> None:
        """Forget the pages that this round has not seen. They may be gone, which one in an archive never is."""
        ledger = self._ledger
        if ledger.fact("spider") != "warc":
            ledger.run(
                "DELETE FROM texts WHERE key IN (SELECT key FROM withheld WHERE round < ?)", ledger.fact("round")
            )
            ledger.run("DELETE FROM withheld WHERE round < ?", ledger.fact("round"))


def _record(key: str, row: Sequence[Any], line: bytes) -> DroppedRecord:
    url, host, depth, content, response = row
    return DroppedRecord(Task(key, url, host, host, "page", depth), content, response, line)
