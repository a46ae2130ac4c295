"""Finds the pages of each split article among a crawl's records."""

import json
import zlib
from collections.abc import Iterable, Iterator
from typing import Any

from crawler.core.errors import SitemillError
from crawler.core.metadata.pagination.addresses import address
from crawler.store.scratch import Scratch

# One document is in memory at a time. A longer series is a listing or a thread, and goes on in the next document.
MAX_PARTS = 100

_Record = dict[str, Any]


def series(pages: Iterable[_Record]) -> Iterator[list[_Record]]:
    """Group records by following ``pagination.next``. Each record is in exactly one group."""
    rows, followed, starts = Scratch[tuple[str, bytes]](), Scratch[None](), Scratch[str]()
    for key, following, body in map(_row, pages):
        rows.add(key, (following, body))
        followed.add(following, None)
    # Pages that nothing leads to come first. What is left after their series is in a ring.
    for key in rows:
        starts.add(str(int(key in followed)), key)
    for _, key in starts.sorted():
        group = list[_Record]()
        while row := rows.pop(key):
            if len(group) == MAX_PARTS:
                yield group
                group = []
            key, body = row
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
