"""Finds the lines that stand at the same distance from the start or the end of many pages.

The content step sees only a few siblings, which may have another layout. Then it can take a footer for content.
"""

from collections import Counter
from collections.abc import Collection, Iterable

from crawler.core.dom.document import Document

# Chrome is within this many blocks of a page's start or end.
_REACH = 200
# A line is chrome if this many pages have it there, and this share of them.
_MIN_PAGES = 3
_SHARE = 0.02
# More characters than this at one end are a text that the site has in several versions.
_MAX_LENGTH = 1000


class Margins:
    def __init__(self, documents: Iterable[Document]) -> None:
        counts, pages = Counter[int](), 0
        for document in documents:
            last = len(document.blocks) - 1
            near = (index for index in range(last + 1) if min(index, last - index) < _REACH)
            counts.update(key for index in near for key in _keys(document, index))
            pages += 1
        self._keys = {key for key, count in counts.items() if count >= max(_MIN_PAGES, _SHARE * pages)}

    def among(self, document: Document, kept: Collection[int]) -> set[int]:
        """Give the blocks that open or close a page's content, and are chrome."""
        found, ordered = set[int](), sorted(kept)
        for indexes in (ordered, ordered[::-1]):
            length = 0
            for index in indexes:
                block = document.blocks[index]
                length += len(block.text)
                if block.kind == "heading" or length > _MAX_LENGTH or self._keys.isdisjoint(_keys(document, index)):
                    break
                found.add(index)
        return found


def _keys(document: Document, index: int) -> tuple[int, int]:
    text = document.blocks[index].text
    return hash((text, index)), hash((text, index - len(document.blocks)))
