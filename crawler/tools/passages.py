"""Brings records together with their archived pages, for the tools that need both."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from crawler.core.dom.collector import collector_paused
from crawler.core.dom.encoding import html_of
from crawler.core.errors import PageError
from crawler.core.page import Page
from crawler.core.render.recorded import RecordedPassage
from crawler.store.records.reader import archived_page


class Passages:
    """A page whose archive is gone still has its record. Such pages are counted, so that the user hears of them."""

    def __init__(self, out: Path) -> None:
        self._out, self._unread, self._cause = out, 0, ""

    def read(self, record: Mapping[str, Any]) -> tuple[RecordedPassage, bytes | None]:
        """Give a record's text with its structure, and the payload."""
        with collector_paused():
            try:
                page = archived_page(self._out, record)
                payload = page.body
                assert isinstance(payload, bytes)
                if encoding := record.get("encoding"):
                    # Source ranges index the page as it was decoded then.
                    facts = {"content_type": page["content_type"], "encoding": encoding}
                    page = Page(html_of(payload, encoding), page.url, **facts)
                page.max_elements = 1 << 62
                return RecordedPassage(record, page.document), payload
            except PageError as error:
                self._unread, self._cause = self._unread + 1, self._cause or str(error)
                return RecordedPassage(record, None), None

    def notices(self, loss: str) -> Iterator[str]:
        if self._unread:
            yield f"{self._unread:,} of the pages could not be read from the archive ({self._cause}), so {loss}"
