"""Chooses each post's name and time. A kind of mark that most posts have, and that looks right in them, wins."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import attrgetter

from msgspec.structs import replace

from crawler.core.content.marks.markup import Mark, around
from crawler.core.content.threads.division import SURE_NAME

# A mark's own score and its kind's must add up to this.
_LEAST_NAME, _LEAST_TIME = 1.6, 0.5
# A mark whose kind few posts have, as in an opening post, counts this share of its own score in place of that.
_ALONE = 0.4
# What a name gains in the line of the time, and in the line before or after it.
_BESIDE_TIME = (1.2, 0.9)
# What a kind of name loses if it is one word in so many posts, as a button's label is.
_ALL_THE_SAME, _MANY = 1.5, 3
# What it loses if one post has that many of it, as of the comments on an answer.
_CROWDED = 2.0
#: The share of posts that have a name of the usual kind. Guests' have other markup.
NEARLY_ALL = 0.8

_NUMBER = re.compile(r"(?<![\w-])\d+\b")
_BLOCK = attrgetter("block")


@dataclass(frozen=True, slots=True)
class Signature:
    name: Mark | None
    time: Mark | None

    @property
    def author(self) -> str | None:
        return self.name.value if self.name else None

    @property
    def published(self) -> str | None:
        return self.time.value if self.time else None

    @property
    def is_sure(self) -> bool:
        return self.time is not None or (self.name is not None and self.name.score >= SURE_NAME)

    @property
    def blocks(self) -> set[int]:
        return {mark.block for mark in (self.name, self.time) if mark and mark.is_shown}


def signatures(posts: Sequence[range], names: Sequence[Mark], times: Sequence[Mark]) -> list[Signature]:
    names = _without_controls(names)
    when = _choose([_within(times, post) for post in posts], _LEAST_TIME, _in_order)
    found = [[_near(name, time) for name in _within(names, post)] for post, time in zip(posts, when, strict=True)]
    return list(map(Signature, _choose(found, _LEAST_NAME, _varied), when))


def usual_blocks(signed: Sequence[Signature]) -> set[int]:
    """Give the blocks of the marks that stand where the other posts' do. A quoted name is not in every post."""
    found = set[int]()
    for marks, share in (([s.time for s in signed], 0.5), ([s.name for s in signed], NEARLY_ALL)):
        counts = Counter(mark.key for mark in marks if mark)
        found.update(m.block for m in marks if m and m.is_shown and counts[m.key] >= share * len(signed))
    return found or {index for signature in signed for index in signature.blocks}


def _without_controls(names: Sequence[Mark]) -> list[Mark]:
    """One word that links to several places is a control, as "Find" is. One writer's name has one link."""
    kinds = defaultdict[str, list[Mark]](list)
    for name in names:
        kinds[name.key].append(name)
    controls = {key for key, marks in kinds.items() if _are_one_word(marks) and len(_links_of(marks)) > 1}
    return [name for name in names if name.key not in controls]


def _are_one_word(names: list[Mark]) -> bool:
    return len(names) >= _MANY and len({name.value for name in names}) == 1


def _links_of(names: list[Mark]) -> set[str]:
    return {holder.get("href") for name in names for holder in around(name.element, 3) if holder.tag == "a"}


def _within(marks: Sequence[Mark], post: range) -> Sequence[Mark]:
    return marks[bisect_left(marks, post.start, key=_BLOCK) : bisect_left(marks, post.stop, key=_BLOCK)]


def _near(name: Mark, time: Mark | None) -> Mark:
    distance = abs(name.block - time.block) if time else len(_BESIDE_TIME)
    return replace(name, score=name.score + _BESIDE_TIME[distance]) if distance < len(_BESIDE_TIME) else name


def _choose(posts: Sequence[Sequence[Mark]], least: float, bonus: Callable[[list[Mark]], float]) -> list[Mark | None]:
    kinds, crowded = defaultdict[str, list[Mark]](list), set[str]()
    for marks in posts:
        own = defaultdict[str, list[Mark]](list)
        for mark in marks:
            own[mark.key].append(mark)
        for key, alike in own.items():
            kinds[key].append(max(reversed(alike), key=lambda m: (m.score, -m.block)) if alike[1:] else alike[0])
            if len(alike) >= _MANY:
                crowded.add(key)
    agreed = {
        key: (sum(m.score for m in marks) + len(marks) * bonus(marks)) / len(posts) for key, marks in kinds.items()
    }
    chosen = []
    for marks in posts:
        scores = [
            mark.score + max(agreed[mark.key], _ALONE * mark.score) - _CROWDED * (mark.key in crowded) for mark in marks
        ]
        best = max(scores, default=0)
        chosen.append(marks[scores.index(best)] if best >= least else None)
    return chosen


def _in_order(times: list[Mark]) -> float:
    """Posts come in the order of their times. The days on which their writers joined do not."""
    values = [time.value for time in times if time.value]
    return float(len(values) >= _MANY and values in (sorted(values), sorted(values, reverse=True)))


def _varied(names: list[Mark]) -> float:
    """Writers differ in more than a number, as "Post 12" and "Post 13" do not."""
    is_numbering = len(names) > 1 and all(_NUMBER.search(name.value or "") for name in names)
    return -_ALL_THE_SAME * (_are_one_word(names) + 2 * is_numbering)
