"""Ranks the class tokens that go with each type of entity."""

import json
import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from crawler.core.dom.document import Document
from crawler.core.dom.visible_text import visible_text
from crawler.core.errors import SitemillError
from crawler.store.records.reader import archived_page, records
from crawler.tools.analysis.sites import site_of

#: The site of the figures for the whole crawl.
ALL = "*"

# An element with more text than a long address is a container.
_LONGEST = 200
# An element is an entity when that is this much of its text, which leaves room for "By" or "Tel:".
_COVER = 0.6
# This many different texts tell a token's precision well enough, and bound the memory for a site.
_SAMPLE = 1000
# A profile gets the tokens that are right more often than not. The rest of their texts are mostly missed entities.
_WORTH_USING = 0.6


class Rank(NamedTuple):
    site: str
    type: str
    token: str
    #: How many different texts with this class are of this type.
    support: int
    #: Their share of all the different texts with this class.
    precision: float


class ClassTally:
    """Counts different texts, so that a footer on a thousand pages counts once."""

    def __init__(self) -> None:
        #: By site and token: the type of each text, by its hash.
        self._types = defaultdict[tuple[str, str], dict[int, str | None]](dict)

    def add(self, site: str, document: Document, entities: Iterable[dict[str, Any]]) -> None:
        visible = visible_text(document)
        placed = sorted((e for e in entities if e["source"]), key=lambda entity: entity["source"])
        starts = [entity["source"][0] for entity in placed]
        for element, classes in zip(document.elements, visible.classes, strict=True):
            start, end = visible.span(element)
            if not classes or start >= end:
                continue
            kind = None
            if end - start <= _LONGEST:
                first, last = visible.source(start, end)
                inside = placed[bisect_left(starts, first) : bisect_left(starts, last)]
                whole = (e for e in inside if e["source"][1] <= last and len(e["text"]) >= _COVER * (end - start))
                kind = next((entity["type"] for entity in whole), None)
            text = hash(visible.text[start : min(end, start + _LONGEST + 1)])
            for token in classes.split():
                if len(texts := self._types[site, token]) < _SAMPLE:
                    texts[text] = texts.get(text) or kind

    def ranks(self, least: int) -> list[Rank]:
        """List the tokens with at least this support: for the crawl and then by site, by type, the surest first."""
        counts = defaultdict[tuple[str, str], Counter[str | None]](Counter)
        for (site, token), texts in self._types.items():
            counts[site, token].update(texts.values())
            counts[ALL, token].update(texts.values())
        ranks = [
            Rank(site, kind, token, support, support / kinds.total())
            for (site, token), kinds in counts.items()
            for kind, support in kinds.items()
            if kind and support >= least
        ]
        return sorted(ranks, key=lambda rank: (rank.site, rank.type, -_sureness(rank), rank.token))


def rank_classes(out: Path, least: int) -> list[Rank]:
    tally = ClassTally()
    for record in records(out):
        if "entities" not in record:
            raise SitemillError(f"{out} was written with no entities step: use -a profile=full")
        tally.add(site_of(record["url"]), archived_page(out, record).document, record["entities"])
    return tally.ranks(least)


def as_profile(ranks: Iterable[Rank]) -> Iterator[str]:
    """Yield the lines of a profile that takes each site's best tokens as evidence."""
    sites = defaultdict[str, dict[str, list[str]]](dict)
    for rank in ranks:
        if rank.site != ALL and rank.precision >= _WORTH_USING:
            sites[rank.site].setdefault(rank.type, []).append(rank.token)
    yield 'extends = "full"'
    for site, types in sites.items():
        yield f"\n[sites.{_toml(site)}.entities.classes]"
        yield from (f"{_toml(kind)} = {_toml(tokens)}" for kind, tokens in types.items())


def _toml(value: str | list[str]) -> str:
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def _sureness(rank: Rank) -> float:
    """Give the low end of the precision's 95% interval, after Wilson, so that 40 of 42 beats 3 of 3."""
    share, spread = rank.precision, 1.96**2 * rank.precision / rank.support
    return (share + spread / 2 - math.sqrt(spread * (share * (1 - share) + spread / 4))) / (1 + spread)
