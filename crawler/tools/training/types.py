"""Trains the model of page types, on the public sets and on made-up sites.

python -m crawler.tools.training.types DATA [--to FILE]
"""

import argparse
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy import sparse

from crawler.core.arrays import Ints
from crawler.core.content.comments import find_replies
from crawler.core.content.model.groups import BlockGroups
from crawler.core.content.model.table import block_table
from crawler.core.content.title import find_title
from crawler.core.content.types import model
from crawler.core.content.types.features import TypeFeatures, type_features
from crawler.core.content.types.model import SHIPPED, TYPES, TypeModel
from crawler.core.dom.document import Document
from crawler.core.text.tokens import SLOTS
from crawler.core.textfile import read_json_lines
from crawler.tools.training.corpus import GOLD, Sample, sample_of
from crawler.tools.training.practice import practice_samples
from crawler.tools.training.practice_layouts import layout_samples

# A token that fewer real hosts use could only describe those hosts.
_LEAST_HOSTS = 4
# What each field of tokens weighs, in the order of ``FIELDS``, and what the shape does.
_FIELD_WEIGHTS = np.array([0.3, 0.3, 0.15, 0.2, 1, 1, 0.4, 0.5, 0.3])
_SHAPE_WEIGHT = 0.8
_STEPS = np.linspace(0.1, 0.97, 8)
_PENALTY = 0.7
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
    """Read all that the shipped model learns from. Sites that state no licence are left out."""
    pages = [page for name, (kind, trust) in _SETS.items() for page in described(labelled(data / name, kind), trust)]
    pages += described(sample for folder in sorted(data.glob("sites/*")) for sample in site_samples(folder, True))
    made_up = {(sample.host, sample.page_type): sample for sample in (*practice_samples(), *layout_samples())}
    return pages + described(made_up.values(), _MADE_UP)


def labelled(folder: Path, kind: str | None = None) -> Iterator[Sample]:
    for _, row in read_json_lines(folder / GOLD):
        sample = sample_of(folder, row)
        yield replace(sample, page_type=kind or sample.page_type)


def site_samples(folder: Path, licensed: bool) -> Iterator[Sample]:
    facts = json.loads((folder / "site.json").read_bytes())
    detail, listing = _SITES.get(facts["kind"], (None, "listing"))
    for sample in labelled(folder) if ("No licence" not in facts["license"]) == licensed else ():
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
    """Fit by ridge regression. There are fewer pages than tokens, so it is solved for the pages."""
    # The few pages with no text are mostly of one forum software, and would make a forum of every empty page.
    pages = [page for page in pages if page.features.shape is not None]
    real = [page for page in pages if isinstance(page.sample.source, Path)]
    tokens, hosts, all_hosts = _widespread(real)
    steps = np.quantile(np.array([page.features.shape for page in real]), _STEPS, axis=0).T
    blank = TypeModel(tokens, np.log(all_hosts / hosts) + 0.5, np.empty(0), steps, *np.empty((3, 0)))
    columns, values = zip(*(blank.weighed_tokens(page.features) for page in pages), strict=True)
    bounds = np.cumsum([0, *map(len, columns)])
    words = sparse.csr_array((np.concatenate(values), np.concatenate(columns), bounds), (len(pages), len(tokens)))
    weighed = words.multiply(_FIELD_WEIGHTS[tokens // SLOTS]).tocsr()
    passed = np.array([blank.passed(page.features) for page in pages])
    shapes, scale = passed - (usual := passed.mean(0)), _SHAPE_WEIGHT / len(steps)
    alike = Counter((page.sample.host, page.sample.page_type) for page in pages)
    weights = [p.weight * min(1, _PAGES_OF_A_HOST / alike[p.sample.host, p.sample.page_type]) for p in pages]
    kernel = (weighed @ words.T).toarray() + scale * shapes @ shapes.T + 1 + np.diag(_PENALTY / np.array(weights))
    dual = np.linalg.solve(kernel, np.array([[page.sample.page_type == kind for kind in TYPES] for page in pages]))
    step_weights = scale * shapes.T @ dual
    bias = dual.sum(0) - usual @ step_weights - _ARTICLE_HANDICAP * (np.array(TYPES) == "article")
    rarity, token_weights = blank.rarity.astype(np.float16), (weighed.T @ dual).astype(np.float16)
    return TypeModel(tokens, rarity, token_weights, steps, usual, step_weights, bias)


def _widespread(pages: Sequence[TypedPage]) -> tuple[Ints, Ints, int]:
    by_host = defaultdict[str, list[Ints]](list)
    for page in pages:
        by_host[page.sample.host].append(page.features.tokens)
    used = np.concatenate([np.unique(np.concatenate(tokens)) for tokens in by_host.values()])
    tokens, hosts = np.unique(used, return_counts=True)
    return tokens[hosts >= _LEAST_HOSTS], hosts[hosts >= _LEAST_HOSTS], len(by_host)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder of the public sets")
    parser.add_argument("--to", type=Path, default=Path(model.__file__).with_name(SHIPPED), help="where to write it")
    options = parser.parse_args()
    train(typed_pages(options.data)).save(options.to)


if __name__ == "__main__":
    main()
