"""Recrawls a site of 1,000 real pages, of which ten were edited, with ETags and without.

python -m bench.recrawl DATA
"""

import argparse
import multiprocessing
import re
from pathlib import Path
from tempfile import TemporaryDirectory
from zlib import crc32

import crawler
from bench.loopback import real_pages, report, response, serving, show, sitemill, with_links

PAGES, EDITS = 1000, 10


def edit(page: bytes) -> bytes:
    """Add words to the longest block of the content."""
    record = crawler.distill(page, profile="text")
    place = max(record["blocks"], key=lambda block: block["end"] - block["start"])["source"][0]
    return f"{record.source[:place]}As of today: {record.source[place:]}".encode()


def measure(pages: list[bytes], *, etags: bool) -> None:
    edited = {number: edit(pages[number]) for number in range(50, PAGES, PAGES // EDITS)}
    second_round = multiprocessing.Event()

    def answer(site: int, path: str, head: bytes) -> bytes:
        if not path[1:].isdigit():
            return response(status=404)
        number = int(path[1:])
        body = (second_round.is_set() and edited.get(number)) or pages[number]
        tag = f'"{crc32(body)}"'
        if etags and re.search(f"(?i)if-none-match: {tag}".encode(), head):
            return response(status=304)
        return response(with_links(body, number, PAGES), 200, *[f"ETag: {tag}"] * etags)

    with serving(answer) as (seed,), TemporaryDirectory() as folder:
        out, sizes, counts = Path(folder), [], []
        for _ in range(2):
            sitemill("site", out, seeds=seed)
            sizes.append(sum(path.stat().st_size for path in out.glob("*.warc.gz")))
            counts.append(report(out)["counts"]["records"])
            second_round.set()
    show(etags=etags, first_records=counts[0], second_records=counts[1], archive_growth=sizes[1] / sizes[0] - 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    pages = real_pages(parser.parse_args().data)
    for etags in True, False:
        measure(pages, etags=etags)


if __name__ == "__main__":
    main()
