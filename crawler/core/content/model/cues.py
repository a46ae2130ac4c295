"""Sorts tokens into groups of like meaning, such as all the usual names of a menu."""

from functools import cache

import numpy as np

from crawler.core.arrays import Ints, Mask
from crawler.core.lexicon import lexicon
from crawler.core.text.tokens import SLOTS, Tokens, tokenize


class Cues:
    """A set of groups is a number with one bit for each group."""

    def __init__(self, groups: list[str]) -> None:
        tokens = tokenize(groups)
        self._count = len(groups)
        self._groups = np.zeros(SLOTS, np.uint32)
        np.bitwise_or.at(self._groups, tokens.slots, (1 << tokens.owners).astype(np.uint32))

    def of(self, tokens: Tokens) -> Ints:
        """Give the set of groups that each string has a word of."""
        found, sets = self._groups.take(tokens.slots), np.zeros(len(tokens.counts), np.uint32)
        hits = np.flatnonzero(found)
        np.bitwise_or.at(sets, tokens.owners[hits], found[hits])
        return sets

    def rows(self, sets: Ints) -> Mask:
        return bit_rows(sets, self._count)


def bit_rows(sets: Ints, count: int) -> Mask:
    """Give a row for each of the first ``count`` bits."""
    return np.unpackbits(sets.astype("<u4")[:, None].view(np.uint8), 1, count, "little").T.view(np.bool_)


@cache
def cues(table: str) -> Cues:
    return Cues(list(lexicon("cues", __package__)[table].values()))
