"""Orders the candidates for a query: by BM25, and by how much of the query's own order of words they keep."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import log
from operator import itemgetter

from crawler.core.text.folding import fold
from crawler.core.text.terms import question_terms, terms
from crawler.core.urls.routes import route_of
from crawler.store.search.chunks import HEADING_WEIGHT, Candidate, Found, Row

# BM25's usual values: how soon repeating a term stops counting, and how much a chunk's length counts against it.
_SATURATION, _LENGTH = 1.2, 0.75
# Two terms of the query that stand side by side add this share of the commoner one's weight.
_PAIR = 0.5
# A chunk that has the very query comes before those that only have its terms more often.
_QUOTED = 2
# The words that only ask count for this share.
_ASKING = 0.1
# Each further hit of a page counts for this share of what it would in the turn before, so that others are seen too.
_AGAIN = 0.85


class Ranking:
    """The folders' counts are pooled, so that their scores can be compared."""

    def __init__(self, query: str, found: Sequence[Found]) -> None:
        self._query, self._candidates = query, [candidate for one in found for candidate in one.candidates]
        self._chunks = sum(one.chunks for one in found)
        self._mean_length = max(sum(one.terms for one in found), 1) / max(self._chunks, 1)
        self._frequencies = sum((one.frequencies for one in found), Counter[str]())
        self._readings = {language: terms(query, language) for language in {c.language for c in self._candidates}}

    def __iter__(self) -> Iterator[Row]:
        """Of chunks with the same headings and text, only the original's is given."""
        scored, seen, wanted = [], set(), fold(self._query)
        for candidate in self._candidates:
            row, reading = candidate.row(), self._readings[candidate.language]
            is_quoted = len(reading) > 1 and any(wanted in fold(part) for part in (row["text"], *row["headings"]))
            score = self._score(candidate, reading) * (_QUOTED if is_quoted else 1)
            scored.append((-score, candidate.is_copy, row["url"], row["id"], row))
        hits, turns = [], Counter[str]()
        for loss, _, url, _, row in sorted(scored, key=lambda one: one[:4]):
            if loss and (words := (row["text"], *row["headings"])) not in seen:
                seen.add(words)
                page = url if route_of(url) else url.partition("#")[0]
                hits.append(row | {"score": float(f"{-loss * _AGAIN ** turns[page]:.4g}")})
                turns[page] += 1
        return iter(sorted(hits, key=itemgetter("score"), reverse=True))

    def weight(self, term: str, language: str) -> float:
        frequency = self._frequencies[term]
        rarity = log(1 + (self._chunks - frequency + 0.5) / (frequency + 0.5))
        return rarity * _ASKING if term in question_terms(language) else rarity

    def _score(self, candidate: Candidate, reading: list[str]) -> float:
        in_text, in_headings, weights = Counter(candidate.text), set(candidate.headings), {}
        length, score = 1 - _LENGTH + _LENGTH * len(candidate.text) / self._mean_length, 0.0
        for term in sorted(in_headings.union(in_text).intersection(reading)):
            count = in_text[term] / length + HEADING_WEIGHT * (term in in_headings)
            weights[term] = self.weight(term, candidate.language)
            score += weights[term] * count * (_SATURATION + 1) / (count + _SATURATION)
        pairs = {*pairwise(candidate.text), *pairwise(candidate.headings)}.intersection(pairwise(reading))
        return score + _PAIR * sum(min(weights[first], weights[second]) for first, second in sorted(pairs))
