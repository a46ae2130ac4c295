"""Names a box by a hash that holds on the other pages of its site."""

import re
from functools import lru_cache
from zlib import crc32

#: Their classes and ids describe the page, and not a place in it.
ROOTS = frozenset({"html", "body"})
#: The ids of other tags are an author's anchors.
NAMED_BY_ID = frozenset({"div", "table", "td", "ul"})
#: A table that lays out a page has so many columns at most. Further ones are one place.
COLUMNS = 3

_NUMBER = re.compile(r"\d+")


@lru_cache(maxsize=4096)
def name_of(tag: str, label: str, column: int = 0) -> int:
    """A first class says what a box is. Later ones say how it looks, and numbers which of many it is."""
    first = _NUMBER.sub("", "".join(label.split()[:1]))
    return crc32(f"{tag} {first}".encode(errors="replace")) + column


def joined(outer: int, inner: int) -> int:
    return (outer * 0x01000193 + inner) * 0x9E3779B1 >> 7 & 0xFFFFFFFF
