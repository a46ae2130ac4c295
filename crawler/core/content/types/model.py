"""The linear model of page types, and the vote of a layout's pages."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cache
from importlib import resources
from pathlib import Path

import numpy as np

from crawler.core.arrays import Floats, Ints
from crawler.core.content.model.groups import BlockGroups
from crawler.core.content.types.features import FIELDS, TypeFeatures, type_features
from crawler.core.dom.caching import per_document
from crawler.core.dom.document import Document
from crawler.core.text.tokens import SLOTS

TYPES = ("article", "documentation", "forum", "product", "collection", "listing", "service")

# What all other pages of a layout weigh together beside the page itself. A layout can serve two types.
_VOTE = 0.9
# A type that is this far ahead of the next one is sure.
_LEAD = 0.1
# A plain page of any type looks a little like an article. Where a whole layout also looks like something else, it is.
_ARTICLE_HANDICAP = 0.1 * (np.array(TYPES) == "article")


@dataclass(frozen=True, slots=True)
class TypeModel:
    #: The known tokens in rising order, and for each its rarity and its weight for each type.
    tokens: Ints
    rarity: Floats
    token_weights: Floats
    #: For each measure of the shape, the steps that it can pass. Each has a weight for each type.
    steps: Floats
    #: The share of pages that pass each step. It stands in where a page shows no text, and so has no shape.
    usual: Floats
    step_weights: Floats
    bias: Floats

    def scores(self, page: TypeFeatures) -> Floats:
        """Give about the chance of each type."""
        rows, values = self.weighed_tokens(page)
        scores: Floats = values @ self.token_weights[rows] + self.passed(page) @ self.step_weights + self.bias
        return scores

    def weighed_tokens(self, page: TypeFeatures) -> tuple[Ints, Floats]:
        """Each field counts the same, however many tokens it has."""
        rows = self.tokens.searchsorted(page.tokens)
        rows = rows[self.tokens.take(rows, mode="clip") == page.tokens]
        values, field = self.rarity[rows], self.tokens[rows] // SLOTS
        return rows, values / np.sqrt(np.bincount(field, values**2, len(FIELDS)))[field]

    def passed(self, page: TypeFeatures) -> Floats:
        if page.shape is None:
            return self.usual
        return (page.shape[:, None] > self.steps).ravel().astype(float)

    def save(self, path: Path) -> None:
        with path.open("wb") as file:
            np.savez_compressed(file, **{field.name: getattr(self, field.name) for field in fields(self)})


@cache
def type_model() -> TypeModel:
    with resources.files(__package__).joinpath("model.npz").open("rb") as file, np.load(file) as arrays:
        parts = (arrays[field.name] for field in fields(TypeModel))
        return TypeModel(*(part.astype(np.float32) if part.dtype == np.float16 else part for part in parts))


def agree(siblings: Sequence[Floats]) -> bool:
    """Tell whether a layout's pages are so surely of one type that one more page would not change the vote."""
    mean = np.mean(siblings, 0) - _ARTICLE_HANDICAP
    second, best = np.sort(mean)[-2:]
    return bool(best - second >= _LEAD and all(chances.argmax() == mean.argmax() for chances in siblings))


def vote(own: Floats | None, siblings: Sequence[Floats]) -> Floats:
    """Add to a page's chances those of its layout's other pages. The more there are, the more they count."""
    weight, own = _VOTE / (len(siblings) + 1), np.mean(siblings, 0) if own is None else own
    chances: Floats = (own + weight * np.sum(siblings, 0)) / (1 + weight * len(siblings))
    return chances - _ARTICLE_HANDICAP if siblings else chances


@per_document
def chances_of(document: Document, url: str | None, groups: BlockGroups | None) -> Floats:
    return type_model().scores(type_features(document, url, groups))
