"""Measures what trimming a layout's furniture saves: each page is extracted with it and without, in turn.

python -m bench.furniture DATA
"""

import argparse
import json
from collections import Counter
from dataclasses import replace
from pathlib import Path
from time import process_time

from crawler.core.distiller import sibling_of
from crawler.core.layout.template.choice import SIBLINGS
from crawler.core.page import Page
from crawler.core.pipelines.step import run_stages
from crawler.core.profiles.profile import load_profile
from crawler.tools.training.corpus import read_corpus

_PAGES = 20
# As many links as a large shop has in its menu.
_MENU = "".join(f'<li class="item"><a href="/c/{n}"><span>Category {n}</span></a></li>' for n in range(1000))


def measure(pages: list[tuple[str, str | None]]) -> Counter[str]:
    """The first pages are the siblings of the others."""
    stages, sums = load_profile("default").stages, Counter[str]()
    known = [sibling_of(stages, Page(*page)) for page in pages[:SIBLINGS]]
    ways = [("trimmed", known), ("whole", [replace(sibling, pieces={}) for sibling in known])]
    for html, url in pages[SIBLINGS:]:
        ways.reverse()
        for name, siblings in ways:
            started = process_time()
            sums[f"{name} elements"] += len(run_stages(stages, Page(html, url, siblings=siblings)).document.elements)
            sums[f"{name} microseconds"] += round(1e6 * (process_time() - started))
    return sums


def shares(sums: Counter[str]) -> dict[str, float]:
    return {unit: round(sums[f"trimmed {unit}"] / sums[f"whole {unit}"], 2) for unit in ("elements", "microseconds")}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    real, enlarged = Counter[str](), Counter[str]()
    for gold in sorted(parser.parse_args().data.glob("sites/*/gold.jsonl")):
        pages = [(s.html(), s.url) for s in read_corpus([gold.parent]) if s.page_type == "detail"][:_PAGES]
        real += measure(pages)
        enlarged += measure(
            [(html.replace("</body>", f"<nav><ul>{_MENU}</ul></nav></body>"), url) for html, url in pages]
        )
    print(json.dumps({"as they are": shares(real), "with a menu of 1,000 links": shares(enlarged)}))


if __name__ == "__main__":
    main()
