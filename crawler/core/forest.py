"""Boosted decision trees, run with NumPy alone. The library that trains them takes a second to import."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from crawler.core.arrays import Floats, Ints

#: A tree's leaves are the bits of one short number.
MAX_LEAVES = 16
# So many rows at a time stay in the processor's cache.
_CHUNK = 256


@dataclass(frozen=True, slots=True)
class Forest:
    """All trees' questions are asked at once. Each "yes" rules out some leaves, and the leftmost one left wins."""

    #: By question and by tree: the feature, the value that it must exceed, and the leaves that it then rules out.
    features: Ints
    thresholds: Floats
    ruled_out: NDArray[np.uint16]
    #: By tree and by leaf.
    values: Floats

    def scores(self, inputs: Floats) -> Floats:
        """Add up the trees' values. ``inputs`` has a row for each feature, and a column for each thing to judge."""
        starts = range(0, inputs.shape[1], _CHUNK)
        return np.concatenate([self._scores(np.ascontiguousarray(inputs[:, at : at + _CHUNK])) for at in starts])

    def _scores(self, inputs: Floats) -> Floats:
        gone = np.zeros((len(self.values), inputs.shape[1]), np.uint16)
        for features, thresholds, leaves in zip(self.features, self.thresholds, self.ruled_out, strict=True):
            gone |= (inputs.take(features, 0) > thresholds[:, None]) * leaves[:, None]
        firsts = np.arange(0, self.values.size, MAX_LEAVES, dtype=np.int32)[:, None]
        total: Floats = self.values.take(_lowest_clear_bit().take(gone) + firsts).sum(0)
        return total


@cache
def _lowest_clear_bit() -> NDArray[np.uint8]:
    sets = np.arange(1 << MAX_LEAVES)
    bits: NDArray[np.uint8] = np.log2(~sets & (sets + 1)).astype(np.uint8)
    return bits
