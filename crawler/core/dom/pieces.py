"""Knows the large boxes of one page again on another, with no walk."""

from collections.abc import Iterable, Iterator, Set
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

from crawler.core.dom import parser, tags, tree
from crawler.core.dom.caching import per_document
from crawler.core.dom.document import Document
from crawler.core.dom.naming import ROOTS, name_of
from crawler.core.dom.nodes import Element
from crawler.core.dom.parsed import Parsed
from crawler.core.dom.walk import TRIMMED_TO

# With fewer blocks to pass by, a box is walked about as quickly as it is recognised.
_BLOCKS = 2 * TRIMMED_TO
# Each level around a menu costs a pass over its text.
_MAX_DEPTH = 30


class Piece(NamedTuple):
    """A box, as it is known again on another page."""

    #: The names of the elements from the root down to it.
    way: tuple[int, ...]
    #: A hash of its text, and of how many links it has.
    digest: int


def pieces_in(document: Document, needed: Iterable[Element]) -> Iterator[tuple[Piece, range]]:
    """Yield the large boxes that are none of the ``needed`` elements and hold none, each with its blocks."""
    # The walk may have changed the order of this tree, and another page is searched before its walk.
    if document.parsed.interpreter.is_assembled:
        return
    around = set[Element]()
    element: Element | None
    for element in needed:
        while element is not None and element not in around:
            around.add(element)
            element = element.parent
    ways: dict[Element | None, tuple[int, ...]] = {document.root: ()}
    for box in document.boxes[1:]:
        blocks, above = range(box.first_block, box.end_block), ways.get(box.parent)
        if len(blocks) >= _BLOCKS and above is not None and len(above) < _MAX_DEPTH:
            ways[box] = way = (*above, _name(box._node))
            if box not in around and box.tag in tags.BLOCK and box not in document.readings:
                yield Piece(way, _digest(box._node)), blocks


@per_document
def find_pieces(parsed: Parsed, pieces: frozenset[Piece]) -> dict[parser.ElementNode, Piece]:
    """Find the outermost of these pieces on a page. Only the elements on the way to one are looked at."""
    found, (ends, ways) = {}, _ways(pieces)
    stack: list[tuple[parser.ElementNode, tuple[int, ...]]] = [(parsed.root, ())] if pieces else []
    while stack:
        parent, above = stack.pop()
        for node in tree.children(parent):
            way = (*above, _name(node))
            if way in ends and (piece := Piece(way, _digest(node))) in pieces:
                found[node] = piece
            elif way in ways:
                stack.append((node, way))
    return found


@lru_cache(maxsize=64)
def _ways(pieces: frozenset[Piece]) -> tuple[Set[tuple[int, ...]], Set[tuple[int, ...]]]:
    ends = {piece.way for piece in pieces}
    return ends, {way[:length] for way in ends for length in range(len(way))}


def _name(node: parser.ElementNode) -> int:
    return name_of(tag := node.tag, "" if tag in ROOTS else tree.attr(node, "class"))


def _digest(node: parser.ElementNode) -> int:
    """A pager has the same words on the first page as on the next, but one link less."""
    return crc32(node.text.encode(errors="replace"), len(node.select("[href]")))
