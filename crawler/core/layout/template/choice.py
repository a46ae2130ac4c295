"""Which pages of a site are a page's siblings?"""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from crawler.core.dom.skeleton import Skeleton

#: Two pages are of one layout if they have this share of their skeletons in common. A product and a category of one
#: shop have up to 0.65, and two posts of one blog seldom less than 0.8.
SAME_LAYOUT = 0.75
#: A page that has less than this in common with another is never counted to its layout, whatever lies between them.
NEAR_LAYOUT = 0.55
#: Pages of a page's own layout that it is compared with. More add nothing measurable.
SIBLINGS = 5
# Pages of one site share a fifth of their skeletons or more, and those of two sites seldom this much. Below it, no page
# is nearer than another, so the first ones serve: they have been read already.
_UNRELATED = 0.15
# Other layouts, with one page of each, show what the whole site has in common.
_OTHER_LAYOUTS = 3
# The full pools of a few hosts. Each skeleton takes some kilobytes as a set.
_KEPT_SKELETONS = 1024


def likeness(page: Skeleton, others: Iterable[Skeleton]) -> list[float]:
    """Give the share of their parts that a page has in common with each of the others."""
    parts = _parts(page)
    return [(common := len(parts & theirs)) / (len(parts) + len(theirs) - common) for theirs in map(_parts, others)]


@lru_cache(_KEPT_SKELETONS)
def _parts(skeleton: Skeleton) -> frozenset[int]:
    return frozenset(memoryview(skeleton).cast("I"))


def same_layout(page: Skeleton, others: Iterable[Skeleton]) -> list[int]:
    return [position for position, share in enumerate(likeness(page, others)) if share >= SAME_LAYOUT]


def choose_siblings(page: Skeleton, pool: Sequence[Skeleton], count: int = SIBLINGS) -> list[int]:
    """Choose ``count`` pages of the layout, or else the nearest to it, and then some of other layouts.

    Once ``pool`` has enough pages of the layout, what is added to it later changes nothing.
    """
    shares = [share * (share >= _UNRELATED) for share in likeness(page, pool)]
    near = sorted(range(len(pool)), key=lambda position: -min(shares[position], SAME_LAYOUT))[:count]
    is_whole = near and len(near) == count and shares[near[-1]] >= SAME_LAYOUT
    others: list[int] = []
    for position in range(near[-1] if is_whole else len(pool)):
        is_wanted = position not in near and len(others) < min(count, _OTHER_LAYOUTS)
        if is_wanted and not same_layout(pool[position], [page, *(pool[other] for other in others)]):
            others.append(position)
    return near + others


def first_of_layout(page: Skeleton, earlier: Sequence[Skeleton]) -> int | None:
    """Find the page that names a layout: the first that is like ``page``, or the first like that one, and so on.

    ``None`` means the page itself. It only looks backwards, so no later page changes the answer.
    """
    first, skeleton = None, page
    while akin := same_layout(skeleton, earlier[:first]):
        skeleton = earlier[akin[0]]
        if not is_near(page, skeleton):
            break
        first = akin[0]
    return first


def is_near(page: Skeleton, other: Skeleton) -> bool:
    return likeness(page, [other])[0] >= NEAR_LAYOUT


def may_be_chosen(page: Skeleton, pool: Sequence[Skeleton]) -> bool:
    """Tell whether a page that joins a pool is likely to become a sibling."""
    return len(pool) < SIBLINGS + _OTHER_LAYOUTS or max(likeness(page, pool)) >= _UNRELATED
