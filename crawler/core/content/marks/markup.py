"""What a mark is, and what the elements around it say."""

import re
from dataclasses import dataclass
from functools import lru_cache

from crawler.core.dom.nodes import Block, Element
from crawler.core.layout.shapes import label_of

# A longer block is no post's byline, unless it is set in several pieces.
MAX_LINE, _MAX_BYLINE = 100, 260
# So many elements above a piece of text say whether it is quoted.
_QUOTE_LEVELS = 6

_QUOTE = re.compile(r"quote(?!able)|onebox|mention|reactions?(?:bar|-?list)|(?<![a-z])likes")


@dataclass(frozen=True, slots=True)
class Mark:
    #: The name, or the time in ISO 8601. A time such as "2 days ago" has none.
    value: str | None
    element: Element
    block: int
    #: What the marks of one kind have in common in all of a thread's posts.
    key: str
    score: float
    #: Whether it is text that a reader sees.
    is_shown: bool = True


def is_line(block: Block) -> bool:
    is_short = len(block.text) <= min(_MAX_BYLINE, MAX_LINE * len(block.texts))
    return is_short and not block.hidden and block.kind != "code"


def is_quoted(element: Element) -> bool:
    return any(e.tag == "blockquote" or _is_quote_class(e.classes) for e in around(element, _QUOTE_LEVELS))


@lru_cache(maxsize=4096)
def _is_quote_class(classes: str) -> bool:
    return bool(_QUOTE.search(" ".join(classes.lower().split()[:2])))


def key_of(element: Element) -> str:
    return " ".join([label_of(holder.tag, holder.classes) for holder in around(element, 3)])


def around(element: Element, levels: int) -> list[Element]:
    """List an element and those above it, so many in all."""
    found = [element]
    while (levels := levels - 1) and (parent := found[-1].parent):
        found.append(parent)
    return found


def names_of(element: Element, *more: str) -> str:
    """Give what an element is called, in its class and in some more attributes."""
    return " ".join([element.classes, *map(element.get, ("itemprop", "rel", *more))]).lower()
