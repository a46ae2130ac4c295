"""Trains the model of page types, on the public sets and on made-up sites."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.linear_model import Ridge

from crawler.core.arrays import Ints
from crawler.core.content.comments import find_replies
from crawler.core.content.model.groups import BlockGroups
from crawler.core.content.model.table import block_table
from crawler.core.content.title import find_title
from crawler.core.content.types.features import TypeFeatures, type_features
from crawler.core.content.types.model import TYPES, TypeModel
from crawler.core.dom.document import Document
from crawler.core.errors import SitemillError
from crawler.core.text.tokens import SLOTS
from crawler.tools.training.corpus import GOLD, Sample, read_gold
from crawler.tools.training.practice.sites import layout_samples, practice_samples

# A token that fewer real hosts use could only describe those hosts.
_LEAST_HOSTS = 4
# What each field of tokens weighs, in the order of ``FIELDS``, and what the shape does.
_FIELD_WEIGHTS = np.array([0.3, 0.3, 0.15, 0.2, 1, 1, 0.4, 0.5, 0.3])
_SHAPE_WEIGHT = 0.8
_STEPS = np.linspace(0.1, 0.97, 8)
_PENALTY = 0.7
# Well below what the stored weights can tell apart.
_TOLERANCE = 1e-8
# A host's pages of one type are much alike, and together weigh no more than so many.
_PAGES_OF_A_HOST = 8
# Most labelled pages are articles, so in doubt the fit takes any page for one.
_ARTICLE_HANDICAP = 0.13

# The sets whose pages are of one type, and how far that can be trusted.
_SETS = {"pages": (None, 1.0), "news": ("article", 1.0), "products": ("product", 1.0), "snippets": ("article", 0.4)}
_MADE_UP = 0.4
# By a site's kind, the types of its detail pages and of its listings.
_SITES = {
    "docs": ("documentation", None),
    "wiki": (None, None),
    "forum": ("forum", "listing"),
    "shop": ("product", "collection"),
    **dict.fromkeys(("blog", "news"), ("article", "listing")),
}


@dataclass(frozen=True, slots=True)
class TypedPage:
    features: TypeFeatures
    sample: Sample
    weight: float


def typed_pages(data: Path) -> list[TypedPage]:
    """Read all that the shipped model learns from."""
    pages = [page for name, (kind, trust) in _SETS.items() for page in described(labelled(data / name, kind), trust)]
    pages += described(sample for folder in sorted(data.glob("sites/*")) for sample in site_samples(folder))
    made_up = {(sample.host, sample.page_type): sample for sample in (*practice_samples(), *layout_samples())}
    return pages + described(made_up.values(), _MADE_UP)


def labelled(folder: Path, kind: str | None = None) -> Iterator[Sample]:
    return (replace(sample, page_type=kind or sample.page_type) for sample in read_gold(folder / GOLD))


def site_samples(folder: Path) -> Iterator[Sample]:
    facts = json.loads((folder / "site.json").read_bytes())
    detail, listing = _SITES.get(facts["kind"], (None, "listing"))
    for sample in labelled(folder):
        if kind := {"detail": detail, "listing": listing}.get(sample.page_type or ""):
            yield replace(sample, page_type=kind, url=f"http://site.example/{Path(sample.source).relative_to(folder)}")


def described(samples: Iterable[Sample], weight: float = 1.0) -> list[TypedPage]:
    pages = []
    for sample in samples:
        document = Document(sample.html())
        table = block_table(document, sample.url, find_title(document).block, find_replies(document))
        features = type_features(document, sample.url, BlockGroups(table) if table else None)
        pages.append(TypedPage(features, sample, weight))
    return pages


def train(pages: Sequence[TypedPage]) -> TypeModel:
    """Fit by ridge regression."""
    # The few pages with no text are mostly of one forum software, and would make a forum of every empty page.
    pages = [page for page in pages if page.features.shape is not None]
    real = [page for page in pages if isinstance(page.sample.source, Path)]
    if len({page.sample.host for page in real}) < _LEAST_HOSTS:
        raise SitemillError(f"page types are learned from at least {_LEAST_HOSTS} hosts")
    tokens, hosts, all_hosts = _widespread(real)
    steps = np.quantile(np.array([page.features.shape for page in real]), _STEPS, axis=0).T
    blank = TypeModel(tokens, np.log(all_hosts / hosts) + 0.5, np.empty(0), steps, *np.empty((3, 0)))
    columns, values = zip(*(blank.weighed_tokens(page.features) for page in pages), strict=True)
    bounds = np.cumsum([0, *map(len, columns)])
    words = sparse.csr_array((np.concatenate(values), np.concatenate(columns), bounds), (len(pages), len(tokens)))
    passed = np.array([blank.passed(page.features) for page in pages])
    # A column that is scaled up is held back less by the penalty. The last one is the bias, which is held back too.
    inputs = sparse.hstack([words, passed - (usual := passed.mean(0)), np.ones((len(pages), 1))], "csr")
    scales = np.sqrt([*_FIELD_WEIGHTS[tokens // SLOTS], *[_SHAPE_WEIGHT / len(steps)] * steps.size, 1])
    alike = Counter((page.sample.host, page.sample.page_type) for page in pages)
    weights = [p.weight * min(1, _PAGES_OF_A_HOST / alike[p.sample.host, p.sample.page_type]) for p in pages]
    wanted = np.array([[page.sample.page_type == kind for kind in TYPES] for page in pages], float)
    ridge = Ridge(_PENALTY, fit_intercept=False, solver="sparse_cg", tol=_TOLERANCE)
    ridge.fit(inputs.multiply(scales).tocsr(), wanted, np.array(weights))
    token_weights, step_weights, (bias,) = np.split((ridge.coef_ * scales).T, [len(tokens), -1])
    bias = bias - usual @ step_weights - _ARTICLE_HANDICAP * (np.array(TYPES) == "article")
    rarity = blank.rarity.astype(np.float16)
    return TypeModel(tokens, rarity, token_weights.astype(np.float16), steps, usual, step_weights, bias)


def _widespread(pages: Sequence[TypedPage]) -> tuple[Ints, Ints, int]:
    by_host = defaultdict[str, list[Ints]](list)
    for page in pages:
        by_host[page.sample.host].append(page.features.tokens)
    used = np.concatenate([np.unique(np.concatenate(tokens)) for tokens in by_host.values()])
    tokens, hosts = np.unique(used, return_counts=True)
    return tokens[hosts >= _LEAST_HOSTS], hosts[hosts >= _LEAST_HOSTS], len(by_host)
