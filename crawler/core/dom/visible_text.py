"""All that a reader sees of a page as one text, in which records, values and entities are ranges."""

import weakref
from bisect import bisect_right
from collections.abc import Iterable, Set
from functools import cached_property
from itertools import accumulate, compress

from crawler.core.dom.caching import per_document
from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Element, Range, Text


class VisibleText:
    """The visible blocks, each on a new line, with the way back from any offset to the tree and the source."""

    def __init__(self, document: Document) -> None:
        self._document = weakref.ref(document)
        self.blocks = [block for block in document.blocks if not block.hidden]
        self.text = "\n".join([block.text for block in self.blocks])
        #: Where each of ``blocks`` starts, and then one past the end.
        self.starts = [0, *accumulate([len(block.text) + 1 for block in self.blocks])]
        offsets = {block.index: start for block, start in zip(self.blocks, self.starts, strict=False)}
        self._nodes = [node for node in document.texts if node.block in offsets]
        self._node_starts = [*[offsets[node.block] + node.start for node in self._nodes], len(self.text)]
        self._node_ends = [0, *[offsets[node.block] + node.end for node in self._nodes]]
        self._before = [0, *accumulate([node.block in offsets for node in document.texts])]
        self._elements = document.elements
        self._sources: dict[int, Range] = {}

    @property
    def document(self) -> Document:
        document = self._document()
        assert document is not None, "a visible text lives no longer than its document"
        return document

    def span(self, element: Element) -> Range:
        """Give the range of the text in ``element``. If it has none, the end is not after the start."""
        return self._node_starts[self._before[element.first_text]], self._node_ends[self._before[element.end_text]]

    def pieces(self, element: Element) -> int:
        """Count the visible text nodes in ``element``."""
        return self._before[element.end_text] - self._before[element.first_text]

    def pieces_between(self, start: int, end: int) -> int:
        return bisect_right(self._node_starts, end - 1) - bisect_right(self._node_ends, start) + 1

    def children(self, element: Element) -> list[Element]:
        """List the children that show some text."""
        elements, before, found, index = self._elements, self._before, [], element.index + 1
        while index < element.end:
            child = elements[index]
            if before[child.end_text] > before[child.first_text]:
                found.append(child)
            index = child.end
        return found

    def node_at(self, offset: int) -> tuple[Text, int, int]:
        """Give the text node at or before ``offset``, and its range."""
        number = bisect_right(self._node_starts, offset, hi=len(self._nodes)) - 1
        return self._nodes[number], self._node_starts[number], self._node_ends[number + 1]

    def borders(self, start: int, end: int) -> list[int]:
        """List where the text nodes start that start inside a range."""
        first = bisect_right(self._node_starts, start)
        return self._node_starts[first : bisect_right(self._node_starts, end - 1, first)]

    def block_at(self, offset: int) -> int:
        """Give the position in ``blocks`` of the block at ``offset``."""
        return bisect_right(self.starts, offset) - 1

    def source(self, start: int, end: int) -> list[int]:
        """Give the range of the HTML that ``text[start:end]`` came from."""
        first = self.block_at(start)
        if end < self.starts[first + 1]:
            return list(self._source_in(first, start, end))
        last = self.block_at(end - 1)
        head = self._source_in(first, start, self.starts[first + 1] - 1)
        tail = self._source_in(last, self.starts[last], end)
        return [min(head[0], tail[0]), max(head[1], tail[1])]

    def _source_in(self, number: int, start: int, end: int) -> Range:
        """Most values are whole blocks, which are quick to place, and are asked for again as the edges of records."""
        block, offset = self.blocks[number], self.starts[number]
        if end - start < len(block.text):
            return self.document.source_map.text_range(block, start - offset, end - offset)
        if number not in self._sources:
            self._sources[number] = self.document.source_of(block)
        return self._sources[number]

    def lengths(self, indices: Iterable[int]) -> "CharacterCounts":
        """Tally the characters of some of the document's blocks."""
        chosen = set(indices)
        return CharacterCounts(self, [len(block.text) + 1 if block.index in chosen else 0 for block in self.blocks])

    @cached_property
    def classes(self) -> list[str]:
        """The class attribute of each element."""
        return [element.classes for element in self._elements]

    def with_class(self, tokens: Set[str]) -> list[Element]:
        """List the elements that have one of some class tokens."""
        wanted = {written for written in set(self.classes) if written and not tokens.isdisjoint(written.split())}
        return list(compress(self._elements, map(wanted.__contains__, self.classes))) if wanted else []

    @cached_property
    def links(self) -> "CharacterCounts":
        return CharacterCounts(self, [block.link_length for block in self.blocks])


@per_document
def visible_text(document: Document) -> VisibleText:
    return VisibleText(document)


class CharacterCounts:
    """Counts some of each block's characters, so that their share of any range of blocks takes constant time."""

    def __init__(self, visible: VisibleText, counts: list[int]) -> None:
        self._starts = visible.starts
        self._sums = [0, *accumulate(counts)]

    def share(self, start: int, end: int) -> float:
        first, stop = bisect_right(self._starts, start) - 1, bisect_right(self._starts, end - 1)
        letters = self._starts[stop] - self._starts[first] - (stop - first)
        return min(1.0, (self._sums[stop] - self._sums[first]) / letters)
