"""A page together with what the content step made of it, from which groups and rules are learned."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import accumulate, islice

from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Element
from crawler.tools.migration.frames.frame import ANYTHING, MAX_PARTS, Level
from crawler.tools.migration.frames.parts import Part, body_of, parts_of

# The way leads on into a part with this share of the content. The rest may be a byline, or the content step's mistake.
_BULK = 0.85
# Less of the content than this share is a stray line.
_TRIFLE = 0.03
# No frame is deeper. Tags that were left open are.
_MAX_LEVELS = 64
# A few of a part's texts and pictures are enough to know it again on another page.
_MAX_MARKS = 8


@dataclass(frozen=True, slots=True)
class JudgedPage:
    document: Document
    #: The blocks of the content, less the headline.
    kept: Collection[int]
    title: str | None = None
    headline: int | None = None
    #: The blocks of readers' comments.
    comments: Collection[int] = ()
    #: Blocks that the content step kept, but that open or close many pages. They are not in ``kept``.
    margins: Collection[int] = ()

    def share_in(self, element: Element) -> float:
        """Give the share of the content that is inside an element. Where there is none, all of it is."""
        blocks = self.document.blocks
        inside = sum(len(b.text) for b in blocks[element.first_block : element.end_block] if b.index in self.kept)
        return inside / sum(len(blocks[index].text) for index in self.kept) if self.kept else 1.0


@dataclass(frozen=True, slots=True)
class PathStep:
    """One element on the way from ``<body>`` to a page's content."""

    #: How it starts and ends, around all the parts that have content.
    ends: Level
    #: Its parts, if the way leads on into one of them.
    level: Level | None
    #: Hashes of the texts and pictures that are left behind there, and are not content.
    marks: frozenset[int] = frozenset()
    #: Whether content is left behind there too.
    is_lossy: bool = False


def trail_of(judged: JudgedPage) -> list[PathStep]:
    """Follow the content from the outside in. A page without content has no trail."""
    document, steps = judged.document, list[PathStep]()
    before = [0, *accumulate(text.end - text.start if text.block in judged.kept else 0 for text in document.texts)]
    window = body_of(document)
    while True:
        parts = parts_of(document, window)
        weights = [before[part.end_text] - before[part.first_text] for part in parts]
        if not (filled := [position for position, weight in enumerate(weights) if weight]):
            return steps
        labels = tuple(part.label for part in parts)
        ends = Level(labels[: filled[0]][:MAX_PARTS], ANYTHING, labels[filled[-1] + 1 :][-MAX_PARTS:])
        inner = parts[position := weights.index(max(weights))]
        has_prose = any(parts[position].element is None for position in filled)
        is_level = not has_prose and len(parts) <= MAX_PARTS and len(steps) < _MAX_LEVELS
        if inner.element is None or not is_level or max(weights) < _BULK * before[-1]:
            return [*steps, PathStep(ends, None)]
        marks = frozenset(hash(mark) for part in parts if part is not inner for mark in _marks(judged, part))
        steps.append(
            PathStep(ends, Level.around(parts, position), marks, sum(weights) - max(weights) > _TRIFLE * before[-1])
        )
        window = inner.element


def _marks(judged: JudgedPage, part: Part) -> Iterator[str]:
    document = judged.document
    texts = (text for text in document.texts[part.first_text : part.end_text] if text.block not in judged.kept)
    yield from (text.data.strip() for text in islice(texts, _MAX_MARKS))
    if part.element:
        pictures = [e for e in document.elements[part.element.index : part.element.end] if e.tag == "img"]
        yield from (picture.get("src").rpartition("/")[2] for picture in pictures[:_MAX_MARKS])
