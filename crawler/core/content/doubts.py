"""Lets a page's type decide on the text that the model is not sure of."""

from crawler.core.content.selection import KEPT, Verdict
from crawler.core.content.types.shaping import LISTS
from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Block

# So many dropped blocks part two stretches of text, unless those are paragraphs of one box.
_GAP = 3
# The belief that a stretch apart from the body needs on average, as a share of that in the page's best block.
_SURE = 0.78
# Articles have few labels in common, so text that most of them have needs this share.
_SURE_LABEL = 0.57
# A list or a service's page is made of many short parts, each of which looks like clutter. Its own parts need this one.
_LIKELY = 0.28


def settle_doubts(document: Document, verdict: Verdict, kind: str, headline: int | None) -> None:
    reasons, scores = verdict.reasons, verdict.scores
    if kind == "article":
        # The headline is no text, and the best of the text always stays.
        best = max((score for index, score in enumerate(scores) if index != headline), default=0)
        for index in verdict.repeated:
            if reasons[index] == "label" and scores[index] < _SURE_LABEL * best:
                reasons[index] = "template"
        _drop_islands(document, verdict, headline)
    elif kind in (*LISTS, "service"):
        least = _LIKELY * max(scores, default=0)
        for index, score in enumerate(scores):
            if score > least and reasons[index] == "boilerplate" and index not in verdict.repeated:
                reasons[index] = "content"


def _drop_islands(document: Document, verdict: Verdict, headline: int | None) -> None:
    """An article has one body, so doubtful text apart from it is clutter. A lead, below the headline, is spared."""
    if len(stretches := _stretches(document, verdict.reasons, headline)) < 2:
        return
    believed = [sum(len(block.text) * verdict.scores[block.index] for block in blocks) for blocks in stretches]
    body = stretches[believed.index(max(believed))]
    best = max(verdict.scores[block.index] for blocks in stretches for block in blocks)
    for blocks, belief in zip(stretches, believed, strict=True):
        is_lead = headline is not None and headline < blocks[0].index < body[0].index
        if blocks is not body and not is_lead and belief < _SURE * best * sum(len(block.text) for block in blocks):
            for block in blocks:
                verdict.reasons[block.index] = "boilerplate"


def _stretches(document: Document, reasons: list[str], headline: int | None) -> list[list[Block]]:
    stretches, dropped = list[list[Block]](), _GAP
    for block, reason in zip(document.blocks, reasons, strict=True):
        if block.index == headline:
            continue
        if reason not in KEPT:
            dropped += reason in ("boilerplate", "template")
            continue
        if not stretches or (dropped >= _GAP and stretches[-1][-1].element.parent is not block.element.parent):
            stretches.append([])
        stretches[-1].append(block)
        dropped = 0
    return stretches
