"""Cross-validates the entities by host, and shows what markup and spreading each add over text alone.

    python -m bench.structure DATA

The figure is the F1 of each page's distinct values. Every page is read by a model that has not seen its host.
"""

import argparse
import html
import json
import re
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import crawler
from crawler.core.dom.visible_text import visible_text
from crawler.core.page import Page
from crawler.core.structure.entities.finder import EntityFinder
from crawler.core.structure.entities.names.features import MARKUP_COLUMNS
from crawler.tools.training.entities.names import examples, train
from crawler.tools.training.entities.pages import Row, fold_of, labelled_pages
from crawler.tools.training.entities.sentences import written_pages

FOLDS = 5
TYPES = {"TEL": "phone", "FAX": "phone", "PER": "person", "ORG": "org", "CITY": "city"}

Found = Iterable[tuple[str, str]]


def readings(page: Page, plain_model: Path, model: Path) -> Iterator[tuple[str, Found]]:
    """Yield the types and texts that each variant finds."""
    profile = model.with_suffix(".toml")
    profile.write_text(f'extends = "full"\n[entities]\nmodel = "{model.name}"')
    full = crawler.distill(page.body, page.url, profile=profile)
    for variant, source, finder in (
        ("text alone", without_markup(full), EntityFinder(model=plain_model)),
        ("with markup", full, EntityFinder(model=model)),
    ):
        visible = visible_text(source.document)
        found = finder.find(visible, page.url, full.locale)
        yield variant, [(e.type, visible.text[e.start : e.end]) for e in found if e.link is None]
    yield "with markup and spreading", [(e["type"], e["text"]) for e in full["entities"] if e["source"]]


def without_markup(page: Page) -> Page:
    """Keep the title and the lines of visible text."""
    lines = visible_text(page.document).text.split("\n")
    return Page(f"<title>{html.escape(page.document.title)}</title>" + "".join(f"<p>{html.escape(x)}" for x in lines))


def distinct(found: Found) -> set[tuple[str, str]]:
    """A number is known by its last seven digits, and a name by its words."""
    return {
        (kind, re.sub(r"\D", "", text)[-7:] if kind == "phone" else " ".join(re.findall(r"\w+", text.lower())))
        for kind, text in found
    }


def wanted(row: Row) -> Found:
    return [(TYPES[e["type"]], e["text"]) for e in row["entities"] if e["type"] in TYPES and not e.get("in_title")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    pages = list(labelled_pages(parser.parse_args().data / "entities"))
    folds = [[(row, page) for row, page in pages if fold_of(row, FOLDS) == fold] for fold in range(FOLDS)]
    by_fold, written = [list(examples(fold)) for fold in folds], list(examples(written_pages()))
    hits, sizes = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    with tempfile.TemporaryDirectory() as folder:
        for number, fold in enumerate(folds):
            others = [example for other in by_fold[:number] + by_fold[number + 1 :] for example in other] + written
            plain_model, model = Path(folder, f"plain-{number}.gz"), Path(folder, f"model-{number}.gz")
            train(others, plain_model, without=MARKUP_COLUMNS)
            train(others, model)
            for row, page in fold:
                gold = distinct(wanted(row))
                for variant, found in readings(page, plain_model, model):
                    hits.update((variant, kind) for kind, _ in distinct(found) & gold)
                    sizes.update((variant, kind) for kind, _ in [*distinct(found), *gold])
    for variant in dict.fromkeys(variant for variant, _ in sizes):
        scores = {kind: round(2 * hits[variant, kind] / sizes[variant, kind], 4) for kind in TYPES.values()}
        print(json.dumps({"variant": variant} | scores))


if __name__ == "__main__":
    main()
