"""The learned engine."""

import numpy as np

from crawler.dom.document import Document
from crawler.extract.content.arrays import Floats, Mask
from crawler.extract.content.confidence import confidence
from crawler.extract.content.features import Evidence
from crawler.extract.content.frame import Frame
from crawler.extract.content.model import Model
from crawler.extract.content.network import one_thread
from crawler.extract.content.selection import Lean, Verdict
from crawler.extract.content.survey import Survey
from crawler.extract.template.overlay import Overlay

# The belief above which a block is kept.
_THRESHOLDS = {"precision": 0.8, "balanced": 0.45, "recall": 0.12}
# By whether a block is kept, and whether most siblings mark it.
_REASONS = ("boilerplate", "content", "template", "label")


def learned(document: Document, page: Survey | None, overlay: Overlay | None, model: Model, lean: Lean) -> Verdict:
    reasons, scores = [block.hidden or "" for block in document.blocks], [0.0] * len(document.blocks)
    if page is None:
        return Verdict(reasons, scores, 0.0)
    frame, evidence = Frame(page), evidence_of(overlay, page)
    with one_thread():
        beliefs = model.judge(frame, evidence)
    kept = choose(frame, beliefs, evidence, lean)
    codes = kept + 2 * (evidence.marked > 0.5 if evidence else 0)
    for index, code, belief in zip(page.indices.tolist(), codes.tolist(), beliefs.tolist(), strict=True):
        reasons[index], scores[index] = _REASONS[code], belief
    return Verdict(reasons, scores, confidence(frame, beliefs, kept, model.calibration))


def evidence_of(overlay: Overlay | None, page: Survey) -> Evidence | None:
    if overlay is None or not overlay.siblings:
        return None
    shared, marked = np.array([overlay.shared, overlay.marked])[:, page.indices] / len(overlay.siblings)
    return Evidence(shared, marked)


def choose(frame: Frame, beliefs: Floats, evidence: Evidence | None, lean: Lean = "balanced") -> Mask:
    """Keep the blocks that are believed in. Where the model believes in none, the best of them will do."""
    best = beliefs.max(initial=0, where=frame.positions != frame.page.headline)
    return beliefs > _THRESHOLDS[lean] * best
