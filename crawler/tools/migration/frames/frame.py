"""A frame is what surrounds the content window, level by level from ``<body>`` inwards."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import lru_cache
from hashlib import blake2b

from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Element
from crawler.tools.migration.frames.parts import Part, body_of, parts_of, tag_of

#: In place of one part: the content is whatever lies between the level's start and its end.
ANYTHING = "..."
#: An element with more parts than this holds content or a list, and is no level of a layout.
MAX_PARTS = 24

# A page may lack or add one part on a level, and one more for each three that the level has.
_PARTS_PER_DIFFERENCE = 3
# A part with an id or a class is known by it, wherever it stands.
_NAMED_ALLOWANCE = 2
# Rows and cells have nothing but their position, so one more or less is another layout.
_BY_POSITION = frozenset({"td", "th", "tr"})
_WRITTEN = re.compile(r"([^\[\]]*)\[\s*([^\s\[\]]+)\s*\]([^\[\]]*)")


@dataclass(frozen=True, slots=True)
class Level:
    """The labels of one element's parts. ``inner`` is the part that leads to the content."""

    before: tuple[str, ...]
    inner: str
    after: tuple[str, ...]

    @classmethod
    def around(cls, parts: Sequence[Part], position: int) -> "Level":
        labels = tuple(part.label for part in parts)
        return cls(labels[:position], labels[position], labels[position + 1 :])

    @classmethod
    def read(cls, text: str) -> "Level":
        if not (match := _WRITTEN.fullmatch(text)):
            raise ValueError(f"{text!r} must have one part in brackets, as in 'td [td]'")
        return cls(tuple(match[1].split()), match[2], tuple(match[3].split()))

    def __str__(self) -> str:
        return " ".join([*self.before, f"[{self.inner}]", *self.after])

    @property
    def labels(self) -> tuple[str, ...]:
        return (*self.before, self.inner, *self.after)

    @property
    def is_bare(self) -> bool:
        return not self.before and not self.after


Frame = tuple[Level, ...]


def name_of(frame: Frame) -> str:
    return blake2b("/".join(map(str, frame)).encode(), digest_size=4).hexdigest()


@lru_cache(maxsize=16384)
def difference(level: Level, seen: Level) -> int | None:
    """Count the parts that ``seen`` lacks or adds, or give ``None`` if it is another level altogether."""
    known = set(level.labels)
    # A label with no name stands for any name that the level does not mention.
    inner, *labels = (name if name in known else tag_of(name) for name in (seen.inner, *seen.before, *seen.after))
    if inner != level.inner:
        return None
    cut = len(seen.before)
    count = _edits(level.before, labels[:cut]) + _edits(level.after, labels[cut:])
    is_named = "#" in inner or "." in inner
    if not is_named and not level.is_bare and count == len(level.labels) - 1 + len(labels):
        return None  # Nothing around it is the same.
    allowed = 1 + (len(level.labels) - 1) // _PARTS_PER_DIFFERENCE + _NAMED_ALLOWANCE * is_named
    return count if count <= (0 if inner in _BY_POSITION else allowed) else None


def _edits(ours: Sequence[str], theirs: Sequence[str]) -> int:
    same = sum(block.size for block in SequenceMatcher(None, ours, theirs, autojunk=False).get_matching_blocks())
    return len(ours) + len(theirs) - 2 * same


@dataclass(frozen=True, slots=True)
class Fit:
    window: Element
    #: Of two frames that fit, the one with the higher figure is the more specific.
    specificity: int


class Fitting:
    """Lays frames over one page. Nothing inside a frame's window is looked at."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._parts: dict[Element, list[Part]] = {}

    def fit(self, frame: Frame) -> Fit | None:
        window, specificity = body_of(self._document), 0
        for level in frame:
            if window not in self._parts:
                self._parts[window] = parts_of(self._document, window)
            parts = self._parts[window]
            if level.inner == ANYTHING:
                if not _has_ends(level, parts):
                    return None
                specificity += len(level.labels) - 1
                continue
            choices = [
                (count, position, part.element)
                for position, part in enumerate(parts if len(parts) <= 2 * MAX_PARTS else ())
                if part.element and (count := difference(level, Level.around(parts, position))) is not None
            ]
            if not choices:
                return None
            count, _, window = min(choices)
            specificity += len(level.labels) - 2 * count
        return Fit(window, specificity)


def _has_ends(level: Level, parts: Sequence[Part]) -> bool:
    labels, end = tuple(part.label for part in parts), len(parts) - len(level.after)
    if level.is_bare:
        # No surroundings at all are told from unknown ones by the text that comes first.
        return len(parts) == 1 or (bool(parts) and parts[0].element is None)
    return end > len(level.before) and labels[: len(level.before)] == level.before and labels[end:] == level.after
