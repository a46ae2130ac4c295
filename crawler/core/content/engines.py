"""The engines that need no model."""

from crawler.core.content.selection import KEPT, Lean, Verdict
from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Block
from crawler.core.layout.template.overlay import Overlay
from crawler.core.text.alignment import align

# These engines cannot judge their own work, so they report about what they score on average.
_SUBTRACT_CONFIDENCE = 0.9
_TRAFILATURA_CONFIDENCE = 0.8
# "Parameters", "Posted by" and table headers are shorter than this; notices and promotions are longer.
LABEL_LENGTH = 40
# trafilatura may refuse a page that does not say "html" within this many characters.
_DOCTYPE_REACH = 50
# The share of the siblings that must mark a block.
_VOTES = {"precision": 0.0, "balanced": 0.5, "recall": 1.0}


def verbatim(document: Document) -> Verdict:
    return Verdict.of([block.hidden or "content" for block in document.blocks], 1.0)


def subtract(document: Document, overlay: Overlay, lean: Lean) -> Verdict:
    """Keep what the siblings do not mark, and the labels in between."""
    least = max(1, _VOTES[lean] * len(overlay.siblings))
    reasons = [
        block.hidden or ("template" if marked >= least else "content")
        for block, marked in zip(document.blocks, overlay.marked, strict=True)
    ]
    own = [b for b in document.blocks if reasons[b.index] == "content" and 2 * b.link_length < len(b.text)]
    for block in reversed(document.blocks[own[0].index : own[-1].index] if own else []):
        if reasons[block.index] == "template" and _is_label(block, reasons):
            reasons[block.index] = "label"
    return Verdict.of(reasons, _SUBTRACT_CONFIDENCE)


def _is_label(block: Block, reasons: list[str]) -> bool:
    """A label is short, is no link, and shares its parent, or its table, with the content that it announces."""
    if block.link_length or len(block.text) > LABEL_LENGTH:
        return False
    around = block.element.parent or block.element
    while around.parent and around.tag in ("tr", "thead", "tbody"):
        around = around.parent
    return block.index + 1 < around.end_block and reasons[block.index + 1] in KEPT


def trafilatura(document: Document, url: str | None, lean: Lean) -> Verdict:
    """Keep the blocks that trafilatura's text comes from, so that each still has its source range."""
    from trafilatura import extract

    source = document.source.encode("utf-8", "replace").decode()
    text = extract(
        source if "html" in source[:_DOCTYPE_REACH].lower() else f"<!doctype html>{source}",
        url=url,
        include_comments=False,
        favor_precision=lean == "precision",
        favor_recall=lean == "recall",
    )
    shares = align(["" if block.hidden else block.text for block in document.blocks], text or "")
    reasons = [
        block.hidden or ("content" if share >= 0.5 else "boilerplate")
        for block, share in zip(document.blocks, shares, strict=True)
    ]
    return Verdict(reasons, shares, _TRAFILATURA_CONFIDENCE)
