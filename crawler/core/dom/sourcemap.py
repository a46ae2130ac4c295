"""Maps elements, and any range of a block's text, back to the source."""

import re
from bisect import bisect_right
from collections.abc import Callable
from operator import attrgetter, itemgetter

from crawler.core.dom import parser, tags
from crawler.core.dom.edges import block_edges
from crawler.core.dom.markup import Markup
from crawler.core.dom.nodes import Block, Element, Range, Text
from crawler.core.dom.runs import RunFinder, TextRun
from crawler.core.dom.spacing import INVISIBLE, LABEL_END

_WORD = rf"[^\s&\0{INVISIBLE}]+"
# A character reference, or words that reach the block's text exactly as they are written.
_CHUNK = re.compile(rf"(&(?:#[0-9]+;?|#[xX][0-9a-fA-F]+;?|[a-zA-Z][a-zA-Z0-9]*;?)?)|{_WORD}(?: {_WORD})*")
_SPACE_AND_COMMENTS = re.compile(r"(?:[ \t\n\f]+|<!--.*?-->)*", re.S)
# The parser goes on putting content into these after their end tag.
_LEAKY = frozenset({"html", "head", "body", "form"})

#: Where a chunk starts in its block, where it starts and ends in the markup, and whether it is written as it reads.
_Chunk = tuple[int, int, int, bool]
_Extent = tuple[int, int, int, int]
_first, _end = itemgetter(0), attrgetter("end")


