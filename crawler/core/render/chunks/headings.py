"""Tells which blocks head a section, and how far each reaches."""

import math

from crawler.core.dom.nodes import Block, Element
from crawler.core.dom.widgets import is_admonition
from crawler.core.render.outline import heading_level

# What a heading in one of these names ends with it.
_BOXES = frozenset({"aside", "blockquote", "details", "dl", "figure"})
# Each box has levels of its own, below those around it: one for an entry, and six for headings.
_LEVELS = 7


def level_of(block: Block) -> int:
    """Give 0 for a block that heads nothing."""
    if block.kind == "heading":
        return heading_level(block) + _LEVELS * len(_boxes(block))
    return _LEVELS * len(_boxes(block)) if _is_entry(block) else 0


def end_of(heading: Block) -> float:
    """Give the index of the first block that a heading cannot be above."""
    return next((box.end_block for box in _boxes(heading)), math.inf)


def _is_entry(block: Block) -> bool:
    """A term that can be linked to is an entry of a reference. The label of a footnote is none."""
    term = block.element
    is_term = term.tag == "dt" and term.first_block == block.index and bool(term.get("id"))
    return is_term and block.text[0] != "[" and any(map(str.isalpha, block.text))


def _boxes(block: Block) -> list[Element]:
    return [box for box in block.element.ancestors() if box.tag in _BOXES or is_admonition(box)]
