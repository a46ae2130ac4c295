"""Reads the pages that rules are tried on."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from crawler.core.errors import PageError
from crawler.core.page import Page
from crawler.store.replay import Record, Replay


def readable(replay: Replay, records: Iterable[Record], *, judged: bool = True) -> Iterator[Page]:
    """Yield each page that the archive has whole, with the content step's verdict or only parsed."""
    for record in records:
        with suppress(PageError):
            page = replay.page(record)
            _ = replay.judge(page, record) if judged else page.document
            yield page
