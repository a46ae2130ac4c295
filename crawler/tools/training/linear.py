"""Fits the weights of words and of class names, by logistic regression."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy import optimize, sparse

from crawler.core.arrays import Floats, Ints, Mask, sigmoid
from crawler.core.content.model.groups import BlockGroups
from crawler.core.content.model.weights import Vocabulary
from crawler.core.text.tokens import SLOTS, Tokens

# A token that fewer hosts use could only describe those hosts, and may be somebody's name.
_LEAST_HOSTS = 4
# How hard the weights are pulled towards zero, in pages' worth of evidence.
_WORD_PENALTY = 0.3
_NAME_PENALTY = 1.0
_ITERATIONS = 40

_Sparse = Any


class Design:
    """The tokens of the chosen blocks of all pages, as sparse matrices with a row for each block."""

    def __init__(self, pages: Sequence[BlockGroups], hosts: Sequence[str], rows: Sequence[Ints]) -> None:
        self._word_slots = _widespread([groups.words for groups in pages], hosts)
        self._name_slots = _widespread([groups.names for groups in pages], hosts)
        words, names, boxes, holders = [], [], [], []
        for groups, chosen in zip(pages, rows, strict=True):
            page, named = groups.page, _matrix(groups.names, self._name_slots)
            holds = (page.first <= chosen[:, None]) & (chosen[:, None] < page.end)
            used = np.flatnonzero(holds.any(0))
            words.append(_matrix(groups.words, self._word_slots)[chosen])
            names.append(named[page.box_labels[page.boxes[chosen]]] + named[page.opener_labels[chosen]])
            boxes.append(named[page.box_labels[used]])
            holders.append(sparse.csr_array(holds[:, used], dtype=np.float32))
        self._words, self._names, self._boxes = (sparse.vstack(parts, "csr") for parts in (words, names, boxes))
        self._holders = sparse.block_diag(holders, "csr")

    def fit(self, labels: Floats, weights: Floats) -> Vocabulary:
        words, names, boxes, holders = self._words, self._names, self._boxes, self._holders
        known = len(self._name_slots)
        of_words = regress(words.dot, words.T.dot, labels, weights, _WORD_PENALTY)
        of_names = regress(
            lambda values: names @ values[:known] + holders @ (boxes @ values[known:]),
            lambda errors: np.append(names.T @ errors, boxes.T @ (holders.T @ errors)),
            *(labels, weights, _NAME_PENALTY),
        )
        return Vocabulary(
            _table(self._word_slots, of_words),
            _table(self._name_slots, of_names[:known]),
            _table(self._name_slots, of_names[known:]),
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


def regress(
    forward: Callable[[Floats], Floats],
    backward: Callable[[Floats], Floats],
    labels: Floats,
    weights: Floats,
    penalty: float,
) -> Floats:
    """There is no intercept, so that a token that the model has never seen says nothing."""

    def loss(values: Floats) -> tuple[float, Floats]:
        logits = forward(values.astype(np.float32))
        errors = (weights * (sigmoid(logits) - labels)).astype(np.float32)
        misfit = weights @ (np.maximum(logits, 0) + np.log1p(np.exp(-np.abs(logits))) - labels * logits)
        return misfit + penalty / 2 * (values @ values), backward(errors) + penalty * values

    start = np.zeros(len(backward(weights)))
    fitted: Floats = optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": _ITERATIONS}).x
    return fitted


def _table(slots: Ints, weights: Floats) -> Floats:
    table = np.zeros(SLOTS, np.float16)
    table[slots] = weights
    return table
