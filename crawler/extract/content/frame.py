"""The ways in which a page's blocks belong together, and sums over each."""

import numpy as np

from crawler.extract.content.arrays import Floats, Ints, running
from crawler.extract.content.survey import Survey
from crawler.extract.content.tokens import IDEOGRAPH, Tokens, tokenize

# An ideograph says about as much as this many letters.
_IDEOGRAPH_LETTERS = 3
# How many containers above a block are looked at. Wrappers that add no text do not count.
_REACH = 14
# The containers that are described: the nearest ones, and the nearest that has this share of the page's text.
_LEVELS = [0, 1, 2, 4]
_REGION_SHARE = 0.15
# The windows of neighbours, as blocks before and after.
_WINDOWS = np.array([[-1, 0], [1, 2], [-4, 0], [1, 5], [-12, 13]])


class Frame:
    """A block is pooled with the others in its containers, with its neighbours, and with blocks in like places."""

    def __init__(self, page: Survey) -> None:
        self.page = page
        self.count = count = len(page.texts)
        self.positions = np.arange(count)
        self.words = tokenize([*page.texts, page.title, page.hints])
        #: The tokens of each box, and then of each block's opening inline element.
        self.names = tokenize([*map(" ".join, zip(page.tags, page.classes, page.names, strict=True)), *page.openers])
        self.sampled = self.words.kinds[:, :count].sum(0) - 1
        #: The length of each block, in letters or their worth.
        self.size = page.lengths * (1 + (_IDEOGRAPH_LETTERS - 1) * self.words.kinds[IDEOGRAPH, :count] / self.sampled)
        self.link_share = page.linked / page.lengths

        # A box with the same blocks as the one before it is a wrapper. The outermost stands for them all.
        self.is_outermost = np.append(True, (page.first[1:] != page.first[:-1]) | (page.end[1:] != page.end[:-1]))
        self.outermost = np.maximum.accumulate(np.arange(len(page.first)) * self.is_outermost)
        above, box = self.outermost[page.parents[self.outermost]], self.outermost[page.boxes]
        #: The boxes above each block that hold other blocks too, from the nearest outwards.
        self.ancestors = np.empty((_REACH, count), np.intp)
        self.ancestors[0] = np.where(page.end[box] - page.first[box] > 1, box, above[box])
        for level in range(1, _REACH):
            above.take(self.ancestors[level - 1], out=self.ancestors[level])
        before = running(self.size)
        self.box_size = before[page.end] - before[page.first]
        is_small = self.box_size[self.ancestors[:-1]] < _REGION_SHARE * before[-1]
        self.containers = np.vstack([self.ancestors[_LEVELS], self.ancestors[is_small.sum(0), self.positions]])

        self.signatures = _signatures(self.names, page)
        tags = self.names.slots[running(self.names.counts)[: len(page.tags)].astype(np.intp)]
        windows = np.minimum(np.maximum(self.positions + _WINDOWS[:, :, None], 0), count)
        orders, starts, ends = (
            [self.positions],
            [page.first[self.containers], windows[:, 0]],
            [page.end[self.containers], windows[:, 1]],
        )
        for places in (self.inherited(self.signatures), self.inherited(tags)):
            order = places.argsort(kind="stable")
            starts.append(places[order].searchsorted(places) + count * len(orders))
            ends.append(places[order].searchsorted(places, "right") + count * len(orders))
            orders.append(order)
        self.order, self.starts, self.ends = np.concatenate(orders), np.vstack(starts), np.vstack(ends)
        self.pooled_size = self.sums(self.size)
        self._divisor = 1 / (self.pooled_size + 1e-3)

    def inherited(self, values: Floats | Ints) -> Floats:
        """Add up a value of each box, for each block, over all the boxes that hold it."""
        edges = np.bincount(self.page.first, values, self.count + 1) - np.bincount(
            self.page.end, values, self.count + 1
        )
        return edges[:-1].cumsum()

    def sums(self, values: Floats) -> Floats:
        """Add up a value of each block over each block's pools, with one row for each kind of pool."""
        before = running(values.take(self.order))
        return before.take(self.ends) - before.take(self.starts)

    def means(self, values: Floats) -> Floats:
        """Like ``sums``, but the mean, in which a block counts by its size."""
        return self.sums(values * self.size) * self._divisor

    def kinship(self, block: int) -> tuple[Ints, Floats, Floats]:
        """Give the smallest box that each block shares with ``block``, and how far that is above each of the two."""
        page = self.page
        holds = self.is_outermost & (page.first <= block) & (block < page.end)
        depth, shared = self.inherited(self.is_outermost), self.inherited(holds)
        return np.flatnonzero(holds)[shared.astype(np.intp) - 1], depth - shared, shared[block] - shared


def _signatures(names: Tokens, page: Survey) -> Floats:
    """Hash each box's tag and the first words of its classes. The later ones tell apart rows of the same list."""
    rank = np.arange(len(names.slots)) - running(names.counts)[names.owners]
    wanted = np.zeros(len(names.counts))
    wanted[: len(page.tags)] = [3 if classes else 1 for classes in page.classes]
    return names.total(names.slots * (rank < wanted[names.owners]))[: len(page.tags)]
