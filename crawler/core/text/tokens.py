"""Cuts many strings into hashed tokens at once, and counts their kinds of character, with no loop in Python."""

import unicodedata
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from crawler.core.arrays import Floats, Ints
from crawler.core.lexicon.unspaced import CJK_CODES

#: Tokens are hashed to this many slots. The model knows some 20,000 tokens, so few of them share one.
SLOTS = 1 << 19

# From SYMBOL on, each character is a token of its own.
SPACE, LOWER, UPPER, DIGIT, SYMBOL, STOP, COMMA, COLON, CURRENCY, IDEOGRAPH = KINDS = range(10)
_MARKS = {STOP: ".!?。！？؟।۔։።", COMMA: ",;，、；،", COLON: ":：", SPACE: "-_"}
_CATEGORIES = {"Lu": UPPER, "Nd": DIGIT, "Sc": CURRENCY, "L": LOWER, "M": LOWER, "Z": SPACE, "C": SPACE}
_HANGUL = slice(0xA000, 0xD800)


@dataclass(frozen=True, slots=True)
class Tokens:
    """``slots`` and ``owners`` have an entry for each token, and ``counts`` one for each string."""

    slots: Ints
    #: The index of the string that the token is in.
    owners: Ints
    counts: Ints
    #: For each character, with a space after each string: its kind, and the index of its string.
    kinds: NDArray[np.uint8]
    strings: Ints

    def count_kinds(self) -> Ints:
        """Count each string's characters, in one row for each kind."""
        cells = np.bincount(self.strings * len(KINDS) + self.kinds, minlength=len(self.counts) * len(KINDS))
        return cells.reshape(-1, len(KINDS)).T

    def total(self, values: Floats) -> Floats:
        """Add up a value of each token, for each string."""
        return np.bincount(self.owners, values, len(self.counts)).astype(float, copy=False)

    def score(self, weights: Floats) -> Floats:
        """Add up the tokens' weights, damped so that a long string does not shout."""
        return self.total(weights.take(self.slots)) * self.damping

    @property
    def damping(self) -> Floats:
        return np.maximum(self.counts, 1) ** -0.5


def tokenize(strings: list[str]) -> Tokens:
    """A token is a word in lower case, a part of a ``camelCase`` name, any number, a sign or an ideograph."""
    kind_of, hash_of = _tables()
    codes = _codes(f" {' '.join(strings)} ")
    kinds, values = kind_of.take(codes, mode="clip"), hash_of.take(codes, mode="clip")
    owners = np.arange(len(strings)).repeat(np.fromiter(map(len, strings), np.intp, len(strings)) + 1)
    before, kinds = kinds[: len(owners)], kinds[1 : len(owners) + 1]
    goes_on = (before <= DIGIT) & (kinds == before) | (before == UPPER) & (kinds == LOWER)
    starts = np.flatnonzero(~goes_on & (kinds != SPACE))
    # The sum of a word's pairs of letters tells words apart as well as a rolling hash, and needs no positions.
    pairs = values[1 : len(owners) + 1] * ((values[: len(owners)] >> 7) * goes_on | 1)
    slots = (np.add.reduceat(pairs, starts, dtype=np.uint32) >> 8).astype(np.intp) & (SLOTS - 1)
    return Tokens(slots, owners[starts], np.bincount(owners[starts], minlength=len(strings)), kinds, owners)


def kinds_of(characters: str) -> NDArray[np.uint8]:
    return _tables()[0].take(_codes(characters), mode="clip")


def _codes(text: str) -> Ints:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4").astype(np.intp)


@cache
def _tables() -> tuple[NDArray[np.uint8], NDArray[np.uint32]]:
    """Give the kind and the hash of each character. The last entry stands for all astral characters."""
    kinds, folded = np.full(0x10000, SYMBOL, np.uint8), np.arange(0x10000, dtype=np.uint64)
    kinds[CJK_CODES.start : CJK_CODES.stop], kinds[_HANGUL] = IDEOGRAPH, LOWER
    for code in (*range(CJK_CODES.start), *range(0xFB00, 0xFFF0)):
        category = unicodedata.category(chr(code))
        kinds[code] = kind = _CATEGORIES.get(category, _CATEGORIES.get(category[0], SYMBOL))
        if kind == UPPER:
            folded[code] = ord(chr(code).lower()[0])
    for kind, marks in _MARKS.items():
        kinds[_codes(marks)] = kind
    for multiplier in (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9):
        folded *= np.uint64(multiplier)
        folded ^= folded >> np.uint64(31)
    return kinds, np.where((kinds == SPACE) | (kinds == DIGIT), 0, folded).astype(np.uint32)
