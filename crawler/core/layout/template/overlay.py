"""Lays siblings over a page and marks the subtrees that match."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from crawler.core.arrays import among
from crawler.core.dom import tags
from crawler.core.dom.document import Document
from crawler.core.layout.template.choice import SAME_LAYOUT, SIBLINGS, likeness
from crawler.core.layout.template.copies import without_copies
from crawler.core.layout.template.fingerprint import Fingerprint, fingerprint

# A highlighted menu item or a changed date is less than a tenth of the menu or the footer around it.
DEFAULT_THRESHOLD = 0.9
# Shorter text that differs from the siblings' may be just that menu item or date.
_OWN_LENGTH = 60
# With fewer pages of its own layout, a page is held against those of other layouts as well.
_ENOUGH_AKIN = 2

_Hashes = NDArray[np.int64]
_Mask = NDArray[np.bool_]


@dataclass(frozen=True, slots=True)
class Overlay:
    """The template's evidence. The lists count siblings, and have one entry for each block."""

    #: The pages of its own layout that the page was compared with, or with too few of those the nearest to it.
    siblings: tuple[Fingerprint, ...]
    #: How many have a block with the same text, anywhere.
    shared: list[int]
    #: How many match a subtree that holds the block.
    marked: list[int]
    #: How alike each one's layout is, from 0 to 1.
    likeness: tuple[float, ...] = ()
    #: The same for the pages of other layouts, which show the site's frame.
    others: "Overlay | None" = None

    @property
    def akin(self) -> list[Fingerprint]:
        """The pages that truly have the page's layout."""
        return [page for page, share in zip(self.siblings, self.likeness, strict=False) if share >= SAME_LAYOUT]

    @property
    def compared(self) -> list[Fingerprint]:
        """All the pages, those of the page's own layout first."""
        others = self.others.siblings if self.others else ()
        return list({id(sibling): sibling for sibling in (*self.siblings, *others)}.values())


def overlay(
    document: Document, url: str | None, siblings: Sequence[Fingerprint], threshold: float = DEFAULT_THRESHOLD
) -> Overlay:
    blocks = document.blocks
    page = fingerprint(document, url, whole=True) if siblings and blocks else None
    if page is None or not (usable := without_copies(page, siblings)):
        return Overlay((), [0] * len(blocks), [0] * len(blocks))
    ours = _keys(page)
    found = np.array([among(ours, _keys(sibling)) for sibling in usable])
    same_text, same_place, same_label, same_next = found.transpose(1, 0, 2)
    # A block has an equal where the text is the same and so is its place, its label, or a neighbour that moved too.
    equal = same_text & (same_place | same_next | np.roll(same_next, 1, 1) | same_label & (np.array(page.labels) > 0))
    shared = same_text.sum(0)
    lengths = np.array([len(block.text) for block in blocks])
    own = _own_blocks(document, page, shared.tolist())
    marks = _mark(equal, lengths, _subtrees(document, own), threshold)
    marks[:, own] = False
    shares = likeness(page.skeleton, (sibling.skeleton for sibling in usable))

    def part(rows: list[int], others: Overlay | None = None) -> Overlay:
        counts = same_text[rows].sum(0).tolist(), marks[rows].sum(0).tolist()
        return Overlay(tuple(usable[row] for row in rows), *counts, tuple(shares[row] for row in rows), others)

    nearest = sorted(range(len(usable)), key=lambda row: -min(shares[row], SAME_LAYOUT))
    akin = sum(share >= SAME_LAYOUT for share in shares)
    others = part(nearest[akin:]) if akin < len(usable) else None
    return part(nearest[: akin if akin >= _ENOUGH_AKIN else SIBLINGS], others)


def _keys(page: Fingerprint) -> _Hashes:
    """Key each block in four ways: by its text, and by that with its path, its label or the next block's text."""
    texts, paths, labels = (np.asarray(column).astype(np.int64) for column in (page.texts, page.paths, page.labels))
    keys: _Hashes = texts << 31 ^ np.array([np.zeros_like(texts), paths, labels, np.append(texts[1:], 1)])
    return keys


def _own_blocks(document: Document, page: Fingerprint, shared: list[int]) -> list[int]:
    """Find what is most clearly the page's own, among the blocks that the fewest siblings have.

    That is its headings with the text below them, what is in ``<main>``, and its longest prose.
    """
    fewest = min(shared)
    rare = [block for block, count in zip(document.blocks, shared, strict=True) if count == fewest]
    mains = document.find("main")[:1]
    own, below_heading = list[int](), False
    for block in rare:
        if page.prose[block.index] or block.tag == "h1":
            if below_heading or block.kind == "heading" or any(main.contains(block.element) for main in mains):
                own.append(block.index)
            below_heading = block.kind == "heading"
    longest = max(rare, key=lambda block: (page.prose[block.index], len(block.text))).index
    return [*own, longest] if not own or page.prose[longest] >= _OWN_LENGTH else own


def _subtrees(document: Document, own: list[int]) -> NDArray[np.int64]:
    """List the first and the end block of each subtree that has several blocks, none of them the page's own."""
    boxes = [e for e in document.boxes if e.end_block - e.first_block > 1 and e.tag in tags.BLOCK]
    ranges = np.array([[e.first_block for e in boxes], [e.end_block for e in boxes]], np.int64)
    own_before = np.sort(own).searchsorted(ranges)
    return ranges[:, own_before[0] == own_before[1]]


def _mark(equal: _Mask, lengths: NDArray[np.int64], subtrees: NDArray[np.int64], threshold: float) -> _Mask:
    """Mark, for each sibling, the equal blocks and all blocks of the subtrees that are nearly equal."""
    first, end = subtrees
    before = np.zeros((len(equal) + 1, len(lengths) + 1), np.int64)
    np.cumsum(np.vstack([lengths, equal * lengths]), axis=1, out=before[:, 1:])
    sums = before[:, end] - before[:, first]
    sibling, subtree = np.nonzero(sums[1:] >= threshold * sums[0])
    edges = np.zeros_like(before[1:])
    np.add.at(edges, (sibling, first[subtree]), 1)
    np.add.at(edges, (sibling, end[subtree]), -1)
    marks: _Mask = equal | (edges.cumsum(1)[:, :-1] > 0)
    return marks
