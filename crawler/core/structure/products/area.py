"""The part of a page that is about its own product, and the cards in it that show others."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import islice

from crawler.core.dom import tags
from crawler.core.dom.nodes import Block, Element, Range
from crawler.core.dom.visible_text import VisibleText
from crawler.core.lexicon import terms
from crawler.core.structure.entities.entity import Entity
from crawler.core.urls.resolving import Resolver

# A card has a name, a price, a button and perhaps a line of description, and its price lies no deeper than this.
_CARD_LENGTH, _CARD_DEPTH = 400, 8
_CARD_LINKS = 12
# No more than "Sale" or "New" stands before its name.
_BADGE = 20
# A link to the brand may be a heading too, but it stands this near to the headline.
_BY_THE_HEADLINE = 150
_RUN = re.compile(b"\1+")
_PICTURES = (".jpg", ".jpeg", ".png", ".gif", ".webp", ".avif", ".pdf")


class Area:
    def __init__(
        self,
        visible: VisibleText,
        url: str | None,
        headline: int,
        kept: Sequence[int] = (),
        prices: Iterable[Entity] = (),
        grids: Iterable[Range] = (),
        has_headline: bool = True,
    ) -> None:
        """``headline`` and ``grids`` index the visible text, and ``kept`` are the blocks of the content.

        On a page that shows no headline, ``headline`` is where the content starts, which may be in a card.
        """
        self._anchor = headline if has_headline else -1
        self.visible, self.document, self.url, self.headline = visible, visible.document, url, headline
        self.kept, self.resolve = frozenset(kept), Resolver(visible.document, url)
        self._others = bytearray(len(visible.text) + 1)
        found, self.has_headline = list(prices), has_headline
        self._starts = sorted(price.start for price in found)
        self._cards = {card for price in found if (card := self._card_around(price))}
        for start, end in (*grids, *map(visible.span, self._cards)):
            if not start <= self._anchor < end:
                self._others[start:end] = b"\1" * (end - start)
        #: Those that are no other product's.
        self.prices = [price for price in found if not self._others[price.start]]
        self.other_prices = [price for price in found if self._others[price.start]]

    @cached_property
    def text(self) -> str:
        """The visible text, with blanks in place of other products."""
        text, parts, done = self.visible.text, list[str](), 0
        for other in _RUN.finditer(self._others):
            parts += text[done : other.start()], "\n" * len(other[0])
            done = other.end()
        return "".join(parts) + text[done:]

    @cached_property
    def headline_block(self) -> Block | None:
        return self.visible.blocks[self.visible.block_at(self.headline)] if self.visible.blocks else None

    @cached_property
    def box(self) -> Element:
        """The smallest element with the headline and most of the content."""
        blocks, own = self.document.blocks, self.headline_block
        lengths = {index: len(blocks[index].text) for index in self.kept if self.is_own(blocks[index].element)}
        for box in own.element.ancestors() if own else ():
            inside = sum(length for index, length in lengths.items() if box.first_block <= index < box.end_block)
            if box.end_block - box.first_block > 2 and 2 * inside >= sum(lengths.values()):
                return box
        return self.document.root

    def is_own(self, element: Element) -> bool:
        """Tell whether an element lies outside all cards and grids of other products."""
        start, end = self.visible.span(element)
        if start < end and self._others[start] and self._others[end - 1]:
            return False
        return self._cards.isdisjoint(islice(element.ancestors(), _CARD_DEPTH))

    def leads_away(self, link: Element) -> bool:
        """Tell whether a link leads to another page, and not to this one's variant, its cart or a picture."""
        reference = link.get("href").strip()
        if not reference or reference.startswith(("#", "?")) or ":" in reference[:11].replace("://", ""):
            return False
        target = (self.resolve.web(reference) or reference).partition("#")[0]
        return target != (self.url or "").partition("#")[0] and not target.lower().partition("?")[0].endswith(_PICTURES)

    def _card_around(self, price: Entity) -> Element | None:
        """A card's name or picture is a link. A product's own price stands by links too, such as one to its brand."""
        visible, document = self.visible, self.document
        element = visible.node_at(price.start)[0].parent
        for box in (element, *islice(element.ancestors(), _CARD_DEPTH)):
            start, end = visible.span(box)
            if end - start > _CARD_LENGTH or start <= self._anchor < end:
                return None
            links = [box] if box.tag == "a" else islice(document.descendants(box, "a"), _CARD_LINKS)
            away = [link for link in links if self.leads_away(link)]
            named = [link for link in away if visible.pieces(link) and visible.span(link)[0] < price.start]
            shown = {link.get("href") for link in away if link.holds("img")}
            is_far = abs(start - self._anchor) > _BY_THE_HEADLINE or box.holds("img")
            if any(link.get("href") in shown or (is_far and _is_heading(link)) for link in named):
                return box
            if named and self._is_announced(box):
                return box
            opens = any(visible.span(link)[0] - start <= _BADGE for link in named)
            if (opens or shown) and self._has_twin(box):
                return box
        return None

    def _is_announced(self, box: Element) -> bool:
        """Tell whether a heading of its own stands right above a box, or a class says that it recommends."""
        visible = self.visible
        above = visible.block_at(visible.span(box)[0]) - 1
        if above > visible.block_at(self.headline) and visible.blocks[above].kind == "heading":
            return True
        around = (one for one in (box, *islice(box.ancestors(), 3)) if visible.span(one)[0] > self.headline)
        return any(word in one.classes.lower() for one in around for word in terms("products", "related_classes"))

    def _has_twin(self, box: Element) -> bool:
        """Tell whether the next price or the last stands in a box of the same kind, beside this one."""
        visible, (start, end) = self.visible, self.visible.span(box)
        before, after = bisect_left(self._starts, start), bisect_left(self._starts, end)
        for offset in self._starts[max(0, before - 1) : before] + self._starts[after : after + 1]:
            inner = visible.node_at(offset)[0].parent
            other = next((one for one in (inner, *inner.ancestors()) if one.parent is box.parent), None)
            if (
                other
                and _kind(other) == _kind(box)
                and not visible.span(other)[0] <= self._anchor < visible.span(other)[1]
            ):
                return True
        return False


def _kind(box: Element) -> tuple[object, ...]:
    return box.tag, box.classes.split()[:1], box.holds("a"), box.holds("img")


def _is_heading(link: Element) -> bool:
    return bool(link.parent and link.parent.tag in tags.HEADINGS) or link.holds(*tags.HEADINGS)
