"""The content step's verdict on a page."""

from dataclasses import dataclass, field, replace
from typing import Literal

from crawler.core.dom.nodes import Block

Lean = Literal["precision", "balanced", "recall"]

#: The reasons for which a block is in the text. Any other reason says why it is not.
KEPT = frozenset({"content", "label", "keep-rule"})


@dataclass(frozen=True, slots=True)
class Post:
    #: All of its blocks, kept or not, and those of them that show its author and its date.
    blocks: range
    byline: list[int]
    #: The blocks from the first that its writer wrote to the last.
    words: range
    is_signed_above: bool
    author: str | None
    published: str | None
    url: str | None

    def body(self, kept: list[int]) -> list[int]:
        """Leave the byline out of some of its blocks, and what stands above it, unless that is the text."""
        own = [index for index in kept if index not in self.byline]
        below = [index for index in own if index > max(self.byline, default=-1)]
        return below if self.is_signed_above else own


@dataclass(slots=True)
class Selection:
    """Blocks are named by their index, so that a selection can cross from one process to another."""

    #: The blocks of ``text``, in order.
    kept: list[int]
    #: For every block of the document, why it was kept or dropped.
    reasons: list[str]
    confidence: float
    #: The blocks of each reader's comment.
    comments: list[list[int]] = field(default_factory=list)
    #: The block that holds the headline, whether or not it is kept.
    headline: int | None = None
    #: For every block, the engine's own belief that it is content, from 0 to 1, before any rule.
    scores: list[float] = field(default_factory=list)
    page_type: str = "article"
    posts: list[Post] = field(default_factory=list)

    def moved(self, positions: list[int], blocks: list[Block]) -> "Selection":
        """Give this verdict on more ``blocks``, among which its own have these ``positions``. The rest is template."""
        reasons, scores = [block.hidden or "template" for block in blocks], [0.0] * len(blocks)
        for position, reason, score in zip(positions, self.reasons, self.scores, strict=True):
            reasons[position], scores[position] = reason, score

        def each(indices: list[int]) -> list[int]:
            return [positions[index] for index in indices]

        def span(indices: range) -> range:
            start = positions[indices.start] if indices.start < len(positions) else len(blocks)
            return range(start, positions[indices[-1]] + 1 if indices else start)

        return replace(
            self,
            kept=each(self.kept),
            reasons=reasons,
            comments=list(map(each, self.comments)),
            headline=None if self.headline is None else positions[self.headline],
            scores=scores,
            posts=[replace(p, blocks=span(p.blocks), byline=each(p.byline), words=span(p.words)) for p in self.posts],
        )


@dataclass(slots=True)
class Verdict:
    """What an engine says of each block. Rules then change ``reasons``."""

    reasons: list[str]
    scores: list[float]
    confidence: float
    #: Whether the page is so like the others of its layout that their template alone has decided.
    fits: bool = False
    #: The blocks that a sibling has too.
    repeated: frozenset[int] = frozenset()

    @classmethod
    def of(cls, reasons: list[str], confidence: float) -> "Verdict":
        """Make the verdict of an engine that only says yes or no."""
        return cls(reasons, [float(reason in KEPT) for reason in reasons], confidence)
