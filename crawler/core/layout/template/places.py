"""Names the places of a page in a way that holds on the other pages of its layout."""

from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from crawler.core.dom.caching import per_document
from crawler.core.dom.document import Document
from crawler.core.dom.naming import COLUMNS, NAMED_BY_ID, ROOTS, joined, name_of
from crawler.core.dom.nodes import Element


@dataclass(frozen=True, slots=True)
class Places:
    #: For each box of the document, a hash of the way to it from the root: with classes and ids, and by tags alone.
    named: list[int]
    bare: list[int]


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
    named, bare, cells = list[int](), list[int](), Counter[Element | None]()
    known: dict[Element | None, tuple[int, int]] = {None: (0, 0)}
    for box in document.boxes:
        tag, parent = box.tag, box.parent
        label = "" if tag in ROOTS else box.classes or (box.get("id") if tag in NAMED_BY_ID else "")
        column = 0
        if tag == "td":
            cells[parent] += 1
            column = 0 if label else min(cells[parent], COLUMNS)
        known[box] = place, bare_place = _step(known[parent], tag, label, column)
        named.append(place)
        bare.append(bare_place)
    return Places(named, bare)


@lru_cache(maxsize=4096)
def _step(above: tuple[int, int], tag: str, label: str, column: int) -> tuple[int, int]:
    """Give a box's two places, from those of its parent."""
    return joined(above[0], name_of(tag, label, column)), joined(above[1], crc32(tag.encode(errors="replace")) ^ 1)
