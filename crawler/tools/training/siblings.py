"""Imagines what siblings would say of a page that has none, since few hosts in a public data set have two pages.

The chances are about those of the pages that do have siblings. Above all, a good part of the boilerplate is a page's
own, as teasers and bylines are, so that the model does not take all that is unshared for content.
"""

import numpy as np

from crawler.core.arrays import Floats, Ints, Mask, running
from crawler.core.content.engines import LABEL_LENGTH
from crawler.core.content.model.features import Evidence
from crawler.core.content.model.groups import BlockGroups

#: A crawl gives a page five siblings, and a small site or a caller of distill gives it fewer.
SIBLING_COUNTS = (1, 2, 5, 5, 5)

# The chance that a part of the boilerplate is the same on other pages: a menu, and anything with longer text.
_STEADY_MENU, _STEADY_TEXT = 0.9, 0.6
# Among the content, or this few blocks from it, that chance is so much smaller.
_NEAR, _NEAR_FACTOR = 3, 0.35
# The chance that a steady part is only on some of the siblings.
_PARTIAL = 0.15
# The chance that a label is shared in a part that changes, such as "Read more" in a teaser.
_STEADY_LABEL = 0.5
# The most that a page has of shared labels in its content, and of shared longer blocks.
_CONTENT_LABELS, _CONTENT_TEXT = 0.3, 0.03
# The chance that a short text stands elsewhere on some siblings.
_ELSEWHERE = 0.08


def imagined_evidence(groups: BlockGroups, content: Mask, random: np.random.Generator) -> Evidence | None:
    siblings, count = random.choice(SIBLING_COUNTS), groups.count
    parts = boilerplate_parts(groups, content, int(random.integers(1, 5)))
    is_short = groups.size <= LABEL_LENGTH
    inside = groups.positions[content]
    is_near = (inside[0] - _NEAR <= groups.positions) & (groups.positions <= inside[-1] + _NEAR)

    def by_part() -> Floats:
        return random.random(int(parts.max()) + 1)[parts]

    def some(chances: Floats) -> Floats:
        shares: Floats = np.ceil(chances * siblings) / siblings
        return shares

    is_menu = (np.bincount(parts, groups.size) <= LABEL_LENGTH / 2 * np.bincount(parts))[parts]
    chance = np.where(is_menu, _STEADY_MENU, _STEADY_TEXT) * np.where(is_near, _NEAR_FACTOR, 1)
    is_steady = by_part() < chance ** random.uniform(0.2, 1.8)
    # Blocks with one text are shared or not together.
    luck = random.random(count)[groups.page.twins]
    is_label = is_short & (groups.link_share < 0.5) & (luck < _STEADY_LABEL)
    in_content = luck < random.random() * np.where(is_short, _CONTENT_LABELS, _CONTENT_TEXT)
    # What is near the content is only on the siblings of the page's own kind.
    akin = np.where(is_near, some(np.minimum(2 * random.random(1), 1)), 1)
    reach = np.where(by_part() < _PARTIAL, some(by_part()), akin)
    marked = np.where(content, in_content, is_steady | is_label) * reach
    shared = np.maximum(marked, (is_short & (random.random(count) < _ELSEWHERE)) * some(random.random(count)))
    return Evidence(np.minimum(shared / marked.max(), 1), marked / marked.max()) if marked.any() else None


def boilerplate_parts(groups: BlockGroups, content: Mask, levels: int) -> Ints:
    """Group the boilerplate by its widest container, at most ``levels`` up, that holds no content."""
    before = running(content.astype(float))
    is_free = before[groups.page.end] == before[groups.page.first]
    parts = groups.own
    for boxes in groups.ancestors[:levels]:
        parts = np.where(is_free[boxes], boxes, parts)
    return parts
