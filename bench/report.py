"""Measures how soon the report on a large crawl opens, and tries the inspector on real pages. Needs chromium.

python -m bench.report DATA
"""

import argparse
import json
import os
import random
import tomllib
from contextlib import closing
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import process_time

import crawler
from bench.loopback import show, sitemill
from crawler.commands.report import SAMPLE
from crawler.store.folder import Store
from crawler.store.ledger import Ledger
from crawler.store.queue import Task
from crawler.store.reading import records
from crawler.store.records import to_line
from crawler.tools.report.summary import name_of
from crawler.tools.report.writing import write_report
from crawler.tools.training.corpus import read_corpus
from tests import warcs
from tests.tools.report.browsing import chromium, data_of, marked, marks_in_view

# Every thirteenth page of the set makes a hundred.
STRIDE = 13
TRIES_PER_PAGE = 4
OPENINGS = 5


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--pages", type=int, default=100_000)
    parser.add_argument("--only", choices=["accuracy", "speed"])
    args = parser.parse_args()
    samples = read_corpus([args.data / "pages"])[::STRIDE]
    with TemporaryDirectory() as scratch, chromium() as browser:
        archive, out = Path(scratch, "pages.warc"), Path(scratch, "out")
        warcs.write(archive, [warcs.warc("response", sample.url, warcs.http(sample.html())) for sample in samples])
        sitemill("warc", out, path=archive, SITEMILL_WORKERS=1)
        real = list(records(out))
        if args.only != "speed":
            write_report(out, len(real))
            try_offers(out, real)
            try_highlights(browser, out, real)
        if args.only != "accuracy":
            multiply(out, real, args.pages)
            time_report(browser, out, args.pages)


def inspector_of(out: Path, record: dict) -> Path:
    return out / "report" / "pages" / f"{name_of(record['url'])}.html"


def try_offers(out: Path, real: list[dict]) -> None:
    """Paste the offers for some blocks of each page into a profile, and see whether the verdict turns."""
    turned = []
    for record in real:
        data = data_of(inspector_of(out, record).read_text("utf-8"))
        for index, block in some(list(enumerate(data["blocks"])), record):
            for offer in block["offers"]:
                profile = json.dumps({"pipelines": ["content"], **tomllib.loads(offer["toml"])})
                kept = crawler.distill(data["source"], record["url"], profile=profile).selection.kept
                turned.append((index in kept) != (block["kind"] == "content"))
    show(real_pages=len(real), offers=len(turned), reversed=sum(turned))


def try_highlights(browser, out: Path, real: list[dict]) -> None:
    """Click some sentences of each page, and compare the two highlights with the record."""
    right, in_view, requests = [], [], []
    with browser.new_context(viewport={"width": 1360, "height": 860}) as context:
        context.on("request", lambda request: requests.append(request.url))
        tab = context.new_page()
        for record in real:
            tab.goto(inspector_of(out, record).as_uri())
            source = data_of(inspector_of(out, record).read_text("utf-8"))["source"]
            for sentence in some(record["sentences"], record):
                start, end = sentence["source"]
                tab.locator(f'#text [data-source="{start} {end}"]').first.dispatch_event("click")
                (in_page, in_source), text = marked(tab), record["text"][sentence["start"] : sentence["end"]]
                right.append("".join(in_page.split()) == "".join(text.split()) and in_source == source[start:end])
                in_view.append(marks_in_view(tab))
    outside = sum(not url.startswith(out.as_uri()) for url in requests)
    show(sentences=len(right), highlighted_exactly=sum(right), in_view=sum(in_view), outside_requests=outside)


def some(items: list, record: dict) -> list:
    return random.Random(record["url"]).sample(items, min(TRIES_PER_PAGE, len(items)))


def multiply(out: Path, real: list[dict], count: int) -> None:
    """Add copies of the records under other URLs, with the keys of the text profile and those that are charted."""
    with closing(Ledger(out)) as ledger:
        profile = ledger.fact("profile")
    left_out = ("features", "markdown", "sentences", "spans", "images", "tables")
    with closing(Store(out, "warc", profile, resume=False, part_size=1 << 30, compress=True)) as store:
        for number in range(len(real), count):
            record = {key: value for key, value in real[number % len(real)].items() if key not in left_out}
            url = record["url"] = f"{record['url']}?copy={number}"
            store.records.prepare()
            store.records.add(url, Task(url, url, "", "", "page", 0), to_line(record), b"", "new")
        store.seal()


def time_report(browser, out: Path, count: int) -> None:
    started = process_time()
    write_report(out, SAMPLE)
    size = sum(path.stat().st_size for path in (out / "report").rglob("*"))
    show(pages=count, writing_cpu_seconds=process_time() - started, megabytes=size / 1e6)
    openings = [time_opening(browser, out, count) for _ in range(OPENINGS)]
    show(**{name: median(opening[name] for opening in openings) for name in openings[0]}, load=os.getloadavg()[0])


def time_opening(browser, out: Path, count: int) -> dict[str, float]:
    """Give the seconds, by the clock and in the tab's process, from opening the overview to each of three states."""
    with browser.new_context() as context:
        meter, seconds = context.new_cdp_session(tab := context.new_page()), {}
        meter.send("Performance.enable")

        def wait(name: str, condition: str) -> None:
            # The report's policy forbids the eval that Playwright's own waiting would use.
            waiting = f"while (!({condition})) await new Promise(requestAnimationFrame)"
            seconds[name] = tab.evaluate(f"async () => {{ {waiting}; return performance.now() / 1000 }}")
            metrics = {metric["name"]: metric["value"] for metric in meter.send("Performance.getMetrics")["metrics"]}
            seconds[f"{name}_cpu"] = metrics["ProcessTime"]

        tab.goto((out / "report" / "index.html").as_uri(), wait_until="domcontentloaded")
        wait("first_rows", "byId('rows').children.length")
        wait("whole_list", f"byId('count').textContent == '{count:,} pages'")
        tab.fill("#search", f"copy={count - 1}")
        wait("searched", "byId('count').textContent == '1 page'")
    return seconds


if __name__ == "__main__":
    main()
