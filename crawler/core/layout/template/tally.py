"""A table from hashes to sums, which answers for all blocks of a page at once."""

from dataclasses import dataclass

import numpy as np

from crawler.core.arrays import Floats, Ints


@dataclass(frozen=True, slots=True)
class Tally:
    #: In rising order.
    keys: Ints
    #: A row for each key, and a last one of zeros for any other key.
    rows: Floats

    @classmethod
    def of(cls, keys: Ints, rows: Floats) -> "Tally":
        """Add up the rows that have the same key."""
        order = keys.argsort(kind="stable")
        firsts = np.flatnonzero(np.diff(keys[order], prepend=-1))
        sums = np.zeros((len(firsts) + 1, rows.shape[1]), np.float32)
        sums[:-1] = np.add.reduceat(rows[order], firsts)
        return cls(keys[order[firsts]], sums)

    def __getitem__(self, wanted: Ints) -> Floats:
        found = self.keys.searchsorted(wanted)
        found[self.keys.take(found, mode="clip") != wanted] = len(self.keys)
        return self.rows.take(found, 0)


def by_row(hashes: Ints) -> Ints:
    """Make keys of rows of 32-bit hashes, so that a hash only meets those of its own row."""
    keys: Ints = hashes + (np.arange(len(hashes)) << 32)[:, None]
    return keys
