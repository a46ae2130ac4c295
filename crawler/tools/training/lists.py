"""Trains the ranker of a page's lists. The main one is that whose records best match the page's gold text."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from crawler.core.content.types.shaping import LISTS
from crawler.core.distiller import run_profile
from crawler.core.dom.visible_text import CharacterCounts, VisibleText, visible_text
from crawler.core.errors import SitemillError
from crawler.core.layout.shapes import Shapes
from crawler.core.page import Page
from crawler.core.profiles.profile import Profile, load_profile
from crawler.core.structure.entities.spreading import TypePropagator
from crawler.core.structure.entities.values import ValueReader
from crawler.core.structure.groups.menus import Menus
from crawler.core.structure.groups.mining import candidates, has_fields
from crawler.core.structure.groups.model import Group
from crawler.core.structure.groups.ranking import describe
from crawler.core.text.words import tokens
from crawler.core.values.locale import locale_of
from crawler.tools.training.corpus import Sample, read_corpus

# A site's listings are much alike. So many are read, and together they weigh as much as the second number.
_READ_OF_A_HOST, _PAGES_OF_A_HOST = 6, 2
# A shorter block is in the gold text only if it is a whole line of it.
_SHORT = 12
# A record is in the gold text if this share of it is. The rest is buttons and excerpts.
_IN_GOLD = 0.15
# A list of regions counts this much, if a list inside it with twice the records has this share of its match.
_REGIONS, _NEARLY = 0.3, 0.7
# A page teaches if one of its lists matches so well, and that list beats those that match so much less.
_LEAST_MATCH, _CLEARLY = 0.5, 0.1
# The content model knows most of these pages too well. So each also counts this much with a belief that says nothing.
_BLIND, _FLAT_BELIEF = 0.5, 0.05
_FREEDOM = 0.3


@dataclass(frozen=True, slots=True)
class Listing:
    sample: Sample
    #: For each list: how well it matches the gold text, and what the ranker sees, with and without the belief.
    matches: list[float]
    rows: list[dict[str, float]]
    blind_rows: list[dict[str, float]]


def listings(data: Path) -> list[Listing]:
    profile = load_profile("text")
    return [_listing(sample, profile) for sample in _samples(data)]


def train(pages: Sequence[Listing]) -> dict[str, float]:
    """Fit by logistic regression on what sets each page's best list apart from its others."""
    pages = [page for page in pages if page.matches and max(page.matches) >= _LEAST_MATCH]
    hosts, differences, weights = Counter(page.sample.host for page in pages), [], list[float]()
    for page in pages:
        behind = max(page.matches) - np.array(page.matches)
        worse = behind > _CLEARLY
        share = min(1, _PAGES_OF_A_HOST / hosts[page.sample.host]) / np.sqrt(max(1, worse.sum()))
        for rows, trust in ((page.rows, 1), (page.blind_rows, _BLIND)):
            table = np.array([list(row.values()) for row in rows], float)
            differences += list(table[behind.argmin()] - table[worse])
            weights += list(trust * share * behind[worse])
    if not differences:
        raise SitemillError("no listing has both a list that matches its text and another one")
    inputs = np.array(differences)
    scales = np.sqrt((inputs**2).mean(0)) + 1e-9
    fit = LogisticRegression(C=_FREEDOM, fit_intercept=False)
    fit.fit(np.vstack([inputs, -inputs]) / scales, np.repeat([1, 0], len(inputs)), weights * 2)
    return dict(zip(pages[0].rows[0], (fit.coef_[0] / scales).round(3).tolist(), strict=True))


def save(weights: dict[str, float], path: Path) -> None:
    path.write_text(f"{json.dumps(weights, indent=2)}\n")


def _samples(data: Path) -> Iterator[Sample]:
    read = Counter[str]()
    for sample in read_corpus([data / "pages", data / "sites"]):
        if sample.page_type in LISTS and read[sample.host] < _READ_OF_A_HOST:
            read[sample.host] += 1
            yield sample


def _listing(sample: Sample, profile: Profile) -> Listing:
    page = run_profile(profile, Page(sample.html(), sample.url), ())
    assert page.selection is not None
    selection, visible = page.selection, visible_text(page.document)
    shapes, menus = Shapes(visible), Menus(visible, selection.kept, (), selection.page_type in LISTS)
    spreader = TypePropagator([], ValueReader(visible.text, locale_of(page.document, sample.url)))
    groups, wholes = candidates(visible, shapes, menus, spreader)
    groups += [whole for whole in wholes if has_fields(whole, visible, shapes, spreader)]
    rows = (describe(groups, visible, b) for b in (selection.scores, [_FLAT_BELIEF] * len(selection.scores)))
    return Listing(sample, _matches(groups, visible, sample.text or ""), *rows)


def _matches(groups: list[Group], visible: VisibleText, gold: str) -> list[float]:
    lines = [" ".join(tokens(line)) for line in gold.split("\n")]
    whole, letters = f" {' '.join(filter(None, lines))} ", []
    for block in visible.blocks:
        text = " ".join(tokens(block.text))
        is_gold = bool(text) and (text in lines or (len(text) > _SHORT and f" {text} " in whole))
        letters.append(len(block.text) * is_gold)
    counts = CharacterCounts(visible, letters)
    found = {group: _f1(group, counts, sum(letters)) for group in groups}
    return [
        match * (_REGIONS if any(_is_finer(g, group) and found[g] >= _NEARLY * match for g in groups) else 1)
        for group, match in found.items()
    ]


def _f1(group: Group, gold: CharacterCounts, total: int) -> float:
    """Precision is by records, and recall by letters."""
    shares = [(gold.share(record.start, record.end), record.end - record.start) for record in group.records]
    precision = sum(share > _IN_GOLD for share, _ in shares) / len(shares)
    recall = min(1, sum(share * length for share, length in shares) / max(1, total))
    return 2 * precision * recall / (precision + recall or 1)


def _is_finer(inner: Group, outer: Group) -> bool:
    is_inside = outer.start <= inner.start and inner.end <= outer.end
    return is_inside and len(inner.records) >= 2 * len(outer.records)
