"""Notes where one page shows a field, and reads the same spot of the other pages of its layout."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from crawler.core.dom.caching import per_document
from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Block, Element, Text
from crawler.core.layout.template.places import places_of

# A field stands in a line of its own, or with a few others.
_MAX_LINE = 200
_MAX_LABEL = 40

#: Where in a text a value starts and ends, if it is there.
Finder = Callable[[str], tuple[int, int] | None]


@dataclass(frozen=True, slots=True)
class Spot:
    #: The named place of the block, and the inline elements from there down to the text.
    place: int
    inline: str
    #: The text before it, where the page has other texts in that place, as in a table of facts.
    label: str | None
    #: What stands before the value in its text.
    prefix: str


@dataclass(frozen=True, slots=True)
class Shown:
    """A text that starts with a field's value."""

    text: str
    block: Block
    start: int


def spot_of(document: Document, find: Finder, blocks: Sequence[Block]) -> Spot | None:
    """Note where a value is first shown in some blocks."""
    for block in _lines(blocks):
        for piece in block.texts:
            if (found := find(text := block.text[piece.start : piece.end])) and found[0] <= _MAX_LABEL:
                place, inline = _place(document, block), _inline(block, piece)
                is_alone = sum(1 for _ in _pieces(document, place, inline)) == 1
                return Spot(place, inline, None if is_alone else _label(document, block, piece), text[: found[0]])
    return None


def read_spots(document: Document, spots: Iterable[Spot | None]) -> Iterator[Shown]:
    """Yield what the page has in the spots of its siblings, in the commonest first."""
    for spot, _ in Counter(filter(None, spots)).most_common():
        found = [
            Shown(rest := text.removeprefix(spot.prefix), block, piece.end - len(rest))
            for block, piece in _pieces(document, spot.place, spot.inline)
            if (text := block.text[piece.start : piece.end]).startswith(spot.prefix)
            and spot.label in (None, _label(document, block, piece))
        ]
        if len(found) == 1:
            yield found[0]


def literal(value: str) -> Finder:
    """Find a value that is no part of a longer word."""

    def find(text: str) -> tuple[int, int] | None:
        start = text.find(value)
        end = start + len(value)
        is_whole = not text[max(start - 1, 0) : start].isalnum() and not text[end : end + 1].isalnum()
        return (start, end) if start >= 0 and (is_whole or not value.isascii()) else None

    return find


def place_of(document: Document, box: Element) -> int | None:
    return _places(document).get(box.index)


def _pieces(document: Document, place: int, inline: str) -> Iterator[tuple[Block, Text]]:
    for block in _lines(document.blocks):
        if _place(document, block) == place:
            yield from ((block, piece) for piece in block.texts if _inline(block, piece) == inline)


def _lines(blocks: Sequence[Block]) -> Iterator[Block]:
    return (block for block in blocks if len(block.text) <= _MAX_LINE and not block.hidden)


def _place(document: Document, block: Block) -> int:
    return _places(document).get(block.element.index, 0)


@per_document
def _places(document: Document) -> dict[int, int]:
    return dict(zip((box.index for box in document.boxes), places_of(document).named, strict=True))


def _inline(block: Block, piece: Text) -> str:
    names, element = [], piece.parent
    while element is not block.element and element.parent:
        names.append(f"{element.tag}.{''.join(element.classes.split()[:1]).rstrip('0123456789')}")
        element = element.parent
    return " ".join(names)


def _label(document: Document, block: Block, piece: Text) -> str:
    """Only a few words with no number are the same on other pages."""
    before = block.text[: piece.start] or (document.blocks[block.index - 1].text if block.index else "")
    return before if len(before) <= _MAX_LABEL and not any(map(str.isdigit, before)) else ""
