"""The attributes in which a converter tells the steps what it knows, and how the steps read them."""

import re
from typing import Any

from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Block
from crawler.core.dom.parsed import Parsed

#: On the root, with the format that the HTML was made from.
FORMAT = "data-sitemill-format"
#: On a running head, a footer or a page number.
RUNNING = "data-running"
PAGE, BOX = "data-page", "data-box"

_PLACE = re.compile(r"(\d{1,9})" + r" (-?\d{1,9}(?:\.\d+)?)" * 4)
# The title may follow a cover's logo, a number and a date.
_OPENING = 20


def is_converted(page: Document | Parsed) -> bool:
    return bool(page.root.attr(FORMAT))


def reasons_of(document: Document) -> list[str]:
    """A document has no menus or teasers. Only what repeats on its own pages is template."""
    return [b.hidden or ("content" if b.element.attr(RUNNING) is None else "template") for b in document.blocks]


def headline_of(document: Document) -> int | None:
    """Find the block that shows the title."""
    title, blocks = document.title.casefold().split(), document.blocks[:_OPENING]
    own = (block for block in blocks if block.element.attr(RUNNING) is None and block.kind != "cell")
    return next((block.index for block in own if block.text.casefold().split() == title), None)


def place_of(block: Block) -> dict[str, Any]:
    """Give ``page`` and ``box`` for a block of a PDF."""
    place = _PLACE.fullmatch(f"{block.element.get(PAGE)} {block.element.get(BOX)}")
    return {"page": int(place[1]), "box": list(map(float, place.groups()[1:]))} if place else {}
