"""The learned engine."""

import numpy as np

from crawler.core.arrays import Floats, Mask, sigmoid
from crawler.core.content.engines import LABEL_LENGTH
from crawler.core.content.model.confidence import confidence
from crawler.core.content.model.features import Evidence
from crawler.core.content.model.groups import BlockGroups
from crawler.core.content.model.network import Pools, one_thread
from crawler.core.content.model.site import place_table, site_evidence
from crawler.core.content.model.weights import Model
from crawler.core.content.selection import Lean, Verdict
from crawler.core.dom.document import Document
from crawler.core.layout.template.overlay import Overlay
from crawler.core.layout.template.places import PlaceTable

# The belief above which a block is kept.
_THRESHOLDS = {"precision": 0.8, "balanced": 0.45, "recall": 0.12}
# An article has one body, so what is in doubt beside it is more often clutter. This raises 0.45 to about 0.57.
_ARTICLE_POWER = 0.7
# By whether a block is kept, and whether most siblings mark it.
_REASONS = ("boilerplate", "content", "template", "label")


def learned(
    document: Document, groups: BlockGroups | None, overlay: Overlay | None, model: Model, lean: Lean
) -> Verdict:
    reasons, scores = [block.hidden or "" for block in document.blocks], [0.0] * len(document.blocks)
    if groups is None:
        return Verdict(reasons, scores, 0.0)
    evidence = site.layout if (site := site_evidence(document, groups, overlay)) else None
    with one_thread():
        beliefs = model.judge(groups, site)
    kept = choose(groups, beliefs, evidence, lean)
    codes = kept + 2 * (evidence.marked > 0.5 if evidence else 0)
    for index, code, belief in zip(groups.page.indices.tolist(), codes.tolist(), beliefs.tolist(), strict=True):
        reasons[index], scores[index] = _REASONS[code], belief
    return Verdict(reasons, scores, confidence(groups, beliefs, kept, model.calibration))


def judged_places(document: Document, groups: BlockGroups | None, model: Model) -> PlaceTable | None:
    """Judge a page by itself, so that it can tell the pages of its layout which places hold content."""
    if groups is None or model.review is None:
        return None
    with one_thread():
        return place_table(document, groups, sigmoid(model.first_look(groups, Pools(groups))))


def choose(groups: BlockGroups, beliefs: Floats, evidence: Evidence | None, lean: Lean = "balanced") -> Mask:
    """Keep the blocks that are believed in. Where the model believes in none, the best of them will do."""
    best = beliefs.max(initial=0, where=groups.positions != groups.page.headline)
    kept: Mask = beliefs > best * _THRESHOLDS[lean] ** (_ARTICLE_POWER if groups.page.is_article else 1)
    return kept & ~_shared_margins(groups, kept, evidence) if evidence else kept


def _shared_margins(groups: BlockGroups, kept: Mask, evidence: Evidence) -> Mask:
    """Find what every sibling has too, before or after the page's own content. However well it reads, it is template.

    Only a label may lead into the content, and nothing that is shared trails it.
    """
    is_shared = evidence.marked == 1
    own = np.flatnonzero(kept & ~is_shared & (groups.positions != groups.page.headline))
    if not len(own):
        return np.zeros_like(kept)
    leads = (groups.positions < own[0]) & (groups.size > LABEL_LENGTH)
    margins: Mask = is_shared & (leads | (groups.positions > own[-1]))
    return margins
