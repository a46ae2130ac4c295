"""Asks htmldate and trafilatura about a page whose markup and byline are silent. They parse it again, which is slow."""

import re
from functools import cached_property
from itertools import chain
from typing import Any

from crawler.core.content.marks.times import MODIFIED
from crawler.core.declared.fields import DeclaredMetadata
from crawler.core.dom.document import Document
from crawler.core.metadata.byline import Byline
from crawler.core.values.authors import shown_names
from crawler.core.values.dates import parse_date

# Their parser is quadratic on some markup, and what they look for is seldom further into a page.
_MAX_SOURCE = 300_000
# The name of a tag or of a script's property stands within so many characters before its value.
_LABEL = 40


class FallbackExtractor:
    def __init__(self, document: Document) -> None:
        self._document, self._source = document, document.source[:_MAX_SOURCE]

    def published(self) -> str | None:
        """Give htmldate's answer, unless it is the day of something else, or can be read in two ways."""
        from htmldate import find_date

        found = None if self._tree is None else find_date(self._tree, original_date=True, extensive_search=False)
        if found is None or self._is_other_day(found):
            return None
        year, month, day = map(int, found.split("-"))
        either_way = rf"(?:{month}[/-]0?{day}|{day}[/-]0?{month})[/-](?:{year}|{year % 100:02})(?!\d)"
        return None if month != day <= 12 and re.search(either_way, self._source) else found

    def authors(self) -> list[str]:
        from trafilatura.metadata import extract_author

        found = None if self._tree is None else extract_author(self._tree)
        return shown_names(found or "")

    def _is_other_day(self, day: str) -> bool:
        """With no date of publication to find, htmldate gives any other, such as that of the last change."""
        changes = map(parse_date, chain(*DeclaredMetadata(self._document).values("modified")))
        if any(change and change.startswith(day) for change in changes):
            return True
        starts = (found.start() for found in re.finditer(day, self._source))
        labels = [self._source[max(0, start - _LABEL) : start].lower().rpartition("<")[2] for start in starts]
        if labels and all(map(MODIFIED.search, labels)):
            return True
        return Byline(self._document, (), None, lambda: None).disowns(day)

    @cached_property
    def _tree(self) -> Any:
        from htmldate.utils import load_html

        return load_html(self._source.encode("utf-8", "replace").decode())
