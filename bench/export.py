"""Exports 10,000 and 100,000 generated pages in each form.

python -m bench.export DATA [--pages 10000 100000] [--forms FORM…]
"""

import argparse
import os
import shutil
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import orjson

import crawler
from bench.archives import write_warc
from bench.loopback import real_pages, show, sitemill
from crawler.store.folder import Store
from crawler.store.ledger.queue import Task
from crawler.store.records.writer import to_line
from crawler.store.warc.archive import Exchange
from tests.web import page, prose

FORMS = {
    "pages.jsonl": "--keys url,text",
    "pages.csv": "",
    "pages.xlsx": "",
    "pages.parquet": "--keys url,title,text",
    "changes.jsonl": "--as chunks --since 0",
    "markdown": "--as markdown",
    "site.wacz": "",
}
REAL_PAGES = 300


def generate(out: Path, count: int) -> None:
    """Extract one page, and write it over and over with another number in its URL, its link and its text."""
    html = page(
        "000000", text=f'{prose(1)} <a href="/000000/a">It is mill 000000.</a><h2 id="b">More</h2><p>{prose(2)}'
    )
    template = to_line(crawler.distill(html, "https://mill.example/d/000000").to_dict())
    options = {"resume": False, "part_size": 10**9, "compress": False, "siblings": 0}
    with closing(Store(out, "site", {"pipelines": []}, **options)) as store:
        for number in (f"{number:06}" for number in range(count)):
            record = orjson.loads(template.replace(b"000000", number.encode()))
            body, url = html.replace("000000", number).encode(), record["url"]
            head = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n"
            capture = store.archive.add_exchange(Exchange(url, b"GET / HTTP/1.1\r\n\r\n", head, body, None))
            record |= {"warc": capture.pointer, "fetched_at": capture.fetched_at, "encoding": "utf-8"}
            store.records.prepare()
            store.records.add(url, Task(url, url, "", "", "page"), to_line(record), b"", "new")
        store.ledger.set_fact("finished", True)
        store.seal()


def measure(*words: object, status: int = 0, **facts: object) -> None:
    """A child's own peak would count this process's memory, from before it ran its program."""
    script = "import atexit, crawler.cli; atexit.register(lambda: print(open('/proc/self/status').read()))"
    started, before = time.monotonic(), os.times()
    done = subprocess.run(
        [sys.executable, "-c", f"{script}; crawler.cli.main()", *map(str, words)], capture_output=True
    )
    assert done.returncode == status, done.stderr
    cpu = sum(os.times()[2:4]) - sum(before[2:4])
    peak = int(done.stdout.rpartition(b"VmHWM:")[2].split()[0]) * 1024 // 10**6
    show(**facts, seconds=time.monotonic() - started, cpu_seconds=cpu, peak_mb=peak)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--pages", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--forms", nargs="*", choices=FORMS, default=FORMS)
    options = parser.parse_args()
    with TemporaryDirectory() as name:
        folder = Path(name)
        archive = write_warc(folder / "real.warc.gz", real_pages(options.data), REAL_PAGES)
        sitemill("warc", real := folder / "real", path=archive, SITEMILL_WORKERS=0, SITEMILL_SIBLINGS=0)
        measure("export", real, "--as", "chunks", "--to", folder / "real.jsonl", real_pages=REAL_PAGES, form="chunks")
        for count in sorted(options.pages):
            generate(out := folder / "generated" / "out", count)
            for to in options.forms:
                measure("export", out, "--to", out.parent / to, *FORMS[to].split(), pages=count, form=to)
            shutil.rmtree(out.parent)


if __name__ == "__main__":
    main()
