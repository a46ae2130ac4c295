"""The learned engine."""

import numpy as np

from crawler.core.arrays import Floats, Mask, sigmoid
from crawler.core.content.model.confidence import confidence
from crawler.core.content.model.features import describe
from crawler.core.content.model.groups import BlockGroups
from crawler.core.content.model.site import describe_in_site, is_in_new_place, place_table, with_beliefs
from crawler.core.content.model.weights import Model, load_model
from crawler.core.content.selection import Lean, Verdict
from crawler.core.dom.document import Document
from crawler.core.layout.template.fingerprint import fingerprint
from crawler.core.layout.template.places import PlaceTable
from crawler.core.layout.template.template import Template

# The belief above which a block is kept.
_THRESHOLDS = {"precision": 0.8, "balanced": 0.45, "recall": 0.12}
# An article has one body, so what is in doubt beside it is more often clutter. This raises 0.45 to about 0.57.
_ARTICLE_POWER = 0.7
# That no sibling has a block's place is weak evidence for it. It adds at most this to the page's own log odds.
_LEEWAY = 4.0
# By whether a block is kept, and whether most of the layout's pages have it.
_REASONS = ("boilerplate", "content", "template", "label")


def learned(
    document: Document, groups: BlockGroups | None, template: Template | None, model: Model, lean: Lean
) -> Verdict:
    reasons, scores = [block.hidden or "" for block in document.blocks], [0.0] * len(document.blocks)
    if groups is None:
        return Verdict(reasons, scores, 0.0)
    shared = np.array(template.shared_in(document))[groups.page.indices] if template else np.zeros(groups.count)
    is_usual = 2 * shared > shared.max()
    # Pages that have nothing in common say nothing of each other.
    if template and shared.any() and template.places:
        beliefs = _in_site(document, groups, template, model, is_usual)
    else:
        beliefs = sigmoid(model.alone(describe(groups, model.vocabulary.token_scores(groups), False), groups))
    kept = choose(groups, beliefs, lean)
    codes = kept + 2 * is_usual
    for index, code, belief in zip(groups.page.indices.tolist(), codes.tolist(), beliefs.tolist(), strict=True):
        reasons[index], scores[index] = _REASONS[code], belief
    return Verdict(reasons, scores, confidence(groups, beliefs, kept, model.calibration))


def _in_site(document: Document, groups: BlockGroups, template: Template, model: Model, is_usual: Mask) -> Floats:
    """A model that knows no site still decides on the page's own text. The shipped one judges what is shared."""
    inputs = describe(groups, model.vocabulary.token_scores(groups), True)
    logits, own = model.alone(inputs, groups), fingerprint(document, whole=True)
    evidence = describe_in_site(groups, own, table := place_table(document, groups), template, logits)
    forest = model.forest or load_model().forest
    assert forest is not None
    verdicts = forest.scores(np.vstack([inputs.T, evidence]))
    verdicts = np.where(is_in_new_place(groups, table, template), np.minimum(verdicts, logits + _LEEWAY), verdicts)
    return sigmoid(verdicts if model.forest else np.where(is_usual, np.minimum(verdicts, logits), logits))


def judged_places(document: Document, groups: BlockGroups, model: Model) -> PlaceTable:
    """Judge a page by itself, so that it can tell the pages of its layout which places hold content."""
    logits = model.alone(describe(groups, model.vocabulary.token_scores(groups), True), groups)
    return with_beliefs(place_table(document, groups), logits)


def choose(groups: BlockGroups, beliefs: Floats, lean: Lean = "balanced") -> Mask:
    """Keep the blocks that are believed in. Where the model believes in none, the best of them will do."""
    best = beliefs.max(initial=0, where=groups.positions != groups.page.headline)
    kept: Mask = beliefs > best * _THRESHOLDS[lean] ** (_ARTICLE_POWER if groups.page.is_article else 1)
    return kept
