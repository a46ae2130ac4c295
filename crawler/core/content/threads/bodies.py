"""Finds what each writer wrote: the box that all posts have beside their byline, and that holds most of their text."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from crawler.core.content.marks.markup import MAX_LINE, around, is_quoted
from crawler.core.content.marks.times import LABEL_REACH, MODIFIED
from crawler.core.dom import tags
from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Block, Element
from crawler.core.layout.shapes import label_of
from crawler.core.values.dates import next_date

# What a quotation, a signature or a subject weighs, beside a writer's own words.
_BORROWED = 0.2
# What a text weighs for a box further out, in which other posts have theirs with no wrapper.
_WRAPPED = 0.6
# So many elements above a text say whether it is a signature.
_SIGNATURE_LEVELS = 3
# Marks the kind of a text that has no box to itself, and so stands right beside its byline.
_LOOSE = "in "

# Writers make these themselves, whatever class they are given.
_WRITTEN = tags.HEADINGS | {"p", "pre", "ul", "ol", "li", "figure", "figcaption"}
_SIGNATURE = re.compile(r"(?<!has-)(?<!no-)signat|(?<![a-z])sig(?![a-z])", re.I)


class Body(NamedTuple):
    blocks: range
    #: Those that were written or quoted. The others are in widgets, such as a link's preview.
    written: set[int]


class _Place(NamedTuple):
    """What the markup around a block says of it."""

    #: The kind of the nearest box that the template made, and those of all boxes around it that have no byline.
    holder: str
    kinds: list[str]
    is_quoted: bool
    is_signature: bool


class Bodies:
    """``bylines`` are the blocks that have the posts' marks, and ``weights`` how much each block looks like writing."""

    def __init__(self, document: Document, posts: Sequence[range], bylines: set[int], weights: Sequence[float]) -> None:
        self._document, self._bylines = document, bylines
        self._signed = set[Element]()
        self._places: dict[Element, _Place] = {}
        for index in bylines:
            element: Element | None = document.blocks[index].element
            while element and element not in self._signed:
                self._signed.add(element)
                element = element.parent
        self._kind = self._vote(
            [[b for b in document.blocks[p.start : p.stop] if weights[b.index]] for p in posts], weights
        )

    @property
    def are_boxes(self) -> bool:
        return not self._kind.startswith(_LOOSE)

    def of(self, post: range) -> Body | None:
        """Give what a post has in boxes of the usual kind."""
        inside, own = list[int](), list[int]()
        for block in self._document.blocks[post.start : post.stop]:
            if block.index in self._bylines or block.hidden:
                continue
            holder, kinds, is_quotation, is_signed = self._place(block)
            is_usual = holder == self._kind
            is_inside = is_usual or (self._kind in kinds if self.are_boxes else is_quotation)
            if is_inside and not is_signed and not is_edit_note(block):
                inside.append(block.index)
                if is_usual or block.kind == "code" or (is_quotation and not _is_control(block)):
                    own.append(block.index)
        return Body(range(inside[0], inside[-1] + 1), set(own)) if inside else None

    def _vote(self, posts: list[list[Block]], weights: Sequence[float]) -> str:
        """Each post names its heaviest kinds. One long post must not outvote the others."""
        held = [[(self._place(block), block) for block in post] for post in posts if post]
        posts_with = Counter(kind for post in held for kind in {place.holder for place, _ in post})
        tallies = [defaultdict[str, float](float) for _ in held]
        for tally, post in zip(tallies, held, strict=True):
            for (kind, _, is_quotation, is_signed), block in post:
                # Some forums set every post as a quotation.
                is_quotation = is_quotation and 2 * posts_with[kind] < len(held)
                is_borrowed = is_quotation or is_signed or block.kind == "heading"
                tally[kind] += weights[block.index] * (_BORROWED if is_borrowed else 1)
        heaviest = {max(tally, key=tally.__getitem__) for tally in tallies}
        votes = defaultdict[str, float](float)
        for tally, post in zip(tallies, held, strict=True):
            kind, kinds, _, _ = max((place for place, _ in post), key=lambda place: tally[place.holder])
            for outer in (box for box in kinds if box in heaviest and box != kind):
                tally[outer] += _WRAPPED * tally[kind]
            for kind, weight in tally.items():
                votes[kind] += math.sqrt(weight)
        return max(votes, key=votes.__getitem__, default=_LOOSE)

    def _place(self, block: Block) -> _Place:
        if (place := self._places.get(element := block.element)) is None:
            kinds, holder, box = list[str](), None, element
            while box not in self._signed and (outer := box.parent):
                kinds.append(_kind_of(box))
                # A box with no class must be all that is beside the byline.
                is_last = outer in self._signed or outer.parent is None
                if holder is None and box.tag not in _WRITTEN and (box.classes or is_last):
                    holder = kinds[-1]
                box = outer
            holder = holder or _LOOSE + _kind_of(box)
            place = self._places[element] = _Place(holder, kinds, is_quoted(element), is_signature(block))
        return place


def is_signature(block: Block) -> bool:
    return any(_names_signature(element.classes) for element in around(block.element, _SIGNATURE_LEVELS))


@lru_cache(maxsize=1024)
def _names_signature(classes: str) -> bool:
    return _SIGNATURE.search(classes) is not None


def is_edit_note(block: Block) -> bool:
    is_note = len(block.text) <= MAX_LINE and MODIFIED.search(block.text[:LABEL_REACH].lower())
    return bool(is_note and next_date(block.text, 0, len(block.text)))


def _is_control(block: Block) -> bool:
    """What unfolds a long quotation is a link that leads nowhere."""
    holder = block.texts[0].parent
    return len(block.texts) == 1 and holder.tag in ("a", "button") and holder.get("href") in ("", "#")


def _kind_of(box: Element) -> str:
    if box.classes or box.parent is None:
        return label_of(box.tag, box.classes)
    return f"{box.tag} {box.parent.tag}"
