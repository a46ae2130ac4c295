"""Crawls 600 real pages of as many sites on loopback, beside Scrapy + LinkExtractor + trafilatura + warcio.

python -m bench.crawl DATA [--pages N] [--hosts N]
"""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from bench.loopback import real_pages, report, response, serving, show, sitemill, watch, with_links


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--pages", type=int, default=600)
    parser.add_argument("--hosts", type=int, default=1)
    options = parser.parse_args()
    pages, each = real_pages(options.data), options.pages // options.hosts

    def answer(site: int, path: str, head: bytes) -> bytes:
        if not path[1:].isdigit():
            return response(status=404)
        number = int(path[1:])
        return response(with_links(pages[(site * each + number) % len(pages)], number, each))

    with serving(answer, options.hosts) as seeds, TemporaryDirectory() as folder:
        ours, theirs = Path(folder, "sitemill"), Path(folder, "glued")
        runs = {
            "sitemill": (sitemill("site", ours, seeds=",".join(seeds)), report(ours)["counts"]["records"]),
            "glued": (
                watch([sys.executable, "-m", "bench.glued", str(theirs), *seeds], theirs),
                len({line.partition(b",")[0] for line in (theirs / "pages.jsonl").read_bytes().splitlines()}),
            ),
        }
    for name, (run, count) in runs.items():
        show(
            system=name,
            pages=count,
            per_second=count / run.seconds,
            cpu_ms=1000 * run.cpu_seconds / count,
            main_share=run.main_share,
            peak_mb=run.peak,
        )
    (run, count), (peer, peers_count) = runs.values()
    show(
        times_faster=count / run.seconds / (peers_count / peer.seconds),
        for_each_core=count / run.cpu_seconds / (peers_count / peer.cpu_seconds),
    )


if __name__ == "__main__":
    main()
