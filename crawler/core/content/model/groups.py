"""The ways in which a page's blocks belong together, and sums over each."""

import numpy as np

from crawler.core.arrays import Floats, Ints, Mask, running
from crawler.core.content.model.table import BlockTable, block_table
from crawler.core.dom.caching import per_document
from crawler.core.dom.document import Document
from crawler.core.text.tokens import IDEOGRAPH, tokenize

# An ideograph says about as much as this many letters.
_IDEOGRAPH_LETTERS = 3
# How many containers above a block are looked at. Wrappers that add no text do not count.
_REACH = 12
# The containers that are pools: some of the nearest, and the nearest that has this share of the page's text.
_LEVELS = [0, 1, 2, 4]
_REGION_SHARE = 0.15
# The windows of neighbours, as offsets from the block.
_WINDOWS = np.array([[-1, 1, -4, 1, -12], [0, 2, 0, 5, 13]])[:, :, None]
# A tag and the first two words of its classes say what a box is. Later words tell apart the rows of one list.
_SIGNATURE_TOKENS = 3

#: The rows of the pools: five containers, five windows, the heading above, and two kinds of place.
NEAR, MIDDLE, FAR, FARTHER, REGION, PREVIOUS, NEXT, BEFORE, AFTER, AROUND, HEADING, PLACE, TAG_PLACE = range(13)


class BlockGroups:
    """A block is pooled with the others in its containers, with its neighbours, and with blocks in like places.

    Every pool is a range of ``order``, which lists the blocks three times: in order, and sorted by each kind of place.
    So the sum over any pool is the difference of two running sums.
    """

    def __init__(self, page: BlockTable) -> None:
        self.page = page
        self.count = count = len(page.texts)
        self.positions = np.arange(count)
        #: The tokens of each block, and then those of the title and of the hints.
        self.words = tokenize([*page.texts, page.title, page.hints])
        self.names = tokenize(page.labels)
        kinds = self.words.count_kinds()[:, :count]
        #: The share of each kind of character in each block.
        self.characters = kinds / (kinds.sum(0) - 1)
        #: The length of each block, in letters or their worth.
        self.size = page.lengths * (1 + (_IDEOGRAPH_LETTERS - 1) * self.characters[IDEOGRAPH])
        self.link_share = page.linked / page.lengths
        before = running(self.size)
        self.box_size, self.total = before[page.end] - before[page.first], before[-1]

        self.outermost = page.outermost()
        self.is_outermost = self.outermost == np.arange(len(page.first))
        self.own = self.outermost[page.boxes]
        self.ancestors = page.ancestors(self.outermost, _REACH)
        is_small = self.box_size.take(self.ancestors[:-1]) < _REGION_SHARE * self.total
        self.containers = self.ancestors[[*_LEVELS, 0]]
        self.containers[REGION] = self.ancestors[is_small.sum(0), self.positions]

        rank = np.arange(len(self.names.slots)) - (self.names.counts.cumsum() - self.names.counts)[self.names.owners]
        self.signatures = self.names.total(self.names.slots * (rank < _SIGNATURE_TOKENS))[page.box_labels]
        self.order, self.starts, self.ends = self._pools(self.names.total(self.names.slots * (rank == 0)))

    def inherited(self, values: Floats | Ints | Mask) -> Floats:
        """Add up a value of each box, for each block, over all the boxes that hold it."""
        page, bins = self.page, self.count + 1
        return (np.bincount(page.first, values, bins) - np.bincount(page.end, values, bins))[:-1].cumsum()

    def sums(self, *values: Floats | Mask) -> Floats:
        """Add up values of each block over each block's pools. The axes are the value, the pool and the block."""
        before = running(np.array(values, float).take(self.order, 1))
        return before.take(self.ends, 1) - before.take(self.starts, 1)

    def _pools(self, tags: Floats) -> tuple[Ints, Ints, Ints]:
        page, count = self.page, self.count
        order, bounds = np.empty((3, count), np.intp), np.empty((2, TAG_PLACE + 1, count), np.intp)
        order[0] = self.positions
        bounds[:, :PREVIOUS] = page.first.take(self.containers), page.end.take(self.containers)
        bounds[:, PREVIOUS:HEADING] = np.minimum(np.maximum(self.positions + _WINDOWS, 0), count)
        bounds[1, HEADING] = np.maximum.accumulate((self.positions + 1) * page.headings)
        bounds[0, HEADING] = np.maximum(bounds[1, HEADING] - 1, 0)
        for copy, keys in enumerate((self.signatures, tags[page.box_labels]), 1):
            places = self.inherited(keys)
            order[copy] = places.argsort(kind="stable")
            find = places[order[copy]].searchsorted
            bounds[:, HEADING + copy] = find(places) + copy * count, find(places, "right") + copy * count
        return order.ravel(), bounds[0], bounds[1]


@per_document
def block_groups(document: Document, url: str | None, headline: int | None, *replies: range) -> BlockGroups | None:
    """Give ``None`` for a page with no visible text."""
    table = block_table(document, url, headline, replies)
    return BlockGroups(table) if table else None
