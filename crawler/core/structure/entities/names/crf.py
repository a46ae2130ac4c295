"""A linear-chain conditional random field, run on all of a page's phrases at once."""

import gzip
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, chain, pairwise, repeat
from pathlib import Path

import numpy as np
import orjson

from crawler.core.errors import SitemillError
from crawler.core.lexicon.vocabulary import read
from crawler.core.structure.entities.entity import NAMES
from crawler.core.structure.entities.names.features import COLUMNS

#: Outside any name, or the first or a later word of one.
LABELS = ("O", *[f"{part}-{name}" for name in NAMES for part in "BI"])
SHIPPED = "names.json.gz"

_NEVER = -(10**6)

Rows = Sequence[tuple[str, ...]]


class Crf:
    """Weights are whole numbers, so that a phrase gets the same labels on any machine and in any company."""

    def __init__(self, weights: dict[str, dict[str, list[int]]], transitions: list[list[int]]) -> None:
        rows, self._numbers = [[0] * len(LABELS)], list[dict[str, int]]()
        for column in COLUMNS:
            values = weights.get(column, {})
            self._numbers.append({value: number for number, value in enumerate(values, len(rows))})
            rows += values.values()
        self._weights = np.array(rows, np.int32)
        self._opening = np.array([_NEVER * label.startswith("I") for label in LABELS], np.int32)
        barred = [[b.startswith("I") and a[1:] != b[1:] for b in LABELS] for a in LABELS]
        self._transitions = np.where(barred, _NEVER, transitions).astype(np.int32)

    def label(self, sequences: Sequence[Rows]) -> list[list[int]]:
        """Give the likeliest labels of each sequence, as positions in ``LABELS``, by Viterbi's method."""
        if not sequences:
            return []
        columns = zip(self._numbers, zip(*chain.from_iterable(sequences), strict=True), strict=True)
        found = np.array([list(map(numbers.get, values, repeat(0))) for numbers, values in columns])
        scores = self._weights[found].sum(0, dtype=np.int32)
        bounds = [0, *accumulate(map(len, sequences))]
        starts, lengths = np.array(bounds[:-1]), np.diff(bounds)
        scores[starts] += self._opening
        steps = [starts[lengths > step] + step for step in range(1, lengths.max())]
        came_from = np.zeros_like(scores)
        for words in steps:
            paths = scores[words - 1, :, None] + self._transitions
            came_from[words] = paths.argmax(1)
            scores[words] += paths.max(1)
        labels = scores.argmax(1)
        for words in reversed(steps):
            labels[words - 1] = came_from[words, labels[words]]
        listed = labels.tolist()
        return [listed[start:end] for start, end in pairwise(bounds)]


@lru_cache(maxsize=8)
def load_crf(path: Path | None = None) -> Crf:
    """Read a model that ``sitemill train --kind names`` wrote, or the shipped one."""
    try:
        model = orjson.loads(gzip.decompress(path.read_bytes()) if path else read(SHIPPED))
        return Crf(model["weights"], model["transitions"])
    except (OSError, EOFError, ValueError, KeyError, TypeError) as error:
        raise SitemillError(f"cannot read {path or SHIPPED} as a model for names: {error}") from None
