"""Trains the content model: the vocabulary, the network, the network that reviews it, and the confidence."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from crawler.core.errors import SitemillError
from crawler.core.extract.content.arrays import Floats, sigmoid
from crawler.core.extract.content.confidence import signs
from crawler.core.extract.content.features import describe
from crawler.core.extract.content.learned import choose
from crawler.core.extract.content.model import Model, Vocabulary
from crawler.core.extract.content.network import Network
from crawler.core.extract.content.review import describe_again
from crawler.tools.training.corpus import fold_of
from crawler.tools.training.descent import REVIEW, NetworkInput, train_network
from crawler.tools.training.examples import Example
from crawler.tools.training.linear import Design, regress
from crawler.tools.training.variants import variants

# The network must meet the vocabulary as it does on hosts that it has not seen, so it is fitted in folds of hosts.
_FOLDS = 5
# The same for the review and the network, which takes longer.
_NETWORK_FOLDS = 3
# How much a made-up page counts in the review.
_PRACTICE_SHARE = 0.3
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
    say("Training the network")
    network = train_network(inputs)
    say("Training the review")
    real = inputs[: len(examples) + len(practice)]
    reviews = review_inputs(real, unaware_logits(inputs, real, network), len(examples))
    say("Fitting the confidence")
    return Model(vocabulary, network, _calibrate(reviews, len(examples)), train_network(reviews, REVIEW))


def unaware_logits(inputs: list[NetworkInput], real: list[NetworkInput], fallback: Network) -> list[Floats]:
    """Judge each real page by a network that has not seen its host, since the review must meet it so."""
    networks = []
    for fold in range(_NETWORK_FOLDS):
        others = [page for page in inputs if fold_of(page.example.sample.host, _NETWORK_FOLDS) != fold]
        networks.append(train_network(others) if others else fallback)
    return [page.logits(networks[fold_of(page.example.sample.host, _NETWORK_FOLDS)]) for page in real]


def review_inputs(real: list[NetworkInput], logits: list[Floats], labelled: int) -> list[NetworkInput]:
    """All but the first ``labelled`` pages are made up."""
    examples = [page.example for page in real]
    for example, first in zip(examples, logits, strict=True):
        if example.places and not example.site:
            example.places.values[-1] = sigmoid(first[: example.places.values.shape[1]])
    examples[labelled:] = [replace(e, share=e.share * _PRACTICE_SHARE) for e in examples[labelled:]]
    pairs = zip(examples, logits, strict=True)
    return [NetworkInput(e, describe_again(e.groups, first, e.site), first) for e, first in pairs]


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


def _calibrate(reviews: list[NetworkInput], labelled: int) -> Floats:
    """Train one more review without some of the hosts, and see which signs go with a good score on those."""
    scored = [page for page in reviews[:labelled] if page.example.gold_words] or reviews[labelled:]
    aside = set(sorted({page.example.sample.host for page in scored})[::3])
    review = train_network([page for page in reviews if page.example.sample.host not in aside], REVIEW)
    rows, scores, shares = [], [], []
    for page in (page for page in scored if page.example.sample.host in aside):
        example, beliefs = page.example, sigmoid(page.logits(review))
        kept = choose(example.groups, beliefs, example.evidence)
        rows.append(signs(example.groups, beliefs, kept))
        scores.append(min(1.0, example.f1(kept.astype(float))))
        shares.append(example.share)
    matrix = np.array(rows)
    return regress(matrix.dot, matrix.T.dot, np.array(scores), np.array(shares), _CALIBRATION_PENALTY)
