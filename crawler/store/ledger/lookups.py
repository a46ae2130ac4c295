"""What is asked of a ledger by those who only read its folder."""

from collections.abc import Iterator
from typing import Any

from crawler.store.ledger.database import Ledger
from crawler.store.ledger.queue import PAGE_KINDS

#: A record's file, offset, length and checksum.
Line = tuple[str, int, int, int]

_RESPONSES = ("captures", "sources")


def recorded_urls(ledger: Ledger) -> Iterator[str]:
    """Yield the URL of each record that the folder has ever written, in that order."""
    return (url for (url,) in ledger.walk("url", "records"))


def latest_lines(ledger: Ledger) -> dict[str, Line]:
    return {row[0]: row[1:] for row in ledger.walk("url, file, offset, length, crc", "records", "latest")}


def last_responses(ledger: Ledger) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield each page's URL, and the place of the HTML that it was last extracted from, if the ledger has that."""
    for url, response in ledger.walk("url, response", "pages", "gone IS NULL"):
        places = (ledger.row(f"SELECT file, offset, length FROM {t} WHERE record_id = ?", response) for t in _RESPONSES)
        if place := next(filter(None, places), None):
            yield url, dict(zip(("file", "offset", "length", "record_id"), (*place, response), strict=True))


def url_range(ledger: Ledger) -> tuple[str, str]:
    """Give the least and the greatest URL of the current records. They are empty if there is none."""
    first, last = ledger.row("SELECT min(url), max(url) FROM records WHERE latest")
    return first or "", last or ""


def archived_urls(ledger: Ledger) -> Iterator[str]:
    """Yield the URL of each response in the folder's own archives, and then in those that it was read from."""
    return (url for table in _RESPONSES for (url,) in ledger.walk("url", table))


def archived_offsets(ledger: Ledger) -> Iterator[tuple[str, int]]:
    """Yield the file and the offset of the same responses."""
    return (row for table in _RESPONSES for row in ledger.walk("file, offset", table))


def archive_lengths(ledger: Ledger) -> dict[str, int]:
    """Give the committed length of each of the folder's own archives."""
    return dict(ledger.run("SELECT name, length FROM files WHERE name GLOB 'archive-*' AND length"))


def replayable_captures(ledger: Ledger, lengths: dict[str, int]) -> Iterator[Any]:
    """Yield the arguments of ``index_line`` for what lies within those lengths."""
    columns = "surt, fetched_at, url, mime, status, digest, length, offset, file"
    # Revisits of format 1 have the head of a 304, which a replay would send to the browser in place of the page.
    return (row for row in ledger.walk(columns, "captures", "status IS NOT 304") if row[-2] < lengths.get(row[-1], 0))


def largest_hosts(ledger: Ledger, count: int) -> list[str]:
    sql = "SELECT host FROM pages WHERE gone IS NULL AND host != '' GROUP BY host ORDER BY count(*) DESC, host LIMIT ?"
    return [host for (host,) in ledger.run(sql, count)]


def unrecorded_pages(ledger: Ledger) -> Iterator[tuple[str, str]]:
    """Yield each URL that the last round has taken for a page and got no record from, with the reason."""
    return ledger.walk("url, reason", "queue", f"kind IN {PAGE_KINDS} AND state != 'done' AND reason NOT NULL")
