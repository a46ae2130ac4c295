"""Finds what each writer wrote: the box that all posts have beside their byline, and that holds most of their text."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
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


class Bodies:
    """``bylines`` are the blocks that have the posts' marks, and ``weights`` how much each block looks like writing."""

    def __init__(self, document: Document, posts: Sequence[range], bylines: set[int], weights: Sequence[float]) -> None:
        self._document, self._bylines = document, bylines
        self._signed = set[Element]()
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
            if block.index in self._bylines or block.hidden or is_edit_note(block) or is_signature(block):
                continue
            is_quotation = is_quoted(block.element)
            is_usual = self._holder(block) == self._kind
            is_held = self.are_boxes and self._kind in map(_kind_of, self._unsigned(block))
            if is_usual or is_held or (is_quotation and not self.are_boxes):
                inside.append(block.index)
                if is_usual or block.kind == "code" or (is_quotation and not _is_control(block)):
                    own.append(block.index)
        return Body(range(inside[0], inside[-1] + 1), set(own)) if inside else None

    def _vote(self, posts: list[list[Block]], weights: Sequence[float]) -> str:
        """Each post names its heaviest kinds. One long post must not outvote the others."""
        held = [[(self._holder(block), block) for block in post] for post in posts if post]
        posts_with = Counter(kind for post in held for kind in {kind for kind, _ in post})
        tallies = [defaultdict[str, float](float) for _ in held]
        for tally, post in zip(tallies, held, strict=True):
            for kind, block in post:
                # Some forums set every post as a quotation.
                is_quotation = is_quoted(block.element) and 2 * posts_with[kind] < len(held)
                is_borrowed = is_quotation or is_signature(block) or block.kind == "heading"
                tally[kind] += weights[block.index] * (_BORROWED if is_borrowed else 1)
        heaviest = {max(tally, key=tally.__getitem__) for tally in tallies}
        votes = defaultdict[str, float](float)
        for tally, post in zip(tallies, held, strict=True):
            kind, block = max(post, key=lambda found: tally[found[0]])
            for outer in (box for box in map(_kind_of, self._unsigned(block)) if box in heaviest and box != kind):
                tally[outer] += _WRAPPED * tally[kind]
            for kind, weight in tally.items():
                votes[kind] += math.sqrt(weight)
        return max(votes, key=votes.__getitem__, default=_LOOSE)

    def _holder(self, block: Block) -> str:
        """Give the nearest box that the template made. One with no class must be all that is beside the byline."""
        boxes = self._unsigned(block)
        if made := [box for box in boxes if box.tag not in _WRITTEN and (box.classes or box is boxes[-1])]:
            return _kind_of(made[0])
        return _LOOSE + _kind_of((boxes and boxes[-1].parent) or block.element)

    def _unsigned(self, block: Block) -> list[Element]:
        """List the elements around a block that have no byline, from the innermost."""
        boxes, box = list[Element](), block.element
        while box not in self._signed and box.parent:
            boxes.append(box)
            box = box.parent
        return boxes


def is_signature(block: Block) -> bool:
    return any(_SIGNATURE.search(element.classes) for element in around(block.element, _SIGNATURE_LEVELS))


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
