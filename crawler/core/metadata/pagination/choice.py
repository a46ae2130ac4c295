"""Chooses among the candidates that the algorithms put forward."""

from collections import defaultdict
from typing import Literal

from crawler.core.dom.document import Document
from crawler.core.metadata.pagination.addresses import SeriesUrl, address
from crawler.core.metadata.pagination.links import Candidate, Links, Way
from crawler.core.metadata.pagination.pagenumber import page_number
from crawler.core.metadata.pagination.prevnext import prev_next

Algorithm = Literal["combined", "prev-next", "page-number"]

#: The score at which a candidate is believed.
ENOUGH = 1.0

_ALGORITHMS = {"prev-next": prev_next, "page-number": page_number}


def candidates(document: Document, url: str | None, algorithm: Algorithm) -> dict[str, list[Candidate]]:
    """List the candidates by the algorithm that found them."""
    links = Links(document, url)
    return {name: list(find(links)) for name, find in _ALGORITHMS.items() if algorithm in (name, "combined")}


def choose(found: dict[str, list[Candidate]]) -> dict[Way, str | None]:
    """A page scores what its best link does, summed over the algorithms that name it. It lies one way only."""
    scores, urls = defaultdict[tuple[Way, SeriesUrl], dict[str, float]](dict), dict[SeriesUrl, str]()
    for name, listed in found.items():
        for candidate in sorted(listed, key=lambda candidate: -candidate.score):
            if candidate.score > 0:
                scores[candidate.way, address(candidate.url)].setdefault(name, candidate.score)
                urls.setdefault(address(candidate.url), candidate.url)
    totals = {key: round(sum(by_name.values()), 2) for key, by_name in scores.items()}
    chosen: dict[Way, str | None] = {"next": None, "prev": None}
    for way, place in sorted(totals, key=lambda key: -totals[key]):
        if totals[way, place] >= ENOUGH and chosen[way] is None:
            chosen[way] = urls.pop(place, None)
    return chosen
