"""Measures opening and searching the report on a large crawl, and tries it on real pages and sites. Needs chromium.

python -m bench.report DATA
"""

import argparse
import os
import random
from collections import Counter
from contextlib import closing
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import process_time

from bench.loopback import show, sitemill
from crawler.commands.report import SAMPLE, TRIED
from crawler.core.layout.template.choice import SIBLINGS
from crawler.core.profiles.profile import load_profile
from crawler.store.folder import Store
from crawler.store.ledger.database import Ledger
from crawler.store.ledger.queue import Task
from crawler.store.records.reader import records
from crawler.store.records.writer import to_line
from crawler.store.replay import Replay
from crawler.tools.report.writing import write_report
from crawler.tools.training.corpus import read_corpus
from tests import warcs
from tests.tools.report.browsing import chromium, data_of, marked, marks_in_view, profile_of
from tests.tools.report.town import inspector_of

# Every thirteenth page of the set makes a hundred.
STRIDE = 13
TRIES_PER_PAGE = 4
OFFERS_PER_SITE = 3
OPENINGS = 5
SEARCHES = {"rare": "Café", "common": "the", "sentence": "one of the most important things you can do is"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--pages", type=int, default=100_000)
    parser.add_argument("--only", choices=["offers", "highlights", "speed"])
    args = parser.parse_args()
    if args.only in (None, "offers"):
        try_offers(args.data / "sites")
    if args.only == "offers":
        return
    samples = read_corpus([args.data / "pages"])[::STRIDE]
    with TemporaryDirectory() as scratch, chromium() as browser:
        archive, out = Path(scratch, "pages.warc"), Path(scratch, "out")
        warcs.write(archive, [warcs.warc("response", sample.url, warcs.http(sample.html())) for sample in samples])
        sitemill("warc", out, path=archive, SITEMILL_WORKERS=1)
        real = list(records(out))
        if args.only != "speed":
            write_report(out, len(real))
            try_highlights(browser, out, real)
        if args.only != "highlights":
            multiply(out, real, args.pages)
            time_report(browser, out, args.pages)


def try_offers(sites: Path) -> None:
    """Count each site's offers. Take a few, extract the whole site again, and compare with what they said."""
    counts, worst = Counter[str](), 0.0
    for site in sorted(sites.iterdir()):
        with TemporaryDirectory() as scratch:
            out, made, withheld = Path(scratch, "out"), {}, set()
            sitemill("files", out, path=site, base_url="https://site.example/", profile="text", SITEMILL_WORKERS=1)
            started = process_time()
            write_report(out, SAMPLE)
            counts["cpu_seconds"] += process_time() - started
            for path in sorted(out.glob("report/pages/*")):
                offers = data_of(path.read_text("utf-8"))["offers"]
                counts["pages"] += 1
                counts["blocks"] += len(offers["by_block"])
                counts["with_an_offer"] += sum(
                    any(offers["rules"][at]["line"] for at in own) for own in offers["by_block"]
                )
                made |= {profile_of(offers, offer): offer for offer in offers["rules"] if offer["line"]}
                withheld |= {(offers["table"], offer["selector"]) for offer in offers["rules"] if offer["harm"]}
            worst = max(worst, *(one["words"] / offers["words"] for one in made.values() if one["option"] == "drop"))
            counts.update(offered=len(made), withheld=len(withheld))
            # One that changes a single page would show little.
            wide = [profile for profile, offer in made.items() if offer["pages"] > 1]
            for profile in random.Random(site.name).sample(wide, OFFERS_PER_SITE):
                said, done = (made[profile]["pages"], made[profile]["words"]), effect_of(profile, out)
                counts.update(taken=1, as_said=said == done)
                if said != done:
                    show(site=site.name, selector=made[profile]["selector"], said=said, done=done)
    show(**counts, largest_share_removed=worst)


def effect_of(profile: str, out: Path) -> tuple[int, int]:
    """Give the number of pages whose text a profile changes, and by how many words."""
    (path := out / "offer.toml").write_text(profile, "utf-8")
    changes = []
    with closing(Replay(out)) as replay:
        replay.stages = load_profile(path).stages
        for record in records(out):
            replay.judge(page := replay.page(record), record)
            if page["text"] != record["text"]:
                changes.append(abs(page["word_count"] - record["word_count"]))
    return len(changes), sum(changes)


def try_highlights(browser, out: Path, real: list[dict]) -> None:
    """Click some sentences of each page, and compare the two highlights with the record."""
    right, in_view, requests = [], [], []
    with browser.new_context(viewport={"width": 1360, "height": 860}) as context:
        context.on("request", lambda request: requests.append(request.url))
        tab = context.new_page()
        for record in real:
            tab.goto(inspector_of(out, record["url"]).as_uri())
            source = data_of(inspector_of(out, record["url"]).read_text("utf-8"))["source"]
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
    with closing(
        Store(out, "warc", profile, resume=False, part_size=1 << 30, compress=True, siblings=SIBLINGS)
    ) as store:
        for number in range(len(real), count):
            record = {key: value for key, value in real[number % len(real)].items() if key not in left_out}
            url = record["url"] = f"{record['url']}?copy={number}"
            store.records.prepare()
            store.records.add(url, Task(url, url, "", "", "page", 0), to_line(record), b"", "new")
        store.seal()


def time_report(browser, out: Path, count: int) -> None:
    started = process_time()
    write_report(out, SAMPLE, tried=TRIED)
    size = sum(path.stat().st_size for path in (out / "report").rglob("*"))
    show(pages=count, writing_cpu_seconds=process_time() - started, megabytes=size / 1e6)
    openings = [time_opening(browser, out, count) for _ in range(OPENINGS)]
    show(**{name: median(opening[name] for opening in openings) for name in openings[0]}, load=os.getloadavg()[0])


def time_opening(browser, out: Path, count: int) -> dict[str, float]:
    """Give the seconds, by the clock and in the tab's process, from opening the overview to two states.

    Then give those that each search takes: for a URL, for rare and for common words of the text, and for a sentence.
    """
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
        before = "whole_list"
        for name, search in ({"url": f"copy={count - 1}"} | SEARCHES).items():
            tab.fill("#search", search)
            wait(name, "/^\\d/.test(byId('count').textContent)")
            seconds[f"{name}_found"] = int(tab.inner_text("#count").split()[0].replace(",", ""))
            for kind in "", "_cpu":
                seconds[f"search_{name}{kind}"] = seconds[name + kind] - seconds[before + kind]
            before = name
    return seconds


if __name__ == "__main__":
    main()
