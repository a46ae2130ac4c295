"""Names the places of a page in a way that holds on the other pages of its layout, and tells layouts apart by them."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from crawler.core.dom.caching import per_document
from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Element

# The ledger keeps a skeleton for each page of a pool. Few pages have more parts than this.
_MAX_PARTS = 256
# A box with this many paragraphs as its children is the author's, and so is all that lies in it.
_FLOW = 2
_PROSE = 80
# A table that lays out a page has so many columns at most. Further ones are one place.
_COLUMNS = 3

_NUMBER = re.compile(r"\d+")
# Their classes and ids describe the page, and not a place in it.
_ROOTS = frozenset({"html", "body"})
# The ids of other tags are an author's anchors.
_NAMED_BY_ID = frozenset({"div", "table", "td", "ul"})
_STRUCTURAL = frozenset({"article", "aside", "body", "div", "footer", "header", "main", "nav"})
_ASIDES = frozenset({"aside", "footer", "nav"})
_FLOW_TAGS = frozenset({"blockquote", "dl", "h2", "h3", "h4", "p", "pre"})

#: The hashes of the named containers of a page, each with the one around it. Ledgers store it for one round.
Skeleton = bytes


@dataclass(frozen=True, slots=True)
class Places:
    #: For each box of the document, a hash of the way to it from the root: with classes and ids, and by tags alone.
    named: list[int]
    bare: list[int]
    skeleton: Skeleton


@dataclass(frozen=True, slots=True)
class PlaceTable:
    """A page's visible blocks and its boxes, as the content model describes them to a template."""

    #: For each block: the hash of its text.
    texts: NDArray[np.uint32]
    #: For each block: its size, its share of links, the belief that it is content with no sibling to go by, and
    #: whether it is in a card, is a price, and is declared in the page's metadata.
    values: NDArray[np.float32]
    #: For each box: its named, its bare and its exact place, and its first and its end block.
    names: NDArray[np.uint32]
    ranges: NDArray[np.int32]
    #: What kind of page it is.
    facts: NDArray[np.float32]


@per_document
def places_of(document: Document) -> Places:
    flow = Counter(
        block.element.parent
        for block in document.blocks
        if len(block.text) - block.link_length > _PROSE or (block.tag in _FLOW_TAGS and not block.element.classes)
    )
    flowing = {box for box, count in flow.items() if count >= _FLOW}
    named, bare, parts, cells = list[int](), list[int](), {0}, Counter[Element | None]()
    # By box: its two hashes, the nearest name at or above it, and whether the skeleton ends there.
    known: dict[Element | None, tuple[int, int, int, bool]] = {None: (0, 0, 0, False)}
    for box in document.boxes:
        tag, parent = box.tag, box.parent
        above, bare_above, outer, closed = known[parent]
        label = "" if tag in _ROOTS else box.classes or (box.get("id") if tag in _NAMED_BY_ID else "")
        column = 0
        if tag == "td":
            cells[parent] += 1
            column = 0 if label else min(cells[parent], _COLUMNS)
        name, place, bare_place = _step(above, bare_above, tag, label, column)
        if not closed:
            if label or tag in _STRUCTURAL:
                if box.end_block - box.first_block > 1:
                    parts.add(_joined(outer, name))
                outer = name
            closed = tag in _ASIDES or (box in flowing and tag not in _ROOTS)
        named.append(place)
        bare.append(bare_place)
        known[box] = place, bare_place, outer, closed
    return Places(named, bare, np.array(sorted(parts)[:_MAX_PARTS], "<u4").tobytes())


@lru_cache(maxsize=4096)
def _step(above: int, bare_above: int, tag: str, label: str, column: int) -> tuple[int, int, int]:
    """Give a box's name and its two places.

    A first class says what a box is. Later ones say how it looks, and numbers which of many it is.
    """
    first = _NUMBER.sub("", "".join(label.split()[:1]))
    name = crc32(f"{tag} {first}".encode(errors="replace")) + column
    return name, _joined(above, name), _joined(bare_above, crc32(tag.encode(errors="replace")) ^ 1)


def _joined(outer: int, inner: int) -> int:
    return (outer * 0x01000193 + inner) * 0x9E3779B1 >> 7 & 0xFFFFFFFF
