"""The content step's verdict on a page."""

from dataclasses import dataclass, field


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
