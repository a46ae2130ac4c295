"""Fits the weights of words and of class names, by logistic regression."""

import warnings
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from crawler.core.arrays import Floats, Ints, Mask
from crawler.core.content.model.groups import BlockGroups
from crawler.core.content.model.weights import Vocabulary
from crawler.core.text.tokens import SLOTS, Tokens

# A token that fewer hosts use could only describe those hosts, and may be somebody's name.
_LEAST_HOSTS = 4
# How hard the weights are pulled towards zero, in pages' worth of evidence.
_WORD_PENALTY = 0.3
_NAME_PENALTY = 1.0
# The last digits of a weight are not worth the wait.
_ITERATIONS = 40

_Sparse = Any


class Design:
    """The tokens of the chosen blocks of all pages, as sparse matrices with a row for each block."""

    def __init__(self, pages: Sequence[BlockGroups], hosts: Sequence[str], rows: Sequence[Ints]) -> None:
        self._word_slots = _widespread([groups.words for groups in pages], hosts)
        self._name_slots = _widespread([groups.names for groups in pages], hosts)
        words, names, boxes = [], [], []
        for groups, chosen in zip(pages, rows, strict=True):
            page, named = groups.page, _matrix(groups.names, self._name_slots)
            holds = (page.first <= chosen[:, None]) & (chosen[:, None] < page.end)
            words.append(_matrix(groups.words, self._word_slots)[chosen])
            names.append(named[page.box_labels[page.boxes[chosen]]] + named[page.opener_labels[chosen]])
            boxes.append(sparse.csr_array(holds, dtype=np.float32) @ named[page.box_labels])
        self._words = sparse.vstack(words, "csr")
        self._names = sparse.hstack([sparse.vstack(names, "csr"), sparse.vstack(boxes, "csr")], "csr")

    def fit(self, labels: Floats, weights: Floats) -> Vocabulary:
        of_words = regress(self._words, labels, weights, _WORD_PENALTY)
        of_names, of_boxes = np.split(regress(self._names, labels, weights, _NAME_PENALTY), 2)
        return Vocabulary(
            _table(self._word_slots, of_words), _table(self._name_slots, of_names), _table(self._name_slots, of_boxes)
        )


def _widespread(pages: list[Tokens], hosts: Sequence[str]) -> Ints:
    by_host = defaultdict[str, list[Ints]](list)
    for tokens, host in zip(pages, hosts, strict=True):
        by_host[host].append(tokens.slots)
    slots = np.concatenate([np.unique(np.concatenate(used)) for used in by_host.values()])
    return np.flatnonzero(np.bincount(slots) >= min(_LEAST_HOSTS, len(by_host)))


def _matrix(tokens: Tokens, slots: Ints) -> _Sparse:
    columns = slots.searchsorted(tokens.slots)
    known: Mask = slots.take(columns, mode="clip") == tokens.slots
    owners = tokens.owners[known]
    shape = len(tokens.counts), len(slots)
    return sparse.csr_array((tokens.damping[owners].astype(np.float32), (owners, columns[known])), shape)


def regress(rows: _Sparse, chances: Floats, weights: Floats, penalty: float) -> Floats:
    """A row counts as a yes and as a no, by its chance. There is no intercept, so an unknown token says nothing."""
    shares = np.append(weights * (1 - chances), weights * chances)
    used = np.flatnonzero(shares)
    if len(set(answers := used >= len(chances))) < 2:
        return np.zeros(rows.shape[1])
    model = LogisticRegression(C=1 / penalty, fit_intercept=False, max_iter=_ITERATIONS, tol=1e-8)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        fitted: Floats = model.fit(rows[used % len(chances)], answers, shares[used]).coef_[0]
    return fitted


def _table(slots: Ints, weights: Floats) -> Floats:
    table = np.zeros(SLOTS, np.float16)
    table[slots] = weights
    return table
