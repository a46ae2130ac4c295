"""Alters a page. Data sets favour long pages, but a site is full of news briefs and lists of two products."""

from dataclasses import replace

import numpy as np

from crawler.core.arrays import Floats, Ints, Mask, running
from crawler.core.content.model.groups import NEAR, BlockGroups
from crawler.core.content.model.table import BlockTable

# The least and the most words of content that are left, before the entry that they end in is completed.
_WORDS = (8, 300)
# A container of at most so many blocks is one entry, such as a product's card.
_ENTRY_BLOCKS = 8
# At most this share of the menus, footers and other parts of the boilerplate goes too.
_MOST_PARTS = 0.8
# At most this share of the boxes is given a wrong name.
_MISNAMED = 0.3

_OF_BLOCKS = ("indices", "lengths", "linked", "pieces", "headings", "replies", "opener_labels")


def thinned_blocks(groups: BlockGroups, content: Mask, words: Floats, random: np.random.Generator) -> Mask:
    """Choose the blocks that stay: the start of the content, the headline, and some of the boilerplate."""
    last = groups.positions[content][-1]
    cut = min(int((words * content).cumsum().searchsorted(np.exp(random.uniform(*np.log(_WORDS))))), last)
    start, end = groups.starts[NEAR, cut], groups.ends[NEAR, cut]
    stays = (groups.positions < (end if end - start <= _ENTRY_BLOCKS else cut + 1)) | (groups.positions > last)
    parts = _boilerplate_parts(groups, content, int(random.integers(2, 8)))
    stays &= content | (random.random(parts.max() + 1)[parts] > _MOST_PARTS * random.random())
    chosen: Mask = stays | (groups.positions == groups.page.headline)
    return chosen


def _boilerplate_parts(groups: BlockGroups, content: Mask, levels: int) -> Ints:
    """Group the boilerplate by its widest container, at most ``levels`` up, that holds no content."""
    before = running(content.astype(float))
    is_free = before[groups.page.end] == before[groups.page.first]
    parts = groups.own
    for boxes in groups.ancestors[:levels]:
        parts = np.where(is_free[boxes], boxes, parts)
    return parts


def misnamed(page: BlockTable, random: np.random.Generator) -> BlockTable:
    """Give some boxes the names of others, as when an article is in a wrapper called "with-sidebar"."""
    is_div = np.array([label.startswith("div ") for label in page.labels])[page.box_labels]
    labels, chosen = page.box_labels.copy(), is_div & (random.random(len(is_div)) < _MISNAMED * random.random())
    labels[chosen] = random.choice(labels[is_div], chosen.sum())
    return replace(page, box_labels=labels)


def only(page: BlockTable, stays: Mask) -> BlockTable:
    """Give the table of the page as it would be with these blocks alone."""
    blocks, before = np.flatnonzero(stays), running(stays.astype(float)).astype(np.intp)
    is_left = before[page.end] > before[page.first]
    boxes, renumbered = np.flatnonzero(is_left), is_left.cumsum() - 1
    is_cut = ~is_left & is_left[page.parents] & (page.end > page.first)

    def less_what_was_cut(counts: Ints, least: int) -> Ints:
        lost = running(np.bincount(page.first[is_cut], counts[is_cut], len(stays)).astype(float))
        left: Ints = np.maximum(counts - lost[page.end] + lost[page.first], least).astype(np.intp)
        return left[boxes]

    _, firsts, groups = np.unique(page.twins[blocks], return_index=True, return_inverse=True)
    return replace(
        page,
        texts=[page.texts[block] for block in blocks],
        endings="".join(page.endings[block] for block in blocks),
        **{name: getattr(page, name)[blocks] for name in _OF_BLOCKS},
        twins=firsts[groups],
        boxes=renumbered[page.boxes[blocks]],
        box_labels=page.box_labels[boxes],
        parents=renumbered[page.parents[boxes]],
        first=before[page.first[boxes]],
        end=before[page.end[boxes]],
        elements=less_what_was_cut(page.elements, 1),
        images=less_what_was_cut(page.images, 0),
        headline=int(before[page.headline]) if page.headline >= 0 else -1,
    )
