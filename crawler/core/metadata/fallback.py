"""Asks htmldate and trafilatura about a page whose markup and byline are silent. They parse it again, which is slow."""

import re
from functools import cached_property
from typing import Any

from crawler.core.values.authors import shown_names

# Their parser is quadratic on some markup, and what they look for is seldom further into a page.
_MAX_SOURCE = 300_000


class FallbackExtractor:
    def __init__(self, source: str) -> None:
        self._source = source[:_MAX_SOURCE]

    def published(self) -> str | None:
        """Give htmldate's answer, unless it may have come from a date that can be read in two ways."""
        from htmldate import find_date

        found = None if self._tree is None else find_date(self._tree, original_date=True, extensive_search=False)
        if found is None:
            return None
        year, month, day = map(int, found.split("-"))
        either_way = rf"(?:{month}[/-]0?{day}|{day}[/-]0?{month})[/-](?:{year}|{year % 100:02})(?!\d)"
        return None if month != day <= 12 and re.search(either_way, self._source) else found

    def authors(self) -> list[str]:
        from trafilatura.metadata import extract_author

        found = None if self._tree is None else extract_author(self._tree)
        return shown_names(found or "")

    @cached_property
    def _tree(self) -> Any:
        from htmldate.utils import load_html

        return load_html(self._source.encode("utf-8", "replace").decode())
