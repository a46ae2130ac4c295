"""Trains the trees that choose an article's authors."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from crawler.core.arrays import Floats
from crawler.core.declared.fields import DeclaredMetadata
from crawler.core.distiller import run_profile
from crawler.core.errors import SitemillError
from crawler.core.forest import Forest
from crawler.core.metadata.authorship import Authorship
from crawler.core.metadata.shown import ShownMetadata
from crawler.core.page import Page
from crawler.core.profiles.profile import load_profile
from crawler.core.textfile import read_json_lines
from crawler.core.values.date_order import day_first
from crawler.tools.training.boosting import train_forest
from crawler.tools.training.corpus import GOLD, sample_of

_SETS = ("pages", "snippets")
_TREES = 200
_SETTINGS = {"num_leaves": 10, "learning_rate": 0.06, "min_data_in_leaf": 10, "feature_fraction": 0.5}
# Names are right if their words agree this well with the label's.
_RIGHT = 0.8
# What a page with no label weighs, since many of those do have an author.
_UNLABELLED = 0.25


@dataclass(frozen=True, slots=True)
class Example:
    features: Floats
    is_right: list[bool]
    weight: float


def authored_pages(data: Path) -> list[Example]:
    profile, examples = load_profile("text"), list[Example]()
    for folder in (data / name for name in _SETS):
        for _, row in read_json_lines(folder / GOLD):
            sample, author = sample_of(folder, row), (isinstance(row, dict) and row.get("author")) or ""
            page = run_profile(profile, Page(sample.html(), sample.url), ())
            examples += examples_of(page, author if isinstance(author, str) else " ".join(author))
    return examples


def examples_of(page: Page, author: str) -> Iterator[Example]:
    """A page with no label shows what is no author, unless it seems to have one that was not labelled."""
    document, selection = page.document, page.selection
    if selection is None or selection.page_type != "article" or not selection.kept:
        return
    shown = ShownMetadata(document, selection, day_first(document, page.url), ())
    authorship = Authorship(document, selection, DeclaredMetadata(document), shown, page.url)
    if not author and authorship.trusted:
        return
    for is_declared in (True, False) if authorship.values else (True,):
        candidates = authorship.candidates(is_declared=is_declared)
        is_right = [_agreement(" ".join(names), author) >= _RIGHT for names in candidates.names]
        if is_right and (is_declared or any(is_right)):
            yield Example(candidates.features, is_right, 1 if author else _UNLABELLED)


def train(examples: Sequence[Example]) -> Forest:
    if not any(any(example.is_right) for example in examples):
        raise SitemillError('no article shows or declares the "author" that it is labelled with')
    labels = np.concatenate([example.is_right for example in examples]).astype(np.float32)
    rows = np.hstack([example.features for example in examples]).T
    weights = np.concatenate([[example.weight] * len(example.is_right) for example in examples])
    return train_forest(rows, labels, weights, _TREES, **_SETTINGS)


def save(forest: Forest, path: Path) -> None:
    with path.open("wb") as file:
        np.savez_compressed(file, **asdict(forest))


def _agreement(one: str, other: str) -> float:
    ours, theirs = (Counter(re.findall(r"\w+", text.lower())) for text in (one, other))
    return 2 * (ours & theirs).total() / (ours.total() + theirs.total() or 1)
