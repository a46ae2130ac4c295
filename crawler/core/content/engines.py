"""The engines that need neither a model nor a template."""

from crawler.core.content.selection import Lean, Verdict
from crawler.core.dom.document import Document
from crawler.core.text.alignment import align

# It cannot judge its own work, so it reports about what it scores on average.
_TRAFILATURA_CONFIDENCE = 0.8
# "Parameters", "Posted by" and table headers are shorter than this; notices and promotions are longer.
LABEL_LENGTH = 40
# trafilatura may refuse a page that does not say "html" within this many characters.
_DOCTYPE_REACH = 50


def verbatim(document: Document) -> Verdict:
    return Verdict.of([block.hidden or "content" for block in document.blocks], 1.0)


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
