"""A page's visible blocks and the boxes around them as arrays, with nothing yet of their words or names."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from crawler.core.arrays import Ints, Mask
from crawler.core.declared.meta_tags import meta_tags
from crawler.core.dom.caching import per_document
from crawler.core.dom.document import Document


@dataclass(frozen=True, slots=True)
class BlockTree:
    """The boxes are the elements that hold some blocks, in document order."""

    #: For each block: its index in the document, its length, how much of that is in links, and its own box.
    indices: Ints
    lengths: Ints
    linked: Ints
    boxes: Ints
    #: For each block: whether it is a heading, and whether it is in a reader's comment or a reply.
    headings: Mask
    replies: Mask
    #: For each box: its parent's index, and its range of blocks.
    parents: Ints
    first: Ints
    end: Ints
    #: The position of the headline among the blocks, or -1.
    headline: int
    is_article: bool

    def outermost(self) -> Ints:
        """A box with the same blocks as the one before it is a wrapper. Give the box that stands for them all."""
        differs = np.ones(len(self.first), np.bool_)
        differs[1:] = (self.first[1:] != self.first[:-1]) | (self.end[1:] != self.end[:-1])
        return np.maximum.accumulate(np.arange(len(differs)) * differs)

    def ancestors(self, outermost: Ints, levels: int) -> Ints:
        """List the boxes above each block that hold other blocks too, from the nearest outwards."""
        own, above = outermost[self.boxes], outermost[self.parents[outermost]]
        ancestors = np.empty((levels, len(own)), np.intp)
        ancestors[0] = np.where(self.end[own] - self.first[own] > 1, own, above[own])
        for level in range(1, levels):
            ancestors[level] = above[ancestors[level - 1]]
        return ancestors


@per_document
def block_tree(document: Document, headline: int | None, *replies: range) -> BlockTree | None:
    """Give ``None`` for a page with no visible text."""
    blocks, boxes, meta = [block for block in document.blocks if not block.hidden], document.boxes, meta_tags(document)
    if not blocks:
        return None
    indices, starts = integers([block.index for block in blocks]), integers([box.index for box in boxes])
    in_reply = np.zeros(len(document.blocks), np.bool_)
    for reply in replies:
        in_reply[reply.start : reply.stop] = True
    return BlockTree(
        indices=indices,
        lengths=integers([len(block.text) for block in blocks]),
        linked=integers([block.link_length for block in blocks]),
        boxes=starts.searchsorted(integers([block.element.index for block in blocks])),
        headings=np.array([block.kind == "heading" for block in blocks]),
        replies=in_reply[indices],
        parents=starts.searchsorted(integers([(box.parent or box).index for box in boxes])),
        first=indices.searchsorted(integers([box.first_block for box in boxes])),
        end=indices.searchsorted(integers([box.end_block for box in boxes])),
        headline=-1 if headline is None else min(int(indices.searchsorted(headline)), len(blocks) - 1),
        is_article=meta.first("og:type") == "article" or meta.first("article:published_time") is not None,
    )


def integers(numbers: Iterable[int]) -> Ints:
    return np.fromiter(numbers, np.intp)
