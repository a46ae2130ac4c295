"""How an element is read where its tag alone would mislead. The rules of this package say so, and the walk obeys."""

from dataclasses import dataclass
from typing import Literal

from crawler.core.dom.parser import ElementNode

Role = Literal[
    "dropped",  # It is no part of the text, for the reason in `text`.
    "text",  # It stands for `text`, whatever it holds.
    "formula",  # The same, where `text` is TeX between dollar signs.
    "call",  # It is the mark of `notes`, and has no text.
    "note",  # A block that is called by a mark, which says `text`.
    "tip",  # A block that pops up beside a control or a label.
    "listing",  # One block of code, in the language in `text` if a label names it.
    "line",  # A line of a listing.
    "inline",  # It starts no block, whatever its tag.
    "apart",  # It does not run into the text before it.
    "tag",  # A block that is read as the tag in `text`.
    "own-line",  # Its style gives it a line of its own.
    "verse",  # Its style keeps the line ends of its source.
    "quotation",  # A browser puts the two marks in `text` around it.
    "label",  # A block that names the panel after it.
    "panel",  # The panel of a tab or an accordion, which counts as shown.
]


@dataclass(frozen=True, slots=True)
class Reading:
    role: Role
    text: str = ""
    notes: tuple[ElementNode, ...] = ()
    #: Whether a listing's lines end only at ``<br>``, since no style keeps its white space.
    is_collapsed: bool = False


Readings = dict[ElementNode, Reading]

APART, INLINE, LINE = Reading("apart"), Reading("inline"), Reading("line")
OWN_LINE, VERSE = Reading("own-line"), Reading("verse")
