"""Crawls 100,000 pages on 200 loopback hosts, with resets, stalls and 5xx mixed in, and watches its cost.

python -m bench.endurance [--pages N] [--hosts N]
"""

import argparse
import multiprocessing
import random
from collections import Counter
from itertools import groupby
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import thread_time

from bench.loopback import STALL, report, response, serving, show, sitemill, tree_links
from crawler.store.maintenance.verification import Verification
from crawler.store.records.reader import records

#: The share of requests that get each fault. A URL fails twice at most, so that every page can be had.
FAULTS = {"reset": 0.01, "stall": 0.002, "5xx": 0.02}
#: The stretches of the crawl that are compared, as shares of its pages.
PARTS = {"early": (0.1, 0.3), "late": (0.7, 0.9)}

_WORDS = ["".join(random.Random(number).choices("aeioulmnrstbdg", k=3 + number % 6)) for number in range(5000)]


def page(site: int, number: int, count: int) -> bytes:
    pick = random.Random(f"{site}/{number}").choices
    menu = "".join(f'<li><a href="/{n}">{_WORDS[site % 999 + n]}</a>' for n in range(min(count, 20)))
    text = "".join(f"<p>{' '.join(pick(_WORDS, k=50)).capitalize()}.</p>" for _ in range(6))
    title = " ".join(pick(_WORDS, k=4))
    html = (
        f"<title>{title}</title><nav><ul>{menu}</ul></nav><article><h1>{title}</h1>{text}</article><footer>Site {site}"
    )
    return html.encode() + tree_links(number, count)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--pages", type=int, default=100_000)
    parser.add_argument("--hosts", type=int, default=200)
    options = parser.parse_args()
    total = options.pages
    each, chance, failed = total // options.hosts, random.Random(1), Counter[tuple[int, str]]()
    # The server's CPU time for each page in turn. Its work is constant, so a change here is one of the machine's speed.
    costs, served = multiprocessing.RawArray("d", total), multiprocessing.RawValue("i")

    def answer(site: int, path: str, head: bytes) -> bytes | None:
        (fault,) = chance.choices([*FAULTS, None], [*FAULTS.values(), 1 - sum(FAULTS.values())])
        if fault and failed[site, path] < 2:
            failed[site, path] += 1
            return {"reset": None, "stall": STALL, "5xx": response(status=chance.choice([500, 502, 503]))}[fault]
        if not path[1:].isdigit():
            return response(status=404)
        started, body = thread_time(), page(site, int(path[1:]), each)
        costs[min(served.value, total - 1)] = thread_time() - started
        served.value += 1
        return response(body)

    with serving(answer, options.hosts) as seeds, TemporaryDirectory() as folder:
        Path(folder, "seeds.txt").write_text("\n".join(seeds))
        run = sitemill("site", out := Path(folder, "out"), seeds=Path(folder, "seeds.txt"), DOWNLOAD_TIMEOUT=10)
        written = Counter(record["url"] for record in records(out))
        wanted = {f"{seed[:-1]}{number}" for seed in seeds for number in range(each)}
        lost, twice = len(wanted - written.keys()), report(out)["counts"]["records"] - len(written)
        show(
            pages=len(written),
            lost=lost,
            twice=twice,
            faults_in_output=len(list(Verification(out))),
            seconds=run.seconds,
        )

    # run.json is written at intervals, so a count is exact only in the first sample that has it.
    counted = [next(samples) for _, samples in groupby(run.samples, lambda sample: sample.records)]
    for part, shares in PARTS.items():
        first, last = (min(counted, key=lambda sample: abs(sample.records - share * total)) for share in shares)
        if pages := last.records - first.records:
            cpu, main_cpu = last.cpu_seconds - first.cpu_seconds, last.main_cpu_seconds - first.main_cpu_seconds
            memory = median(s.megabytes for s in run.samples if first.records <= s.records < last.records)
            server_ms = 1000 * sum(costs[first.records : last.records]) / pages
            show(part=part, cpu_ms=1000 * cpu / pages, main_ms=1000 * main_cpu / pages, server_ms=server_ms, mb=memory)
    show(part="all", cpu_ms=1000 * run.cpu_seconds / total, main_share=run.main_share, peak_mb=run.peak)


if __name__ == "__main__":
    main()
