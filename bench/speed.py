"""Measures the CPU time of two profiles beside that of trafilatura.extract, on the same pages in turn.

python -m bench.speed DATA
"""

import argparse
import json
from collections import Counter
from functools import partial
from pathlib import Path
from time import process_time

import trafilatura

import crawler
from crawler.tools.training.corpus import read_corpus

PROFILES = ("text", "default")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    first, *samples = read_corpus([parser.parse_args().data / "pages"])[::4]
    contenders = {profile: partial(crawler.distill, profile=profile) for profile in PROFILES}
    contenders["trafilatura"] = partial(trafilatura.extract, include_comments=False)
    for extract in contenders.values():
        extract(first.html(), first.url)  # Loads the models.
    spent, steps = Counter[str](), Counter[str]()
    for sample in samples:
        html = sample.html()
        for name, extract in contenders.items():
            started = process_time()
            # The page is let go at once, since freeing it is part of the work.
            timings = getattr(extract(html, sample.url), "timings", {})
            spent[name] += process_time() - started
            steps.update(timings if name == "default" else {})
    print(json.dumps({f"{name}_times_faster": round(spent["trafilatura"] / spent[name], 2) for name in PROFILES}))
    print(json.dumps({f"{name}_ms": round(1000 * time / len(samples), 1) for name, time in (spent + steps).items()}))


if __name__ == "__main__":
    main()
