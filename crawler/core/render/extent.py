"""Tells whether an element without text of its own, such as an image, is part of the content."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import lru_cache

from crawler.core.dom import tags
from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Block, Element

# A picture may be parted from the text by this many dropped blocks: a byline, a date, a row of buttons.
_REACH = 4
# Between the headline and the text there can be many more.
_MAX_HEAD = 40
# A caption and a credit are at most this many blocks and characters.
_CAPTION_BLOCKS = 3
_CAPTION_LENGTH = 400
# Pictures lie in a few wrappers. Looking further up for each of them would be quadratic.
_MAX_LEVELS = 16

_LANDMARKS = frozenset({"aside", "button", "dialog", "footer", "nav"})
_FURNITURE = re.compile(
    r"(?<![a-z])(?:ads?|advert\w{0,9}|adsbygoogle|author|avatar|byline|comments?|logo|menu|newsletter|promo|related\w{0,9}"
    r"|share|sharing|sidebar|social|sponsor\w{0,9})(?![a-z])"
)
_CAPTION = re.compile(r"caption|credit|bildunterschrift|legende", re.I)


class Extent:
    """Text was judged by the content step. Anything else goes with the text around it."""

    def __init__(self, document: Document, kept: Sequence[Block], headline: int | None) -> None:
        self._document = document
        self._kept = [block.index for block in kept]
        #: Where a lead image can be: from just above the headline to the start of the text.
        self._head = range(0)
        if headline is not None:
            below = [index for index in self._kept if headline < index <= headline + _MAX_HEAD]
            self._head = range(headline - 2, below[0] + 1 if below else headline)
            self._kept = sorted({*self._kept, headline})

    def is_near(self, element: Element) -> bool:
        """Tell whether some of the text is within a few blocks."""
        return element.first_block in self._head or self.has_text(
            element.first_block - _REACH - 1, element.end_block + _REACH + 1
        )

    def holds(self, element: Element, declared: bool = False) -> bool:
        """A picture that the page has ``declared`` as its own only needs to be shown, and outside the furniture."""
        wrapper = element
        for _ in range(_MAX_LEVELS):
            parent = wrapper.parent
            if parent is None or self._document.hides(wrapper) not in (None, "noscript"):
                return False
            if self.has_text(wrapper.first_block, wrapper.end_block) and wrapper.tag in tags.BLOCK:
                return True
            if wrapper.tag in _LANDMARKS or (wrapper.classes and _is_furniture(wrapper.classes)):
                return False
            if parent.tag in tags.BLOCK and self.has_text(parent.first_block, parent.end_block):
                return declared or (self._is_beside_text(wrapper, parent) and self._has_only_caption(wrapper, element))
            wrapper = parent
        return False

    def caption(self, element: Element) -> str | None:
        """Find the caption in the nearest wrapper that has text. It need not be part of ``text``."""
        blocks = self._document.blocks
        for _, wrapper in zip(range(_MAX_LEVELS), element.ancestors(), strict=False):
            if wrapper.end_block - wrapper.first_block > _CAPTION_BLOCKS:
                break
            if inside := blocks[wrapper.first_block : wrapper.end_block]:
                captions = [b.text for b in inside if not b.hidden and _is_caption(b, wrapper)]
                if captions or wrapper.parent is None or wrapper.parent.tag != "figure":
                    return " ".join(captions).replace("\n", " ")[: 2 * _CAPTION_LENGTH] or None
        return None

    def has_text(self, first: int, end: int) -> bool:
        """Tell whether the text or the headline is among ``blocks[first:end]``."""
        position = bisect_left(self._kept, first)
        return position < len(self._kept) and self._kept[position] < end

    def _is_beside_text(self, wrapper: Element, parent: Element) -> bool:
        """Within the text anything goes. At its edge, what hangs directly on the body is the site's head or foot."""
        first, end = wrapper.first_block, wrapper.end_block
        if self._kept[0] < first and end <= self._kept[-1]:
            if first in self._head:
                return True
            return self.has_text(max(first - _REACH, parent.first_block), min(end + _REACH, parent.end_block))
        if parent.tag == "body" and wrapper.tag in ("div", "header", "table", "a"):
            return False
        return self.has_text(first - 1, end + _REACH)

    def _has_only_caption(self, wrapper: Element, element: Element) -> bool:
        """Dropped text beside a picture makes it a teaser or a promotion, unless that text is its caption."""
        blocks = self._document.blocks
        if (wrapper.end_block - wrapper.first_block) - (element.end_block - element.first_block) > _CAPTION_BLOCKS:
            return False
        beside = blocks[wrapper.first_block : element.first_block] + blocks[element.end_block : wrapper.end_block]
        return all(block.hidden or _is_caption(block, wrapper) or _is_note(block) for block in beside)


@lru_cache(maxsize=1024)
def _is_furniture(classes: str) -> bool:
    return _FURNITURE.search(classes.lower()) is not None


def _is_note(block: Block) -> bool:
    return block.kind == "paragraph" and not block.link_length and len(block.text) <= _CAPTION_LENGTH


def _is_caption(block: Block, wrapper: Element) -> bool:
    if block.kind == "caption":
        return block.tag != "caption"
    names = (element.classes for element in (block.texts[0].parent, block.element, wrapper))
    return len(block.text) <= _CAPTION_LENGTH and _CAPTION.search(" ".join(names)) is not None
