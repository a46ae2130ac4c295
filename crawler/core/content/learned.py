"""The learned engine."""

from collections.abc import Callable

import numpy as np

from crawler.core.arrays import Floats, Mask, sigmoid
from crawler.core.content.model.confidence import confidence
from crawler.core.content.model.features import describe
from crawler.core.content.model.groups import BlockGroups
from crawler.core.content.model.placed import Placed, place_names
from crawler.core.content.model.site import describe_in_site, place_table, with_beliefs
from crawler.core.content.model.tree import BlockTree
from crawler.core.content.model.weights import Model, load_model
from crawler.core.content.selection import Lean, Verdict
from crawler.core.dom.document import Document
from crawler.core.layout.template.fingerprint import fingerprint
from crawler.core.layout.template.places import PlaceTable
from crawler.core.layout.template.template import KNOWN_LAYOUT, Template

# Unrelated pages share up to so many characters, such as "Home" and "Contact", though not in the same places. They say
# nothing of each other.
_BY_CHANCE = 200
# A belief this near to a half is unsure. A page fits if such text is at most this share of what it keeps.
_UNSURE, _UNSURE_SHARE = 0.25, 0.15
# The belief above which a block is kept.
_THRESHOLDS = {"precision": 0.8, "balanced": 0.45, "recall": 0.12}
# That no sibling has a block's place is weak evidence for it. It adds at most this to the page's own log odds.
_LEEWAY = 4.0
# By whether a block is kept, and whether most of the layout's pages have it.
_REASONS = ("boilerplate", "content", "template", "label")


def learned(
    document: Document,
    page: BlockTree | None,
    groups_of: Callable[[], BlockGroups | None],
    template: Template | None,
    model: Model,
    lean: Lean,
) -> Verdict:
    """``groups_of`` reads the page's words and names, which a page that fits its template is spared."""
    reasons, scores = [block.hidden or "" for block in document.blocks], [0.0] * len(document.blocks)
    if page is None:
        return Verdict(reasons, scores, 0.0)
    shared = np.array(template.shared_in(document))[page.indices] if template else np.zeros(len(page.indices))
    is_usual, placed = 2 * shared > shared.max(), None
    if template and shared.any():
        own = fingerprint(document, whole=True)
        is_related = template.akin or page.lengths @ (shared > 0) >= _BY_CHANCE or template.has_in_place(own)
        placed = Placed(page, own, place_names(document, page), template) if is_related and template.places else None
    # It has learned only the balanced choice.
    beliefs = _by_template(placed, model) if placed and lean == "balanced" else None
    sizes: Floats = page.lengths.astype(float)
    fits = beliefs is not None
    if beliefs is None:
        groups = groups_of()
        assert groups is not None
        inputs, sizes = describe(groups, model.vocabulary.token_scores(groups), bool(placed)), groups.size
        logits = model.alone(inputs, groups)
        beliefs = sigmoid(_in_site(document, groups, placed, inputs, logits, model, is_usual) if placed else logits)
    kept = choose(page, beliefs, lean)
    codes = kept + 2 * is_usual
    for index, code, belief in zip(page.indices.tolist(), codes.tolist(), beliefs.tolist(), strict=True):
        reasons[index], scores[index] = _REASONS[code], belief
    expected = confidence(sizes, page.linked / page.lengths, beliefs, kept, model.calibration)
    return Verdict(reasons, scores, expected, fits, frozenset(page.indices[shared > 0].tolist()))


def _by_template(placed: Placed, model: Model) -> Floats | None:
    """Give ``None`` for a page that does not fit."""
    if model.shortcut is None or placed.template.akin_count < KNOWN_LAYOUT:
        return None
    page, beliefs = placed.page, sigmoid(model.shortcut.scores(placed.describe()))
    size = page.lengths * (np.arange(len(beliefs)) != page.headline)
    kept = np.flatnonzero((beliefs > 0.5) & (size > 0))
    # Amid the text, a new place is the author's markup. At either end, only its words can tell it from a new footer.
    if not len(kept) or placed.is_new[kept[[0, -1]]].any():
        return None
    is_unsure = (np.abs(beliefs - 0.5) < _UNSURE) | (placed.is_new & (beliefs < 0.5) & ~page.replies)
    return beliefs if size @ is_unsure <= _UNSURE_SHARE * size[kept].sum() else None


def _in_site(
    document: Document,
    groups: BlockGroups,
    placed: Placed,
    inputs: Floats,
    logits: Floats,
    model: Model,
    is_usual: Mask,
) -> Floats:
    """A model that knows no site still decides on the page's own text. The shipped one judges what is shared."""
    evidence = describe_in_site(groups, placed, place_table(document, groups, placed.names), logits)
    forest = model.forest or load_model().forest
    assert forest is not None
    verdicts = forest.scores(np.vstack([inputs.T, evidence]))
    verdicts = np.where(placed.is_new, np.minimum(verdicts, logits + _LEEWAY), verdicts)
    return verdicts if model.forest else np.where(is_usual, np.minimum(verdicts, logits), logits)


def judged_places(document: Document, groups: BlockGroups, model: Model) -> PlaceTable:
    """Judge a page by itself, so that it can tell the pages of its layout which places hold content."""
    logits = model.alone(describe(groups, model.vocabulary.token_scores(groups), True), groups)
    return with_beliefs(place_table(document, groups, place_names(document, groups.page)), logits)


def choose(page: BlockTree, beliefs: Floats, lean: Lean = "balanced") -> Mask:
    """Keep the blocks that are believed in. Where the model believes in none, the best of them will do."""
    best = beliefs.max(initial=0, where=np.arange(len(beliefs)) != page.headline)
    kept: Mask = beliefs > best * _THRESHOLDS[lean]
    return kept
