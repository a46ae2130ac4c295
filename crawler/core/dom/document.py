"""A page after the walk: the one tree and the one block list that all steps share."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Set
from functools import cached_property
from operator import attrgetter

from crawler.core.dom import parser, visibility
from crawler.core.dom.collector import collector_paused
from crawler.core.dom.copies import hide_copies
from crawler.core.dom.nodes import Block, Element, Range, SourceElement
from crawler.core.dom.parsed import Parsed
from crawler.core.dom.sourcemap import SourceMap
from crawler.core.dom.walk import walk


class Document:
    """``elements``, ``texts`` and ``blocks`` are in document order. Steps read them and never change them.

    Of the boxes that are ``trimmed``, only the first blocks are read.
    """

    def __init__(self, page: Parsed | str, trimmed: Set[parser.ElementNode] = frozenset()) -> None:
        self.parsed = parsed = Parsed(page) if isinstance(page, str) else page
        with collector_paused():
            found = walk(parsed, trimmed)
            if (wrappers := visibility.hidden_wrappers(found.blocks, found.hiders)) and trimmed:
                # Only the whole page shows whether something holds most of it.
                found = walk(parsed, trimmed := frozenset())
                wrappers = visibility.hidden_wrappers(found.blocks, found.hiders)
            if wrappers or parsed.interpreter.is_late:
                found = walk(parsed, trimmed, wrappers)
            hide_copies(found.blocks, found.hiders)
        self.source, self.title, self.trimmed = parsed.source, parsed.title, trimmed
        self.elements, self.texts, self.blocks, self._hidden = found.elements, found.texts, found.blocks, found.hiders
        #: The elements that are read in another way than their tag says.
        self.readings = found.readings
        self.root = self.elements[0]
        #: What has been worked out from it, for ``per_document``.
        self.results: dict[object, object] = {}

    @cached_property
    def source_map(self) -> SourceMap:
        moved = {element for element, reading in self.readings.items() if reading.role in ("label", "note", "tip")}
        is_moved = (lambda _: True) if self.parsed.interpreter.is_assembled else moved.__contains__
        return SourceMap(self.parsed.markup, self.elements, self.texts, is_moved)

    @cached_property
    def boxes(self) -> list[Element]:
        """The elements in which at least one block ends."""
        return [element for element in self.elements if element.end_block > element.first_block]

    def find(self, *names: str) -> list[Element]:
        """List the elements that have one of these tags."""
        nodes = [node for name in self._tags.intersection(names) for node in parser.with_tag(self.root._node, name)]
        return sorted(self._elements_of(nodes), key=attrgetter("index"))

    def descendants(self, element: Element, *names: str) -> Iterator[Element]:
        """Yield the elements inside ``element`` that have one of these tags, and look no further than is asked."""
        return self._elements_of(element._node.iter_elements(names))

    def select(self, css: str, within: Element | None = None) -> list[Element]:
        """List the elements that match a CSS selector of our own. Users' selectors go through parsel."""
        return list(self._elements_of((within or self.root)._node.select(css)))

    def select_one(self, css: str, within: Element | None = None) -> Element | None:
        node = (within or self.root)._node.select_one(css)
        return None if node is None else self._by_node.get(node)

    def contents(self, element: Element) -> Iterator[Element | str]:
        """Yield the children of ``element`` and the text between them, blank or not, as parsed."""
        for node in element._node:
            if isinstance(node, parser.TextNode):
                yield node.data
            elif isinstance(node, parser.ElementNode) and (child := self._by_node.get(node)):
                yield child

    def children(self, element: Element) -> Iterator[Element]:
        index = element.index + 1
        while index < element.end:
            yield self.elements[index]
            index = self.elements[index].end

    def text_of(self, element: Element) -> str:
        """Give the text that ``element`` has in blocks, with a newline between two blocks."""
        spans: dict[int, tuple[int, int]] = {}
        for text in self.texts[element.first_text : element.end_text]:
            if text.block >= 0:
                spans[text.block] = spans.get(text.block, (text.start, 0))[0], text.end
        return "\n".join(self.blocks[index].text[start:end] for index, (start, end) in spans.items())

    def source_of(self, block: Block) -> Range:
        """Give the source of a whole block, from its first character to its last."""
        return self.source_map.block_range(block)

    def hides(self, element: Element) -> str | None:
        """Give the reason why ``element`` itself hides what it holds, or ``None``."""
        return self._hidden.get(element)

    def role_of(self, element: Element) -> str:
        """Give the role in which ``element`` is read, or an empty string if its tag says all."""
        reading = self.readings.get(element)
        return reading.role if reading else ""

    def tag_of(self, element: Element) -> str:
        """Give the tag that ``element`` is read as, which its role may make another than its own."""
        reading = self.readings.get(element)
        return reading.text if reading and reading.role == "tag" else element.tag

    def notes_of(self, mark: Element) -> list[Element]:
        """List the notes that one of a block's ``calls`` leads to."""
        return list(self._elements_of(self.readings[mark].notes))

    def source_elements(self) -> list[SourceElement]:
        ranges = self.source_map.element_ranges
        return [SourceElement(e.tag, e.attrs, *ranges(e), e.parent.index if e.parent else None) for e in self.elements]

    def positions_in(self, whole: Document) -> list[int]:
        """Give the index that each block has in a document of the same parse with nothing trimmed."""
        held = defaultdict[parser.ElementNode, list[int]](list)
        for block in reversed(whole.blocks):
            held[block.element._node].append(block.index)
        positions, position = [], 0
        for block in self.blocks:
            positions.append(position := (held[block.element._node] or [position]).pop())
        return positions

    def _elements_of(self, nodes: Iterable[parser.ElementNode]) -> Iterator[Element]:
        """What a ``<template>`` holds, and the rest of a trimmed box, has nodes but no elements."""
        return filter(None, map(self._by_node.get, nodes))

    @cached_property
    def _tags(self) -> set[str]:
        """The parser's index lacks custom tags, so it would search the whole tree for each."""
        return {element.tag for element in self.elements}

    @cached_property
    def _by_node(self) -> dict[parser.ElementNode, Element]:
        return dict(zip(map(attrgetter("_node"), self.elements), self.elements, strict=True))
