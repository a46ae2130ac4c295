"""Describes each block by its template alone. No word or class name is read, so this is quick."""

import numpy as np
from numpy.typing import NDArray

from crawler.core.arrays import Floats, Ints, running, stack
from crawler.core.content.model.tree import BlockTree
from crawler.core.dom.document import Document
from crawler.core.layout.template.choice import likeness
from crawler.core.layout.template.fingerprint import PLACED, TEXT, Fingerprint
from crawler.core.layout.template.places import places_of
from crawler.core.layout.template.tally import by_row
from crawler.core.layout.template.template import BELIEVED, PRESENT, Template

# A place is the layout's if this share of its pages have it.
_STEADY = 0.5
# Doubling the way up this often reaches the root from any depth that the parser allows.
_DOUBLINGS = 9


def place_names(document: Document, page: BlockTree) -> NDArray[np.uint32]:
    """Give the named, the bare and the exact place of each box."""
    places = places_of(document)
    named = np.array(places.named, np.uint32)
    return np.array([named, places.bare, _exact_places(named, page.parents)], np.uint32)


def _exact_places(named: Ints, parents: Ints) -> Ints:
    """Page builders give all sections the same classes. So count, on the way down, which of its kind each box is."""
    kinds = parents.astype(np.int64) << 32 | named
    order = kinds.argsort(kind="stable")
    ranks = np.empty_like(named)
    ranks[order] = np.arange(len(order)) - kinds[order].searchsorted(kinds[order])
    way = ranks * (named | 1) * (parents != np.arange(len(parents)))
    for _ in range(_DOUBLINGS):
        way, parents = way + way[parents], parents[parents]
    exact: Ints = named + way
    return exact


class Placed:
    """A page held against its template."""

    def __init__(self, page: BlockTree, own: Fingerprint, names: NDArray[np.uint32], template: Template) -> None:
        assert template.places is not None
        self.page, self.template, self.names = page, template, names
        self.keys = own.keys[:, page.indices]
        #: For each way in which two blocks can be the same: on how many of the layout's pages, and of the others.
        self.counts = template.texts[by_row(self.keys)]
        self.shared = self.counts[..., 0] / len(template.pages)
        self.elsewhere = self.counts[..., 1] / max(len(template.others), 1)
        self.likeness = np.mean(likeness(own.skeleton, (other.skeleton for other in template.pages)))
        #: What the layout has in each box's place, by each of its names.
        self.named, self.bare, self.exact = template.places[by_row(names)]
        #: Marks the blocks that stand where no page of the layout has any, even by tags alone.
        self.is_new = template.holders[self.keys[TEXT] ^ self.keys[PLACED]][:, 0] == 0
        steady = np.where(self.named[:, PRESENT] >= _STEADY, np.arange(len(page.parents)), page.parents)
        for _ in range(_DOUBLINGS):
            steady = steady[steady]
        #: For each block: the nearest box whose place is the layout's. A new place is judged by that one.
        self.steady = steady[page.boxes]

    def describe(self) -> Floats:
        """Give a row for each feature."""
        page, named, exact, size = self.page, self.named, self.exact, self.page.lengths
        positions, headline = np.arange(len(size)), max(page.headline, 0)
        around = np.vstack([page.ancestors(page.outermost(), 2), self.steady])
        own_place = exact.take(page.boxes, 0).T
        belief = np.where(own_place[PRESENT] >= _STEADY, own_place[BELIEVED], named[self.steady, BELIEVED])
        own = size * (1 - self.shared[TEXT])
        values = np.array([size, page.linked, own, own * belief, size * belief, page.headings, np.ones(len(size))])
        before = running(values)
        totals = before[2:4, -1:] + 1
        starts = np.vstack([page.first[around], np.maximum(positions - 1, 0), positions + 1])
        ends = np.vstack([page.end[around], positions, np.minimum(positions + 2, len(size))])
        in_place = _first_like(self.names[0, page.boxes])
        alike = np.array([np.bincount(in_place, row)[in_place] for row in values])
        sums = np.concatenate([before.take(ends, 1) - before.take(starts, 1), alike[:, None]], 1)
        features = {
            "size": size,
            "link share": page.linked / size,
            "heading": page.headings,
            "reply": page.replies,
            "twins": np.bincount(twins := _first_like(self.keys[TEXT]))[twins],
            "shared": self.shared,
            "elsewhere": self.elsewhere - (not self.template.others),
            "likeness": self.likeness,
            "kind of layout": self.template.facts[:, None],
            "belief": belief,
            "blocks from headline": positions - headline,
            "content from headline": before[3, :-1] - before[3, headline],
            "before": before[2:4, :-1] / totals,
            "after": before[2:4, -1:] - before[2:4, 1:],
            "on the page": totals,
            "pooled": (sums[1:5] / (sums[0] + 1e-3)).reshape(-1, len(size)).round(4),
            "pooled amounts": sums[[0, 5, 6]].reshape(-1, len(size)),
            "pooled share of content": sums[3] / totals[1],
            "exact place": own_place,
            "bare place": self.bare.take(page.boxes, 0).T,
            "exact near place": exact.take(around[0], 0).T,
            **{f"place {level}": named.take(boxes, 0).T for level, boxes in enumerate([page.boxes, *around])},
        }
        return stack(features, len(size))


def _first_like(hashes: Ints) -> Ints:
    """Give equal hashes one small number."""
    return np.sort(hashes).searchsorted(hashes)
