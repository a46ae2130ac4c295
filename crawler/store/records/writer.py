"""Writes a record for each page that is new or has changed."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, Literal
from zlib import crc32

import orjson
from isal import isal_zlib

from crawler.core.errors import PageError
from crawler.store.ledger.database import Ledger
from crawler.store.ledger.parts import Parts
from crawler.store.ledger.queue import Task
from crawler.store.records.dropped import DroppedRecords
from crawler.store.records.versions import Record, is_hollow, same_product, same_rights, same_targets
from crawler.store.warc.captures import ArchivedPage

Change = Literal["new", "changed", "unchanged"]

# JSON allows these in a string, but many readers take them for the end of a line.
_LINE_ENDS = {char.encode(): b"\\u%04x" % ord(char) for char in "\x85\u2028\u2029"}
# A line that ends so need not be read in order to be marked.
_USUAL_END = re.compile(rb',"duplicate_of":(?:null|"[^"\\]*")(,"warnings":\[[\w",-]*\]}\n)')


def to_line(record: Mapping[str, Any]) -> bytes:
    """Give a record as one line of JSON."""
    try:
        line = orjson.dumps(
            record, _plain, orjson.OPT_APPEND_NEWLINE | orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS
        )
    except TypeError as error:
        raise PageError("step-failed", f"the record cannot be written as JSON: {error}") from None
    for char, escape in _LINE_ENDS.items():
        # One byte is found far sooner than several.
        if char[0] in line and char[-1] in line:
            line = line.replace(char, escape)
    return line


def marked(line: bytes, original: str | None) -> bytes:
    """Give a record's line with this as its ``duplicate_of``."""
    if end := _USUAL_END.fullmatch(line, max(0, line.rfind(b',"duplicate_of":'))):
        return b"".join([line[: end.start()], b",", to_line({"duplicate_of": original})[1:-2], end[1]])
    record = orjson.loads(line)
    return to_line(record | {"duplicate_of": original}) if original or "duplicate_of" in record else line


def stored(line: bytes, part: str) -> bytes:
    return isal_zlib.compress(line, wbits=31) if part.endswith(".gz") else line


def _plain(value: object) -> list[Any]:
    if isinstance(value, set | frozenset):
        return sorted(value)
    if isinstance(value, tuple):
        return list(value)
    raise TypeError


class Records:
    def __init__(self, ledger: Ledger, parts: Parts, round_: int) -> None:
        self._ledger, self._parts, self._round = ledger, parts, round_
        self.prepare = parts.prepare

    def came_from(self, key: str, response: str) -> bool:
        """Tell whether the page was last extracted from this very response."""
        sql = "SELECT 1 FROM pages WHERE key = ? AND response = ? AND gone IS NULL"
        return bool(self._ledger.value(sql, key, response))

    def lastmod(self, key: str) -> str | None:
        """Give the date that a sitemap had for the page when it was last seen."""
        lastmod: str | None = self._ledger.value("SELECT lastmod FROM pages WHERE key = ? AND gone IS NULL", key)
        return lastmod

    def latest(self, key: str) -> Record | None:
        """Read a page's current record back, if it has one that is whole."""
        if row := self._ledger.row("SELECT file, offset, length FROM records WHERE key = ? AND latest", key):
            with suppress(OSError, ValueError, isal_zlib.IsalError), (self._ledger.out / row[0]).open("rb") as file:  # type: ignore[arg-type]
                data = os.pread(file.fileno(), row[2], row[1])
                return dict(orjson.loads(isal_zlib.decompress(data, 31) if row[0].endswith(".gz") else data))
        return None

    def is_hollow(self, key: str) -> bool:
        return is_hollow(self.latest(key) or {})

    def change(self, key: str, content: bytes, record: Record) -> Change:
        known = self._ledger.value("SELECT content FROM pages WHERE key = ? AND gone IS NULL", key)
        if known is None:
            return "new"
        if known != content:
            return "changed"
        if isinstance(record, ArchivedPage):
            record.unabridge()
        latest = self.latest(key) or {}
        is_same = same_targets(latest, record) and same_rights(latest, record) and same_product(latest, record)
        return "unchanged" if is_same and is_hollow(latest) <= is_hollow(record) else "changed"

    def add(self, key: str, task: Task, line: bytes, content: bytes, change: Change) -> None:
        """Write a record. Call ``prepare`` first."""
        self._write(key, task.url, line, change)
        self._ledger.run(
            "REPLACE INTO pages VALUES (?, ?, ?, ?, ?, NULL, NULL, NULL)", key, task.url, task.host, task.depth, content
        )

    def add_corrected(self, key: str, line: bytes) -> None:
        """Write another record for a page that is as it was. Call ``prepare`` first."""
        self._write(key, self._ledger.value("SELECT url FROM pages WHERE key = ?", key), line, "changed")

    def _write(self, key: str, url: str, line: bytes, change: Change) -> None:
        data = stored(line, self._parts.name)
        place = self._parts.name, self._parts.append(data), len(data)
        self._ledger.run("UPDATE records SET latest = 0 WHERE key = ?", key)
        self._ledger.run(
            "INSERT INTO records VALUES (?, ?, ?, ?, ?, ?, ?, ?, 1)",
            key,
            url,
            *place,
            crc32(data),
            self._round,
            change,
        )

    def seen(self, key: str, task: Task, response: str) -> None:
        """Note that the page's latest record holds for this response."""
        self._ledger.run("UPDATE pages SET response = ?, lastmod = ? WHERE key = ?", response, task.lastmod, key)
        self._ledger.run("DELETE FROM doubts WHERE key = ?", key)

    def gone(self, key: str) -> None:
        self.retire(key)
        self._ledger.run("DELETE FROM doubts WHERE key = ?", key)
        DroppedRecords(self._ledger).forget(key)

    def retire(self, key: str) -> None:
        """Leave a page with no current record."""
        if self._ledger.run("UPDATE pages SET gone = ? WHERE key = ? AND gone IS NULL", self._round, key).rowcount:
            self._ledger.run("UPDATE records SET latest = 0 WHERE key = ?", key)

    def erase(self, key: str) -> None:
        """Forget a page's current record, whose line is being taken out of its part."""
        self._ledger.run("DELETE FROM records WHERE key = ? AND latest", key)
        self._ledger.run("DELETE FROM pages WHERE key = ?1 AND NOT EXISTS (SELECT 1 FROM records WHERE key = ?1)", key)
        self.retire(key)

    def known(self) -> Iterator[tuple[str, str, str, int]]:
        """Yield the key, URL, host and depth of each page that is not gone."""
        return self._ledger.walk("key, url, host, depth", "pages", "gone IS NULL")
