"""Reads the names out of phrases: by the model, and by rule where the model has found nothing."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from crawler.core.structure.entities.entity import Entity
from crawler.core.structure.entities.names.crf import LABELS, Crf, load_crf
from crawler.core.structure.entities.names.features import describe
from crawler.core.structure.entities.names.phrases import TOKEN, Phrase
from crawler.core.structure.entities.names.rules import by_rule, usual_name

# The phrases of some dozens of pages, in about 5 MB.
_REMEMBERED = 8192
# The model's arrays stay small on a huge page.
_BATCH = 2048


class _Name(NamedTuple):
    type: str
    start: int
    end: int
    value: str
    evidence: str


class Tagger:
    """A site's template repeats its phrases on every page, and they are read only once.

    A phrase holds all that its names depend on, so remembering them never changes a result.
    """

    def __init__(self, crf: Crf) -> None:
        self._crf = crf
        self._read: dict[Phrase, tuple[_Name, ...]] = {}

    def names(self, phrases: Sequence[tuple[int, Phrase]]) -> Iterator[Entity]:
        for first in range(0, len(phrases), _BATCH):
            batch = phrases[first : first + _BATCH]
            # What is used again moves to the end, and so is forgotten last.
            read = {phrase: self._read.pop(phrase, None) for phrase in dict.fromkeys([phrase for _, phrase in batch])}
            new = [phrase for phrase, names in read.items() if names is None]
            for phrase, labels in zip(new, self._crf.label([describe(phrase) for phrase in new]), strict=True):
                read[phrase] = _names(phrase, labels)
            self._read |= {phrase: names or () for phrase, names in read.items()}
            for phrase in list(islice(self._read, max(0, len(self._read) - _REMEMBERED))):
                del self._read[phrase]
            for offset, phrase in batch:
                for kind, start, end, value, evidence in read[phrase] or ():
                    yield Entity(kind, offset + start, offset + end, value, evidence)


@lru_cache(maxsize=8)
def tagger(model: Path | None = None) -> Tagger:
    return Tagger(load_crf(model))


def _names(phrase: Phrase, labels: list[int]) -> tuple[_Name, ...]:
    found = list[tuple[str, int, int, str]]()
    if any(labels):
        for token, label in zip(TOKEN.finditer(phrase.text), labels, strict=True):
            part, _, kind = LABELS[label].partition("-")
            if kind:
                found.append((kind, token.start() if part == "B" else found.pop()[1], token.end(), "model"))
    return tuple(
        _Name(kind, start, end, usual_name(kind, phrase.text[start:end]), evidence)
        for kind, start, end, evidence in by_rule(phrase, found)
    )
