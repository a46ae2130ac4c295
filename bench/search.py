"""Measures how well ``search`` finds a page, and how its time grows with a folder.

python -m bench.search DATA [manuals scale] [--pages 100000] [--crawls DIR]
"""

import json
import re
import time
from collections.abc import Callable
from contextlib import closing
from itertools import islice
from pathlib import Path
from random import Random
from statistics import mean, median
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

import orjson

import crawler
from bench.arguments import suite_parser
from bench.loopback import crawl_site, show
from crawler.core.text.words import count_words
from crawler.store.folder import Store
from crawler.store.ledger.queue import Task
from crawler.store.records.reader import records
from crawler.store.records.writer import to_line
from crawler.store.search.index import NAME, Upkeep
from crawler.store.warc.archive import Exchange
from crawler.tools.search.searching import search
from crawler.tools.search.where import Search
from tests.web import page

MANUALS = ("python-sphinx", "sqlite-docs", "debian-handbook-ja")
SENTENCES = 200
# A generated page has two sections of this many characters.
SECTION = 700
_, *QUESTIONS = (line.split("\t") for line in Path(__file__).with_name("questions.tsv").read_text().splitlines())


def pages_of(out: Path, query: str, limit: int) -> list[str]:
    return [urlsplit(hit["url"]).path[1:] for hit in search([out], query, limit, Upkeep()).hits]


def manuals(data: Path, folder: Path) -> None:
    """The sentences have six words or more, and are drawn by chance. Some stand on several pages."""
    for name in MANUALS:
        out = crawl_site(data / "sites" / name, folder / name)
        (out / NAME).unlink(missing_ok=True)
        seconds, pages = timed(search, [out], "", 1, Upkeep()), list(records(out))
        sentences = [
            (text, urlsplit(record["url"]).path[1:])
            for record in pages
            for one in record["sentences"]
            if count_words(text := record["text"][one["start"] : one["end"]]) >= 6
        ]
        found = mean(path in pages_of(out, text, 3) for text, path in Random(0).sample(sentences, SENTENCES))
        size = (out / NAME).stat().st_size / sum(len(record["text"].encode()) for record in pages)
        show(site=name, sentence_in_first_3=found, ms_to_index_a_page=1000 * seconds / len(pages), size_to_text=size)
        if asked := [(pages_of(out, text, 5), right.split()) for site, text, right in QUESTIONS if site == name]:
            counts = {f"in_first_{n}": sum(bool({*got[:n]} & {*right}) for got, right in asked) for n in (1, 5)}
            show(site=name, questions=len(asked), **counts)


def scale(data: Path, out: Path, count: int) -> None:
    """The pages are made of real sentences in a random order, so that words are as common as they really are."""
    texts = (json.loads(line)["text"] for line in (data / "pages" / "gold.jsonl").read_text().split("\n") if line)
    sentences = [one for text in texts for one in re.findall(r"[A-Z][A-Za-z0-9 ,'-]{30,200}\.", text or "")]
    sentences, pick = [" ".join(one.split()) for one in sentences], Random(0)

    def section() -> str:
        return " ".join(pick.choices(sentences, k=25))[: SECTION - 1] + "."

    write(out, range(count), section)
    show(pages=count, index_seconds=timed(search, [out], "", 1, Upkeep()), mb=(out / NAME).stat().st_size // 10**6)
    queries = {
        "questions": [text for _, text, _ in QUESTIONS],
        "sentences": pick.sample(sentences, 20),
        "commonest words": ["the", "of the", "to be or not to be", "the and of to a in is for that with", "a the"],
    }
    for kind, asked in queries.items():
        times = [timed(search, [out], query, 10, Upkeep()) for query in asked]
        show(pages=count, queries=kind, median_seconds=median(times), most_seconds=max(times))
    show(pages=count, first_where_seconds=timed(Search, out, "zqxzq"))
    for text in "水", "stationer", "There is no page that has this very sentence in it":
        show(pages=count, where=text, seconds=timed(lambda text: list(islice(Search(out, text), 10)), text))
    for changed in 1, count // 1000, count // 100:
        write(out, pick.sample(range(count), changed), section)
        show(pages=count, changed=changed, update_seconds=timed(search, [out], "", 1, Upkeep()))


def write(out: Path, numbers: range | list[int], section: Callable[[], str]) -> None:
    """Extract one page, and write it over and over with other words of the same length."""
    marks = [mark * SECTION for mark in "XY"]
    html = page("000000", text=f'{marks[0]}<h2 id="more">More</h2><p>{marks[1]}')
    template = to_line(crawler.distill(html, "https://mill.example/000000", profile="verbatim").to_dict()).decode()
    options = {"resume": False, "part_size": 10**9, "compress": False, "siblings": 0}
    with closing(Store(out, "site", {"pipelines": []}, **options)) as store:
        for number in numbers:
            line, body = template, html
            for old, new in ("000000", f"{number:06}"), *((mark, section()) for mark in marks):
                line, body = line.replace(old, new), body.replace(old, new)
            url, head = (record := orjson.loads(line))["url"], b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n"
            capture = store.archive.add_exchange(Exchange(url, b"GET / HTTP/1.1\r\n\r\n", head, body.encode(), None))
            record |= {"warc": capture.pointer, "fetched_at": capture.fetched_at, "encoding": "utf-8", "language": "en"}
            store.records.prepare()
            store.records.add(url, Task(url, url, "", "", "page"), to_line(record), b"", "new")
        store.ledger.set_fact("finished", True)
        store.seal()


def timed(function: Callable[..., object], *arguments: object) -> float:
    """Give the CPU seconds."""
    started = time.process_time()
    function(*arguments)
    return time.process_time() - started


def main() -> None:
    parser = suite_parser(__doc__, ["manuals", "scale"])
    parser.add_argument("--pages", type=int, default=100_000)
    parser.add_argument("--crawls", type=Path, metavar="DIR", help="keep the manuals' crawls here for another run")
    options = parser.parse_args()
    with TemporaryDirectory() as name:
        if "manuals" in options.suites:
            manuals(options.data, options.crawls or Path(name))
        if "scale" in options.suites:
            scale(options.data, Path(name, "scale"), options.pages)


if __name__ == "__main__":
    main()
