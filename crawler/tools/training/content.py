"""Trains the content model: the vocabulary, the networks, the one that reviews them, and the confidence."""

from collections.abc import Callable, Sequence
from itertools import chain

import numpy as np

from crawler.core.arrays import Floats, sigmoid
from crawler.core.content.learned import choose
from crawler.core.content.model.confidence import signs
from crawler.core.content.model.features import describe
from crawler.core.content.model.network import Network, Pools
from crawler.core.content.model.review import second_look
from crawler.core.content.model.weights import Model, Vocabulary
from crawler.core.errors import SitemillError
from crawler.tools.training.corpus import fold_of
from crawler.tools.training.descent import NetworkInput, train_network
from crawler.tools.training.examples import Example
from crawler.tools.training.linear import Design, regress
from crawler.tools.training.review import Judged, train_review
from crawler.tools.training.variants import variants

# The network must meet the vocabulary as it does on hosts that it has not seen, so it is fitted in folds of hosts.
_FOLDS = 5
# The same for the review and the network, which takes longer.
_NETWORK_FOLDS = 3
# Blocks that weigh less than this share of a page are sampled for the vocabulary, which saves most of its time.
_LIGHT = 0.01
# Keeps the confidence tame when there are few pages to fit it to.
_CALIBRATION_PENALTY = 0.05


def train(examples: Sequence[Example], practice: Sequence[Example], say: Callable[[str], None]) -> Model:
    """``practice`` is made-up pages. They teach the network, but neither the vocabulary nor the confidence."""
    if not examples:
        raise SitemillError("no page has its gold text in its HTML")
    say("Weighing words and class names")
    vocabulary, inputs = make_inputs(examples, practice)
    say("Training the networks")
    networks = train_network(inputs, seed=0), train_network(inputs, seed=1)
    say("Training the review")
    real = inputs[: len(examples) + len(practice)]
    judged = list(zip((page.example for page in real), _unaware_logits(inputs, real, networks[0]), strict=True))
    review = train_review(judged)
    say("Fitting the confidence")
    return Model(vocabulary, networks, _calibrate(judged[: len(examples)], judged[len(examples) :], review), review)


def _unaware_logits(inputs: list[NetworkInput], real: list[NetworkInput], fallback: Network) -> list[Floats]:
    """Judge each page by a network that has not seen its host, since the review and the confidence must meet it so."""
    networks = []
    for fold in range(_NETWORK_FOLDS):
        others = [page for page in inputs if fold_of(page.example.sample.host, _NETWORK_FOLDS) != fold]
        networks.append(train_network(others) if others else fallback)
    return [page.logits(networks[fold_of(page.example.sample.host, _NETWORK_FOLDS)]) for page in real]


def make_inputs(examples: Sequence[Example], practice: Sequence[Example]) -> tuple[Vocabulary, list[NetworkInput]]:
    random = np.random.default_rng(0)
    pages = [example for example in examples if example.evidence is None]
    rows = [np.flatnonzero(_LIGHT * random.random(len(e.weights)) < e.share * e.weights) for e in pages]
    labels = np.concatenate([e.labels[chosen] for e, chosen in zip(pages, rows, strict=True)])
    weights = np.concatenate([e.share * e.weights[chosen] for e, chosen in zip(pages, rows, strict=True)]).clip(_LIGHT)
    folds = np.repeat([fold_of(e.sample.host, _FOLDS) for e in pages], list(map(len, rows)))
    design = Design([e.groups for e in pages], [e.sample.host for e in pages], rows)
    unaware = [design.fit(labels, weights * (folds != fold)) for fold in range(_FOLDS)]
    inputs = [
        NetworkInput(e, describe(e.groups, unaware[fold_of(e.sample.host, _FOLDS)].token_scores(e.groups), e.evidence))
        for e in chain(examples, practice, variants(examples))
    ]
    return design.fit(labels, weights), inputs


def _calibrate(judged: list[Judged], practice: list[Judged], review: Network | None) -> Floats:
    """See which signs go with a good score."""
    rows, scores, shares = [], [], []
    for example, first in [page for page in judged if page[0].gold_words] or practice:
        beliefs = sigmoid(second_look(example.groups, Pools(example.groups), first, example.site, review))
        kept = choose(example.groups, beliefs, example.evidence)
        rows.append(signs(example.groups, beliefs, kept))
        scores.append(min(1.0, example.f1(kept.astype(float))))
        shares.append(example.share)
    matrix = np.array(rows)
    return regress(matrix.dot, matrix.T.dot, np.array(scores), np.array(shares), _CALIBRATION_PENALTY)
