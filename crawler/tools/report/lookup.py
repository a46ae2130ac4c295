"""Finds any of a folder's records by its URL, without holding them in memory."""

from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import orjson

from crawler.core.errors import SitemillError
from crawler.store.ledger.database import Ledger
from crawler.store.ledger.lookups import latest_lines
from crawler.store.records.reader import read_line, records


class RecordsByUrl(Mapping[str, dict[str, Any]]):
    """The latest version of each page, under the URL that the ledger has for it."""

    def __init__(self, out: Path) -> None:
        self._out = out
        with closing(Ledger(out)) as ledger:
            self._places = latest_lines(ledger)

    def __getitem__(self, url: str) -> dict[str, Any]:
        with suppress(SitemillError):
            return dict(orjson.loads(read_line(self._out, *self._places[url])))
        # A crawl that is running may have replaced the part, with the record or without it.
        for record in records(self._out, url):
            return record
        raise KeyError(url)

    def __contains__(self, url: object) -> bool:
        return url in self._places

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)
