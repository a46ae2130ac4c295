"""Lays siblings over a page and marks the subtrees that match."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from crawler.dom import tags
from crawler.dom.document import Document
from crawler.extract.template.copies import without_copies
from crawler.extract.template.fingerprint import Fingerprint, fingerprint

# A highlighted menu item or a changed date is less than a tenth of the menu or the footer around it.
DEFAULT_THRESHOLD = 0.9


@dataclass(frozen=True, slots=True)
class Overlay:
    """The template's evidence. ``shared`` and ``marked`` count siblings, and have one entry for each block."""

    #: The siblings that the page was compared with.
    siblings: tuple[Fingerprint, ...]
    #: How many have a block with the same text, anywhere.
    shared: list[int]
    #: How many match a subtree that holds the block.
    marked: list[int]


def overlay(
    document: Document, url: str | None, siblings: Sequence[Fingerprint], threshold: float = DEFAULT_THRESHOLD
) -> Overlay:
    shared, marked = [0] * len(document.blocks), [0] * len(document.blocks)
    if not siblings or not document.blocks:
        return Overlay((), shared, marked)
    page = fingerprint(document, url, whole=True)
    usable = without_copies(page, siblings)
    lengths = [len(block.text) for block in document.blocks]
    subtrees = _subtrees(document)
    for sibling in usable:
        texts = set(sibling.texts)
        shared = [count + (text in texts) for count, text in zip(shared, page.texts, strict=True)]
    own = _own_block(document, page, shared)
    for sibling in usable:
        marks = _mark(_equal_blocks(page, sibling), lengths, subtrees, own, threshold)
        marked = [count + mark for count, mark in zip(marked, marks, strict=True)]
    return Overlay(tuple(usable), shared, marked)


def _subtrees(document: Document) -> list[tuple[int, int]]:
    """List the ranges of blocks that are a subtree of more than one block, outermost first."""
    ranges = ((e.first_block, e.end_block) for e in document.elements if e.tag in tags.BLOCK)
    return list(dict.fromkeys((first, end) for first, end in ranges if end - first > 1))


def _own_block(document: Document, page: Fingerprint, shared: list[int]) -> int:
    """Find the block that is most clearly the page's own: the longest prose of those that the fewest siblings have."""
    return max(
        document.blocks,
        key=lambda block: (-shared[block.index], page.prose[block.index], len(block.text)),
    ).index


def _equal_blocks(page: Fingerprint, sibling: Fingerprint) -> list[bool]:
    """A block has an equal where the text is the same and so is its place, its label, or a neighbour that moved too."""
    placed = set(zip(sibling.texts, sibling.paths, strict=True))
    labelled = {pair for pair in zip(sibling.texts, sibling.labels, strict=True) if pair[1]}
    pairs = set(pairwise(sibling.texts))
    linked = [False, *(pair in pairs for pair in pairwise(page.texts)), False]
    return [
        linked[i] or linked[i + 1] or (text, path) in placed or (text, label) in labelled
        for i, (text, path, label) in enumerate(zip(page.texts, page.paths, page.labels, strict=True))
    ]


def _mark(
    equal: list[bool], lengths: list[int], subtrees: list[tuple[int, int]], own: int, threshold: float
) -> list[bool]:
    total = [0, *accumulate(lengths)]
    matched = [0, *accumulate([length * same for length, same in zip(lengths, equal, strict=True)])]
    marks, covered = equal.copy(), 0
    for first, end in subtrees:
        if first < covered or first <= own < end:
            continue
        if matched[end] - matched[first] >= threshold * (total[end] - total[first]):
            marks[first:end], covered = [True] * (end - first), end
    marks[own] = False
    return marks
