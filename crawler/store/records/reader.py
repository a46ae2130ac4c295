"""Reads an output folder, also while a crawl is writing to it."""

import os
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any
from zlib import crc32

import orjson
from isal import isal_zlib

from crawler.core.errors import PageError, SitemillError
from crawler.core.page import Page
from crawler.core.urls.routes import route_of, routed_address
from crawler.store.ledger.database import Ledger
from crawler.store.warc.captures import COLUMNS, Archived, Capture, read_archived, read_page
from crawler.store.warc.origin import MADE_PREFIX

_PLACE = "file, offset, length, crc"
# Redirects may form a circle.
_REDIRECTS = 10
_NEAREST = "ORDER BY fetched_at <= ? DESC, rowid DESC"
_OWN = f"""SELECT {COLUMNS} FROM captures WHERE record_id =
    (SELECT original FROM captures WHERE url = ?1 AND original NOT NULL ORDER BY rowid DESC)"""
_IN_SOURCES = f"""SELECT {COLUMNS} FROM sources WHERE kind != 'revisit'
    AND (url = ?1 OR digest IN (SELECT digest FROM sources WHERE url = ?1 AND kind = 'revisit'))
    ORDER BY url = ?1 DESC, fetched_at <= ?2 DESC, fetched_at DESC, rowid DESC"""


def lines(out: Path, url: str | None = None) -> Iterator[bytes]:
    """Yield the latest committed version of each page that is not gone, as a line of JSON, in the order of writing."""
    with closing(Ledger(out)) as ledger:
        for record, *place in ledger.walk(f"rowid, {_PLACE}", "records", "latest AND url = coalesce(?, url)", url):
            try:
                yield read_line(out, *place)
            except SitemillError:
                # The end of a run may have replaced the part, with the record or without it.
                if moved := ledger.row(f"SELECT {_PLACE} FROM records WHERE rowid = ?", record):
                    yield read_line(out, *moved)


def read_line(out: Path, name: str, offset: int, length: int, crc: int) -> bytes:
    """Read the record at a place that the ledger gives."""
    if crc32(data := read_bytes(out / name, offset, length)) != crc:
        raise SitemillError(f"{out / name} is damaged at offset {offset}: run sitemill verify")
    return isal_zlib.decompress(data, 31) if name.endswith(".gz") else data


def read_bytes(path: Path, offset: int, length: int) -> bytes:
    try:
        with path.open("rb", buffering=0) as file:
            return os.pread(file.fileno(), length, offset)
    except OSError as error:
        raise SitemillError(f"cannot read {path}: {error.strerror}") from None


def records(out: Path, url: str | None = None) -> Iterator[dict[str, Any]]:
    """The same as ``lines``, as dicts. A folder that cannot be read is refused at the call."""
    Ledger(out).close()
    return map(orjson.loads, lines(out, url))


def record_at(out: Path, url: str) -> dict[str, Any] | None:
    """Find a page's latest record by any URL that leads to it: with a fragment, a tracker or a redirect too."""
    with closing(Ledger(out)) as ledger:
        for _ in range(_REDIRECTS):
            key = link.key if (link := routed_address(url)) else url
            sql = f"SELECT {_PLACE} FROM records WHERE latest AND (key = ?1 OR url IN (?2, ?3)) ORDER BY url = ?2 DESC"
            if place := ledger.row(sql, key, url, url if route_of(url) else url.partition("#")[0]):
                return dict(orjson.loads(read_line(out, *place)))
            if not (url := ledger.value("SELECT detail FROM queue WHERE key = ? AND reason = 'redirect'", key)):
                break
    return None


def archived_page(out: Path, record: Mapping[str, Any]) -> Page:
    """Give the page that a record was made from, before any step. A user's step may have removed any key."""
    if not record.get("warc"):
        raise PageError("not-archived")
    capture = Capture(**record["warc"], url=record["url"], fetched_at=record.get("fetched_at"), ip=record.get("ip"))
    page = read_page(out, capture, max_size=0)
    page["origin"] = record.get("origin") or page["origin"]
    return page


def last_answer(ledger: Ledger, url: str, date: str | None) -> Capture | None:
    """Find the folder's last whole response to a URL, or else a source archive's, if possible one from by ``date``."""
    row = ledger.row(_OWN, url) or ledger.row(_IN_SOURCES, url, date)
    return Capture(*row) if row else None


class Responses:
    """Looks up what the folder has archived for a URL: a sibling, a redirect or an image."""

    def __init__(self, out: Path) -> None:
        self._ledger = Ledger(out)

    def capture(self, url: str, before: str | None = None) -> Capture | None:
        """Find the last whole response to exactly this URL, if possible one from no later than the time ``before``."""
        row = self._ledger.row(
            f"SELECT {COLUMNS} FROM captures WHERE record_id = "
            f"(SELECT original FROM captures WHERE url = ? AND original NOT NULL {_NEAREST})",
            url,
            before,
        )
        return Capture(*row) if row else self._source("kind NOT IN ('revisit', 'made')", url, before)

    def html(self, url: str, before: str | None = None) -> Capture | None:
        """Find what a page was extracted from: the HTML that was made from its response, or else the response."""
        response = self.capture(url, before)
        made = self.capture(MADE_PREFIX + url, before) or self._source("kind = 'made'", url, before)
        if made and response:
            with suppress(PageError):
                origin = read_archived(self._ledger.out, made, max_size=0).origin
                made = made if origin and origin.record_id == response.record_id else None
        return replace(made, url=url) if made else response

    def _source(self, kinds: str, url: str, before: str | None) -> Capture | None:
        row = self._ledger.row(f"SELECT {COLUMNS} FROM sources WHERE url = ? AND {kinds} {_NEAREST}", url, before)
        return Capture(*row) if row else None

    def get(self, url: str) -> Archived | None:
        capture = self.capture(url)
        return read_archived(self._ledger.out, capture, max_size=0) if capture else None

    def close(self) -> None:
        self._ledger.close()