class SourceMap:
    """Works ranges out when they are asked for, since most of a page's text is never written."""

    def __init__(
        self, markup: Markup, elements: list[Element], texts: list[Text], is_moved: Callable[[Element], bool]
    ) -> None:
        self._is_moved = is_moved
        self._markup = markup
        self._elements = elements
        self._texts = texts
        self._finder = RunFinder(markup.text, elements, texts)
        self._chunks: dict[Text, list[_Chunk]] = {}
        self._extents: dict[int, _Extent | None] = {}

    def block_range(self, block: Block) -> Range:
        # A block ends where the next element starts, unless that element has been brought from elsewhere.
        index = block.texts[-1].anchor + 1
        following = self._elements[index if index < len(self._elements) else -1]
        edges = None if self._is_moved(following) else block_edges(self._markup, self._finder, block)
        return edges or self.text_range(block)

    def text_range(self, block: Block, start: int = 0, end: int | None = None) -> Range:
        """Give the source of ``block.text[start:end]``, from its first character to its last that is not a space."""
        text = block.text
        end = len(text) if end is None else end
        while start < end and text[start].isspace():
            start += 1
        while start < end and text[end - 1].isspace():
            end -= 1
        if start >= end:
            place = self._character(block, min(start, len(text) - 1))[start >= len(text)]
            return self._markup.source_range(place, place)
        first, last = self._character(block, start), self._character(block, end - 1)
        return self._markup.source_range(min(first[0], last[0]), max(first[1], last[1]))

    def element_ranges(self, element: Element) -> tuple[Range, Range]:
        """Give the source of ``element`` with its tags, and without. An implied tag takes no room."""
        extent = self._extent(element)
        if extent is None:
            place = self._place_of_empty(element)
            extent = place, place, place, place
        start, opened, closing, end = extent
        return self._markup.source_range(start, end), self._markup.source_range(opened, closing)

    def tag_starts(self) -> list[int | None]:
        """Give where each element's start tag is in the source, or ``None`` if the parser made the element up."""
        starts = parser.tag_starts(self._markup.text, [element._node for element in self._elements])
        return [start if start is None else self._markup.source_range(start, start)[0] for start in starts]

    def _character(self, block: Block, offset: int) -> Range:
        members = block.texts
        text = members[bisect_right(members, offset, 0, len(members) - 1, key=_end)]
        if text.role and (extent := self._extent(text.parent)):
            start, opened, closing, end = extent
            if text.parent.tag != "q":
                return start, end
            # Each mark of a quotation stands for one tag. With no end tag, the last one shares the last character.
            return (start, opened) if text is self._texts[text.parent.first_text] else (min(closing, end - 1), end)
        chunks = self._chunks.get(text) or self._chunks.setdefault(text, self._split(text, block))
        at, start, end, literal = chunks[bisect_right(chunks, offset, 1, key=_first) - 1]
        if literal and 0 <= offset - at < end - start:
            return start + offset - at, start + offset - at + 1
        return start, end

    def _split(self, text: Text, block: Block) -> list[_Chunk]:
        markup, runs = self._markup.text, self._finder.runs_of(text)
        if text.data.lstrip()[0] in LABEL_END and block.text[text.start] not in LABEL_END:
            start, end, escaped = runs[0].start, runs[0].end, runs[0].escaped
            runs = [TextRun(end - len(markup[start:end].lstrip().lstrip(LABEL_END)), end, escaped), *runs[1:]]
        raw = markup[runs[0].start : runs[0].end]
        if raw.strip() == block.text[text.start : text.end] and "&" not in raw:
            start = runs[0].end - len(raw.lstrip())
            return [(text.start, start, start + text.end - text.start, True)]
        chunks, cursor = list[_Chunk](), text.start
        for run in runs:
            for match in _CHUNK.finditer(markup, run.start, run.end):
                (start, end), written = match.span(), match[0]
                if not (match.lastindex and run.escaped):
                    if (at := block.text.find(written, cursor, text.end)) >= 0:
                        chunks.append((at, start, end, True))
                        cursor = at + len(written)
                    continue
                read = parser.unescape(written)
                # A reference without its semicolon ends where its name does: "&copy2020" is "©" and "2020".
                tail = len(read) - 1 if read != written and written.endswith(read[1:]) else 0
                for part, *span in (
                    (read[: len(read) - tail], start, end - tail),
                    (read[len(read) - tail :], end - tail, end),
                ):
                    if part.strip() and (at := block.text.find(part, cursor, text.end)) >= 0:
                        chunks.append((at, span[0], span[1], part == markup[span[0] : span[1]]))
                        cursor = at + len(part)
        return chunks or [(text.start, runs[0].start, runs[-1].end, False)]

    def _extent(self, element: Element) -> _Extent | None:
        if element.index not in self._extents:
            placed = self._finder.tags_of(element.index)
            if placed and placed.closing and placed.end and element.tag not in _LEAKY:
                return placed.start, placed.opened, placed.closing, placed.end
            # From the last descendant backwards, so that no depth of nesting recurses.
            for index in range(element.end - 1, element.index - 1, -1):
                if index not in self._extents:
                    self._extents[index] = self._measure(self._elements[index])
        return self._extents[element.index]

    def _measure(self, element: Element) -> _Extent | None:
        """Work out an element's extent from its tags and, where they are implied, from what it holds."""
        placed, markup = self._finder.tags_of(element.index), self._markup.text
        if placed and placed.closing and placed.end and element.tag not in _LEAKY:
            return placed.start, placed.opened, placed.closing, placed.end
        held = self._held(element)
        if placed is None:
            if not held:
                return None
            start = opened = min(held)[0]
        else:
            start, opened = placed.start, placed.opened
            if element.tag in tags.OPAQUE and not element.is_foreign:
                return start, opened, len(markup), len(markup)
        closing = max([opened, *(end for _, end in held)])
        if placed and placed.closing and placed.end:
            return start, opened, max(closing, placed.closing), max(closing, placed.end)
        if len(element._node) and type(element._node[-1]) is not parser.ElementNode:
            trail = _SPACE_AND_COMMENTS.match(markup, closing)
            closing = trail.end() if trail else closing
        return start, opened, closing, closing

    def _held(self, element: Element) -> list[Range]:
        """List the ranges of an element's own text and of its children, which have been measured."""
        held, texts = list[Range](), list[Text]()
        index, position = element.index + 1, element.first_text
        while index < element.end:
            child = self._elements[index]
            texts += self._texts[position : child.first_text]
            if extent := self._extents[index]:
                held.append((extent[0], extent[3]))
            index, position = child.end, child.end_text
        texts += self._texts[position : element.end_text]
        return held + [(run.start, run.end) for text in texts for run in self._finder.runs_of(text)]

    def _place_of_empty(self, element: Element) -> int:
        """Place an element that has neither tags nor content after what comes before it in its parent."""
        while (parent := element.parent) is not None:
            if around := self._extent(parent):
                place = around[1]
                previous = self._elements[element.index - 1]
                while previous is not parent and previous.parent is not None and previous.parent is not parent:
                    previous = previous.parent
                if previous is not parent and (before := self._extent(previous)):
                    place = before[3]
                if element.first_text > parent.first_text:
                    place = max(place, self._finder.runs_of(self._texts[element.first_text - 1])[-1].end)
                return min(max(place, around[1]), around[2])
            element = parent
        return 0
