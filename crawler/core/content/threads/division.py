"""Cuts a page into posts: so that each has one mark of a byline, and a text of its own."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, pairwise
from operator import attrgetter

from msgspec import Struct

from crawler.core.content.entries import own_boxes
from crawler.core.content.marks.markup import Mark
from crawler.core.dom.nodes import Element
from crawler.core.layout.shapes import label_of

# A byline lies at most so deep in its post.
_DEPTH = 14
# A cut scores the sum of its posts' weights to this power. So it gains from more text, and from more posts.
_POWER = 0.8
# Each post costs this much, so that a byline with next to no text is better left in another post.
_COST = 2.0
# And this much more with no name in it, so that it takes in the column that its writer is in.
_NAMELESS = 2.0
# An opening post counts a little less than one that is cut like the others.
_OPENER = 0.85
# Posts that are runs of elements take in whatever lies between them, so they must be clearly better.
_RUNS = 0.88
# Only so many kinds of mark are tried, the commonest first.
_KINDS = 12
#: A name that scores this is known by its markup, or by a word before it.
SURE_NAME = 2.0

_INDEX = attrgetter("index")


class Part(Struct, frozen=True):
    #: The element that the post is, or starts with.
    element: Element
    blocks: range


def divide(
    times: Sequence[Mark], names: Sequence[Mark], weights: Sequence[float], believed: Sequence[bool], top: int
) -> list[Part]:
    """Give the posts that have one markup. What stands between the block ``top`` and them counts as one more.

    ``weights`` say how much each block looks like what somebody wrote, and ``believed`` whether it could be.
    """
    before, count = [0.0, *accumulate(weights)], [0, *accumulate(believed)]

    def worth(blocks: range) -> float:
        return float(max(0.0, before[blocks.stop] - before[blocks.start]) ** _POWER)

    sure = [name for name in names if name.score >= SURE_NAME]
    named = [name.block for name in sure]

    def cost(blocks: range) -> float:
        return _COST + _NAMELESS * (bisect_left(named, blocks.start) == bisect_left(named, blocks.stop) and bool(named))

    best, most = list[Part](), 0.0
    for cut, factor in _cuts([level for marks in _kinds(times, sure) for level in _levels(marks)]):
        parts = _alike(cut, worth)
        if len(parts) == 1 and (top in parts[0].blocks or not any(t.block in parts[0].blocks for t in times)):
            continue  # It is the page, or a menu with a user's name, and no reply.
        if 2 * sum(count[part.blocks.stop] > count[part.blocks.start] for part in parts) >= len(parts) > 0:
            score = factor * sum(worth(part.blocks) - cost(part.blocks) for part in parts)
            if (score := score + _OPENER * worth(range(top, parts[0].blocks.start))) >= most:
                best, most = parts, score
    return best


def _alike(parts: list[Part], worth: Callable[[range], float]) -> list[Part]:
    """Keep the posts of the weightiest markup. That of the first alone does not count."""
    labels, worths = (
        [label_of(part.element.tag, part.element.classes) for part in parts],
        defaultdict[str, float](float),
    )
    for label, part in zip(labels, parts, strict=True):
        worths[label] += worth(part.blocks)
    usual = max(labels[1:], key=worths.__getitem__, default=None)
    return [part for label, part in zip(labels, parts, strict=True) if label == usual]


def _kinds(times: Sequence[Mark], names: Sequence[Mark]) -> list[list[Mark]]:
    """Group the marks by their markup, and by less of it, since an opening post often has wrappers of its own."""
    kinds = defaultdict[tuple[int, str], list[Mark]](list)
    for number, marks in enumerate((names, times)):
        for mark in marks:
            kinds[number, mark.key].append(mark)
            kinds[number, mark.key.partition(" ")[0] + "*"].append(mark)
    distinct = {tuple(map(id, marks)): marks for marks in kinds.values() if len(marks) > 1}
    return sorted(distinct.values(), key=len)[-_KINDS:]


def _levels(marks: list[Mark]) -> Iterator[tuple[Element, ...]]:
    """Try the highest element that each mark has to itself, and each height above the marks."""
    elements = sorted({mark.element for mark in marks}, key=_INDEX)
    yield _with_blocks(own_boxes(elements))
    for _ in range(_DEPTH):
        if len(elements := sorted({element.parent or element for element in elements}, key=_INDEX)) < 2:
            break
        yield _with_blocks(elements)


def _with_blocks(elements: list[Element]) -> tuple[Element, ...]:
    return tuple([element for element in elements if element.end_block > element.first_block])


def _cuts(levels: list[tuple[Element, ...]]) -> Iterator[tuple[list[Part], float]]:
    """Most kinds of mark lead to the same boxes. Of equal cuts the last one wins, so only that is tried."""
    for boxes in reversed(dict.fromkeys(reversed(levels))):
        if len(boxes) > 1:
            yield _parts(boxes, [box.end_block for box in boxes]), 1.0
            yield _parts(boxes, [(box.parent or box).end_block for box in boxes]), _RUNS


def _parts(boxes: Sequence[Element], ends: list[int]) -> list[Part]:
    """A post ends where the next starts, also if that is an answer inside it."""
    limits = [following.first_block for _, following in pairwise(boxes)] + ends[-1:]
    parts = (Part(b, range(b.first_block, min(end, limit))) for b, end, limit in zip(boxes, ends, limits, strict=True))
    return [part for part in parts if part.blocks]
