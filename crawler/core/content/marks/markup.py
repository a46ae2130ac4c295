"""What a mark is, and what the elements around it say."""

import re
from functools import lru_cache

from msgspec import Struct

from crawler.core.dom.nodes import Block, Element
from crawler.core.layout.shapes import label_of

# A longer block is no post's byline, unless it is set in several pieces.
MAX_LINE, _MAX_BYLINE = 100, 260
# So many elements above a piece of text say whether it is quoted.
_QUOTE_LEVELS = 6

_QUOTE = re.compile(r"quote(?!able)|onebox|mention|reactions?(?:bar|-?list)|(?<![a-z])likes")


class Mark(Struct, frozen=True):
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
    is_short = (length := len(block.text)) <= _MAX_BYLINE and length <= MAX_LINE * len(block.texts)
    return is_short and not block.hidden and block.kind != "code"


def is_quoted(element: Element) -> bool:
    for _ in range(_QUOTE_LEVELS):
        if element.tag == "blockquote" or (element.classes and _is_quote_class(element.classes)):
            return True
        element = element.parent or element
    return False


@lru_cache(maxsize=4096)
def _is_quote_class(classes: str) -> bool:
    return bool(_QUOTE.search(" ".join(classes.lower().split()[:2])))


def key_of(element: Element) -> str:
    return " ".join([label_of(holder.tag, holder.classes) for holder in around(element, 3)])


def around(element: Element, levels: int) -> list[Element]:
    """List an element and those above it, so many in all."""
    found = [element]
    while (levels := levels - 1) and element.parent:
        found.append(element := element.parent)
    return found


def names_of(element: Element) -> str:
    """Give what an element is called."""
    return f"{element.classes} {element.get('itemprop')} {element.get('rel')}".lower()


def all_names_of(element: Element) -> str:
    """The same with its ids, which say something of a page's one byline but not of each post's."""
    if len(element.attr_names) == bool(element.classes):
        return element.classes.lower()
    return f"{names_of(element)} {element.get('id')} {element.get('data-testid')}".lower()
