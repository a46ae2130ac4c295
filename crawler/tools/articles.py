"""Finds the pages of each split article among a crawl's records."""

import json
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import Any

from crawler.core.errors import SitemillError
from crawler.core.metadata.pagination.addresses import address

# One document is in memory at a time. A longer series is a listing or a thread, and goes on in the next document.
MAX_PARTS = 100

_Record = dict[str, Any]


def series(pages: Iterable[_Record]) -> Iterator[list[_Record]]:
    """Group records by following ``pagination.next``. Each record is in exactly one group."""
    # With no name, SQLite keeps the database in a temporary file of its own.
    with closing(sqlite3.connect("")) as db:
        db.execute("CREATE TABLE pages (key TEXT, next TEXT, record BLOB)")
        db.executemany("INSERT INTO pages VALUES (?, ?, ?)", map(_row, pages))
        db.execute("CREATE INDEX by_key ON pages (key)")
        # Pages that nothing leads to come first. What is left after their series is in a ring.
        db.execute("CREATE TABLE starts AS SELECT key FROM pages ORDER BY key IN (SELECT next FROM pages), rowid")
        for (key,) in db.execute("SELECT key FROM starts ORDER BY rowid"):
            group = list[_Record]()
            while row := db.execute("SELECT rowid, next, record FROM pages WHERE key = ?", (key,)).fetchone():
                if len(group) == MAX_PARTS:
                    yield group
                    group = []
                rowid, key, body = row
                db.execute("DELETE FROM pages WHERE rowid = ?", (rowid,))
                group.append(json.loads(zlib.decompress(body)))
            if group:
                yield group


def _row(record: _Record) -> tuple[str, str, bytes]:
    if "pagination" not in record:
        raise SitemillError(
            "these records have no pagination: crawl with a profile that has that step, such as default"
        )
    following = record["pagination"]["next"]
    body = json.dumps({key: value for key, value in record.items() if key != "features"})
    return _key(record["url"]), _key(following) if following else "", zlib.compress(body.encode(), 1)


def _key(url: str) -> str:
    """Links and redirects spell one page's URL in several ways."""
    place = address(url)
    return ascii((place.host, place.path, sorted(place.query)))
