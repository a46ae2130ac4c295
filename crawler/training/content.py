"""Trains the content model: the vocabulary, then the network, then the confidence."""

from collections.abc import Callable, Sequence
from itertools import chain

import numpy as np

from crawler.errors import SitemillError
from crawler.extract.content.arrays import Floats, sigmoid
from crawler.extract.content.confidence import signs
from crawler.extract.content.features import describe
from crawler.extract.content.learned import choose
from crawler.extract.content.model import Model, Vocabulary
from crawler.training.corpus import fold_of
from crawler.training.descent import Lesson, train_network
from crawler.training.examples import Example
from crawler.training.linear import Design, regress
from crawler.training.variants import variants

# The network must meet the vocabulary as it does on hosts that it has not seen, so it is fitted in folds of hosts.
_FOLDS = 5
# Blocks that weigh less than this share of a page are sampled for the vocabulary, which saves most of its time.
_LIGHT = 0.01
# Keeps the confidence tame when there are few pages to fit it to.
_CALIBRATION_PENALTY = 0.05


def train(examples: Sequence[Example], practice: Sequence[Example], say: Callable[[str], None]) -> Model:
    """``practice`` is made-up pages. They teach the network, but neither the vocabulary nor the confidence."""
    if not examples:
        raise SitemillError("no page has its gold text in its HTML")
    say("Weighing words and class names")
    vocabulary, lessons = make_lessons(examples, practice)
    say("Training the network")
    network = train_network(lessons)
    say("Fitting the confidence")
    return Model(vocabulary, network, _calibrate(lessons[: len(examples)], lessons[len(examples) :][: len(practice)]))


def make_lessons(examples: Sequence[Example], practice: Sequence[Example]) -> tuple[Vocabulary, list[Lesson]]:
    random = np.random.default_rng(0)
    pages = [example for example in examples if example.evidence is None]
    rows = [np.flatnonzero(_LIGHT * random.random(len(e.weights)) < e.share * e.weights) for e in pages]
    labels = np.concatenate([e.labels[chosen] for e, chosen in zip(pages, rows, strict=True)])
    weights = np.concatenate([e.share * e.weights[chosen] for e, chosen in zip(pages, rows, strict=True)]).clip(_LIGHT)
    folds = np.repeat([fold_of(e.sample.host, _FOLDS) for e in pages], list(map(len, rows)))
    design = Design([e.frame for e in pages], [e.sample.host for e in pages], rows)
    unaware = [design.fit(labels, weights * (folds != fold)) for fold in range(_FOLDS)]
    lessons = [
        Lesson(e, describe(e.frame, unaware[fold_of(e.sample.host, _FOLDS)].leanings(e.frame), e.evidence))
        for e in chain(examples, practice, variants(examples))
    ]
    return design.fit(labels, weights), lessons


def _calibrate(lessons: list[Lesson], practice: list[Lesson]) -> Floats:
    """Train one more network without some of the hosts, and see which signs go with a good score on those."""
    scored = [lesson for lesson in lessons if lesson.example.gold_words] or practice
    aside = set(sorted({lesson.example.sample.host for lesson in scored})[::3])
    network = train_network([x for x in (*lessons, *practice) if x.example.sample.host not in aside])
    rows, scores, shares = [], [], []
    for lesson in (lesson for lesson in scored if lesson.example.sample.host in aside):
        example, beliefs = lesson.example, sigmoid(network.logits(lesson.inputs, lesson.pools))
        kept = choose(example.frame, beliefs, example.evidence)
        rows.append(signs(example.frame, beliefs, kept))
        scores.append(min(1.0, example.f1(kept.astype(float))))
        shares.append(example.share)
    matrix = np.array(rows)
    return regress(matrix.dot, matrix.T.dot, np.array(scores), np.array(shares), _CALIBRATION_PENALTY)
