"""The engine that keeps whatever the template does not have."""

import numpy as np

from crawler.core.arrays import Mask, running
from crawler.core.content.engines import LABEL_LENGTH
from crawler.core.content.selection import KEPT, Lean, Verdict
from crawler.core.dom import tags
from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Block
from crawler.core.layout.template.fingerprint import fingerprint
from crawler.core.layout.template.template import Template

# It cannot judge its own work, so it reports about what it scores on average.
_CONFIDENCE = 0.9
# The share of the layout's pages that must have a block.
_VOTES = {"precision": 0.0, "balanced": 0.5, "recall": 1.0}
# Shorter text that differs from the siblings' may be just a highlighted menu item or a date.
_OWN_LENGTH = 60


def subtract(document: Document, template: Template, lean: Lean) -> Verdict:
    """Keep what the siblings do not share, and the labels in between."""
    marks = _marks(document, template, max(1, _VOTES[lean] * len(template.pages)))
    reasons = [block.hidden or ("template" if marks[block.index] else "content") for block in document.blocks]
    own = [b for b in document.blocks if reasons[b.index] == "content" and 2 * b.link_length < len(b.text)]
    for block in reversed(document.blocks[own[0].index : own[-1].index] if own else []):
        if reasons[block.index] == "template" and _is_label(block, reasons):
            reasons[block.index] = "label"
    return Verdict.of(reasons, _CONFIDENCE)


def _marks(document: Document, template: Template, least: float) -> Mask:
    """Mark the shared blocks, and all of each subtree that is nearly all shared and has nothing of the page's own."""
    shared = template.shared_in(document)
    is_own, lengths = np.zeros(len(shared)), np.array([len(block.text) for block in document.blocks])
    is_own[_own_blocks(document, shared)] = 1
    marks: Mask = np.array(shared) >= least
    total, same, own = running(np.array([lengths, lengths * marks, is_own]))
    for box in document.boxes:
        first, end = box.first_block, box.end_block
        is_same = same[end] - same[first] >= template.threshold * (total[end] - total[first])
        if is_same and own[end] == own[first] and box.tag in tags.BLOCK:
            marks[first:end] = True
    marks[is_own > 0] = False
    return marks


def _own_blocks(document: Document, shared: list[int]) -> list[int]:
    """Find what is most clearly the page's own, among the blocks that the fewest siblings have.

    That is its headings with the text below them, what is in ``<main>``, and its longest prose.
    """
    fewest, prose = min(shared), fingerprint(document, whole=True).prose
    rare = [block for block, count in zip(document.blocks, shared, strict=True) if count == fewest]
    mains = document.find("main")[:1]
    own, below_heading = list[int](), False
    for block in rare:
        if prose[block.index] or block.tag == "h1":
            if below_heading or block.kind == "heading" or any(main.contains(block.element) for main in mains):
                own.append(block.index)
            below_heading = block.kind == "heading"
    longest = max(rare, key=lambda block: (prose[block.index], len(block.text))).index
    return [*own, longest] if not own or prose[longest] >= _OWN_LENGTH else own


def _is_label(block: Block, reasons: list[str]) -> bool:
    """A label is short, is no link, and shares its parent, or its table, with the content that it announces."""
    if block.link_length or len(block.text) > LABEL_LENGTH:
        return False
    around = block.element.parent or block.element
    while around.parent and around.tag in ("tr", "thead", "tbody"):
        around = around.parent
    return block.index + 1 < around.end_block and reasons[block.index + 1] in KEPT
