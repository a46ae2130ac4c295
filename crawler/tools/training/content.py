"""Trains the content model: the vocabulary, the networks, the forests that know sites, and the confidence."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain

import numpy as np

from crawler.core.arrays import Floats, sigmoid
from crawler.core.content.learned import choose
from crawler.core.content.model.confidence import signs
from crawler.core.content.model.features import describe
from crawler.core.content.model.network import Network
from crawler.core.content.model.weights import Model, Vocabulary
from crawler.core.errors import SitemillError
from crawler.tools.training.corpus import fold_of
from crawler.tools.training.descent import NetworkInput, train_network
from crawler.tools.training.examples import Example
from crawler.tools.training.linear import Design, regress
from crawler.tools.training.sites import Judged, train_on_sites
from crawler.tools.training.variants import variants

# Each part must meet the one before it as it does on hosts that it has not seen. So those are fitted in folds of hosts.
_FOLDS = 3
# How often a whole site's page is shown to the networks as one that has siblings, and any other page as one that has
# none. Sets of single pages draw the line of content a little elsewhere, and this input takes up the difference.
_AS_IT_IS = 0.85
# Blocks that weigh less than this share of a page are sampled for the vocabulary, which saves most of its time.
_LIGHT = 0.01
# Keeps the confidence tame when there are few pages to fit it to.
_CALIBRATION_PENALTY = 0.05


def train(examples: Sequence[Example], practice: Sequence[Example], say: Callable[[str], None]) -> Model:
    """``practice`` is made-up pages. They teach neither the vocabulary nor the confidence."""
    if not examples:
        raise SitemillError("no page has its gold text in its HTML")
    say("Weighing words and class names")
    vocabulary, unaware_vocabularies = _vocabularies(examples)

    def shown(example: Example, in_site: bool) -> NetworkInput:
        scores = unaware_vocabularies[_fold(example)].token_scores(example.groups)
        return NetworkInput.of(example, describe(example.groups, scores, in_site))

    say("Training the networks")
    random = np.random.default_rng(0)
    pages = [
        shown(e, e.is_of_site == (random.random() < _AS_IT_IS)) for e in chain(examples, practice, variants(examples))
    ]
    networks = train_network(pages, seed=0), train_network(pages, seed=1)
    unaware = [_network_without(fold, pages) or networks[0] for fold in range(_FOLDS)]

    def judged(some: Iterable[Example]) -> list[Judged]:
        inputs = (shown(example, True) for example in some if example.known)
        return [Judged(page.example, page.inputs, page.logits(unaware[_fold(page.example)])) for page in inputs]

    say("Learning from whole sites")
    forests = train_on_sites(judged(examples), judged(practice))
    say("Fitting the confidence")
    scored = [page for page in pages[: len(examples)] if page.example.gold_words] or pages[len(examples) :]
    calibration = _calibrate([(page.example, page.logits(unaware[_fold(page.example)])) for page in scored])
    return Model(vocabulary, networks, calibration, *forests)


def _fold(example: Example) -> int:
    return fold_of(example.sample.host, _FOLDS)


def _network_without(fold: int, pages: list[NetworkInput]) -> Network | None:
    others = [page for page in pages if _fold(page.example) != fold]
    return train_network(others) if others else None


def _vocabularies(pages: Sequence[Example]) -> tuple[Vocabulary, list[Vocabulary]]:
    """Fit one to all pages, and one without each fold."""
    random = np.random.default_rng(0)
    rows = [np.flatnonzero(_LIGHT * random.random(len(e.weights)) < e.share * e.weights) for e in pages]
    labels = np.concatenate([e.labels[chosen] for e, chosen in zip(pages, rows, strict=True)])
    weights = np.concatenate([e.share * e.weights[chosen] for e, chosen in zip(pages, rows, strict=True)]).clip(_LIGHT)
    folds = np.repeat(list(map(_fold, pages)), list(map(len, rows)))
    design = Design([e.groups for e in pages], [e.sample.host for e in pages], rows)
    return design.fit(labels, weights), [design.fit(labels, weights * (folds != fold)) for fold in range(_FOLDS)]


def _calibrate(judged: list[tuple[Example, Floats]]) -> Floats:
    """See which signs go with a good score."""
    rows, scores = [], []
    for example, logits in judged:
        kept = choose(example.groups.page, beliefs := sigmoid(logits))
        rows.append(signs(example.groups.size, example.groups.link_share, beliefs, kept))
        scores.append(min(1.0, example.f1(kept.astype(float))))
    shares = np.array([example.share for example, _ in judged])
    return regress(np.array(rows), np.array(scores), shares, _CALIBRATION_PENALTY)
