"""Some of a document's blocks, joined into one text that still maps back to the source."""

from bisect import bisect_right
from collections.abc import Iterable

from msgspec import Struct

from crawler.core.dom import tags
from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Block, Element, Range

# Consecutive blocks of these kinds go on consecutive lines; all others have an empty line between them.
_TIGHT_KINDS = frozenset({"item", "cell"})


class Span(Struct):
    """An inline element and the range of a passage's text that it holds."""

    start: int
    end: int
    element: Element


class Passage:
    """``text[starts[i]:]`` begins with ``blocks[i].text``. Between blocks there is only white space."""

    def __init__(self, document: Document, indices: Iterable[int]) -> None:
        self.document = document
        self.blocks = [document.blocks[index] for index in indices]
        self.starts: list[int] = []
        parts, length, kind = list[str](), 0, ""
        for block in self.blocks:
            gap = "" if not parts else "\n" if block.kind == kind and kind in _TIGHT_KINDS else "\n\n"
            parts += gap, block.indent, block.text
            self.starts.append(length + len(gap) + len(block.indent))
            length, kind = self.starts[-1] + len(block.text), block.kind
        self.text = "".join(parts)
        #: What has been worked out from it, for ``per_document``.
        self.results: dict[object, object] = {}

    def placed_blocks(self) -> Iterable[tuple[int, Block]]:
        """Pair each block with its start in ``text``."""
        return zip(self.starts, self.blocks, strict=True)

    def source(self, start: int, end: int) -> Range:
        """Give the source of ``text[start:end]``, from its first character to its last that is not a space."""
        if not 0 <= start <= end <= len(self.text) or not self.blocks:
            raise IndexError(f"{start}:{end} is not a range of a text of {len(self.text)} characters")
        while start < end and self.text[start].isspace():
            start += 1
        while start < end and self.text[end - 1].isspace():
            end -= 1
        first, last = (max(bisect_right(self.starts, offset) - 1, 0) for offset in (start, max(start, end - 1)))
        text_range = self.document.source_map.text_range
        if first == last:
            offset = self.starts[first]
            return text_range(self.blocks[first], max(start - offset, 0), max(end - offset, 0))
        head = text_range(self.blocks[first], start - self.starts[first])
        tail = text_range(self.blocks[last], 0, end - self.starts[last])
        return min(head[0], tail[0]), max(head[1], tail[1])

    def spans(self) -> list[Span]:
        """List the inline elements that hold some of the text, outermost first. One may cover several blocks."""
        spans: dict[Element, Span] = {}
        # The nearest inline element around each box, which hardly any box has.
        wrappers: dict[Element | None, Element | None] = {None: None}
        for offset, block in self.placed_blocks():
            for text in block.texts:
                element = _inline_from(text.parent, wrappers)
                if element is None:
                    continue
                if element in spans:
                    spans[element].end = offset + text.end
                while element is not None and element not in spans:
                    spans[element] = Span(offset + text.start, offset + text.end, element)
                    element = _inline_from(element.parent, wrappers)
        ordered = sorted(spans.values(), key=lambda span: span.element.index)
        for span in reversed(ordered):
            if outer := _inline_from(span.element.parent, wrappers):
                spans[outer].end = max(spans[outer].end, span.end)
        return ordered


def _inline_from(element: Element | None, wrappers: dict[Element | None, Element | None]) -> Element | None:
    """Give the element if it is inline, or else the nearest inline one around it."""
    if element is None or element.tag not in tags.BLOCK:
        return element
    if element.parent in wrappers:
        return wrappers[element.parent]
    boxes = []
    while element is not None and element not in wrappers and element.tag in tags.BLOCK:
        boxes.append(element)
        element = element.parent
    found = wrappers.get(element, element)
    for box in boxes:
        wrappers[box] = found
    return found
