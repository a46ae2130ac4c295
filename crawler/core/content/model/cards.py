"""Finds cards: like boxes side by side that each have a link and little text, as products and teasers do."""

from functools import lru_cache

import numpy as np

from crawler.core.arrays import Features, Floats, Ints, Mask, running
from crawler.core.content.model.cues import cues
from crawler.core.content.model.groups import BlockGroups
from crawler.core.text.tokens import CURRENCY, DIGIT

# A card is a title, a byline, a blurb and some buttons, with at most a paragraph of text.
_MOST_BLOCKS, _MOST_SIZE = 16, 900
# One with a picture and a title or a price may have so many times that, as when a grid hides each description.
_PICTURED = 2.5
# A price stands in a line of its own.
_PRICE_SIZE = 80
# A card's own text, as opposed to a label, is longer than this.
_BLURB = 60


class Cards:
    """Each array has an entry for each block. A **shelf** is the box that holds a row of cards."""

    def __init__(self, groups: BlockGroups) -> None:
        page, self._groups = groups.page, groups
        is_named = cues("price").of(groups.names) > 0
        named = is_named[page.box_labels[page.boxes]] | is_named[page.opener_labels]
        is_amount = (groups.characters[DIGIT] > 0) & (named | (groups.characters[CURRENCY] > 0))
        self.is_price: Mask = is_amount & (groups.size < _PRICE_SIZE)
        is_title = page.headings & (groups.link_share > 0.5)
        before = running(np.array([page.linked, self.is_price, is_title], float))
        self._linked, self._prices, self._titles = before[:, page.end] - before[:, page.first]
        blocks = page.end - page.first
        room = np.where((page.images > 0) & (self._titles + self._prices > 0) & (self._titles < 3), _PICTURED, 1)
        is_small = (blocks <= _MOST_BLOCKS * room) & (groups.box_size <= _MOST_SIZE * room) & groups.is_outermost
        is_rich = (blocks > 1) & (self._linked < groups.box_size) | (page.images > 0) | (self._titles > 0)
        fits = is_small & is_rich & (self._linked > 0) & ~((page.first <= page.headline) & (page.headline < page.end))
        # Grids wrap their cards in rows, so boxes are side by side if their parents have one parent and one name.
        kinds = groups.signatures + (groups.signatures[page.parents] * 7 + page.parents[page.parents] * 2.0**26) * 31
        find = np.sort(kinds[fits]).searchsorted
        #: For each box: how many like it there are beside it.
        self.counts = (find(kinds, "right") - find(kinds)) * fits
        # Of boxes inside each other, the one with the most of its kind is the card, and the outer one on a tie.
        around = np.vstack([groups.own, groups.ancestors[:4]])[::-1]
        self.boxes: Ints = around[self.counts[around].argmax(0), groups.positions]
        self.holds: Mask = self.counts[self.boxes] > 1
        self.shelves: Ints = groups.outermost[page.parents[self.boxes]]

    def features(self) -> Features:
        groups, page, boxes, holds = self._groups, self._groups.page, self.boxes, self.holds
        size, first = groups.size, np.maximum(page.first[self.shelves], 0)
        prose = running(size * (1 - groups.link_share) * (size > _BLURB) * ~holds)
        carded, headline = running(size * holds), max(page.headline, 0)
        shelved = carded[page.end[self.shelves]] - carded[first]
        sums = np.bincount(self.shelves, size * holds)
        of_card: dict[str, Floats | Ints | Mask] = {
            "cards of its kind": self.counts[boxes],
            "card size": groups.box_size[boxes],
            "card blocks": (page.end - page.first)[boxes],
            "card links": self._linked[boxes] / groups.box_size[boxes] * 4,
            "card pictures": page.images[boxes],
            "card prices": self._prices[boxes],
            "card titles": self._titles[boxes],
            "blocks into card": groups.positions - page.first[boxes],
            "shelf's share of cards": shelved / (carded[-1] + 1) * 4,
            "shelf against the largest": sums[self.shelves] / (sums.max() + 1) * 4,
            "shelf against prose": shelved / (shelved + prose[-1] + 1) * 4,
            "prose from headline to shelf": prose[first] - prose[headline],
            "cards from headline to shelf": carded[first] - carded[headline],
            "blocks from headline to shelf": first - headline,
            "prose after shelf": prose[-1] - prose[page.end[self.shelves]],
            "shelf has heading": page.headings[np.maximum(first - 1, 0)] & ~holds[np.maximum(first - 1, 0)],
        }
        return {
            "card": np.array([holds, *of_card.values()], np.float32) * holds,
            "before a card": np.append(holds[1:], False) * 1.0 * ~holds,
            "price": self.is_price * 1.0,
            "prices outside cards": np.count_nonzero(self.is_price & ~holds),
            "prices in cards": np.count_nonzero(self.is_price & holds),
            "cards' share of page": carded[-1] / groups.total * 4,
            "prose outside cards": prose[-1],
            "largest shelf against prose": sums.max() / (sums.max() + prose[-1] + 1) * 4,
            "prose from headline to cards": prose[headline + holds[headline:].argmax()] - prose[headline],
        }


@lru_cache(1)
def cards_of(groups: BlockGroups) -> Cards:
    """Several parts of the model ask for them, one page after another."""
    return Cards(groups)
