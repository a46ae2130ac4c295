"""Cross-validates the ranker of lists by host.

    python -m bench.lists DATA

The figure is how well a list's records match a listing's gold text. Each host counts the same.
"""

import argparse
import json
from collections import defaultdict
from pathlib import Path
from statistics import mean

from crawler.core.structure.groups.ranking import weigh
from crawler.tools.training.corpus import fold_of
from crawler.tools.training.lists import listings, train

FOLDS = 5


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    pages = listings(data := parser.parse_args().data)
    marks = defaultdict[str, dict[str, list[list[float]]]](lambda: defaultdict(list))
    for fold in range(FOLDS):
        weights = train([page for page in pages if fold_of(page.sample.host, FOLDS) != fold])
        for page in (page for page in pages if fold_of(page.sample.host, FOLDS) == fold):
            ranked = sorted(zip([-weigh(row, weights) for row in page.rows], page.matches, strict=True))
            matches = [match for _, match in ranked] or [0.0]
            name = Path(page.sample.source).relative_to(data).parts[0]
            marks[name][page.sample.host].append([matches[0], max(matches[:3]), max(matches)])
    for name, hosts in sorted(marks.items()):
        figures = {
            label: round(mean(mean(found[at] for found in host) for host in hosts.values()), 3)
            for at, label in enumerate(("first", "best of three", "best of all"))
        }
        print(json.dumps({"of": name, "hosts": len(hosts), "pages": sum(map(len, hosts.values()))} | figures))


if __name__ == "__main__":
    main()
