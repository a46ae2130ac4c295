"""Extracts real pages from a WARC: on one core and on two, and at 1,000 pages and at 10,000.

python -m bench.archives DATA
"""

import argparse
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from bench.loopback import real_pages, report, show, sitemill

HOSTS = 20


def write_warc(path: Path, pages: list[bytes], count: int) -> Path:
    """Every archive repeats the same thousand pages, so that the largest page does not grow with the count."""
    with path.open("wb") as file:
        writer = WARCWriter(file)
        for number in range(count):
            head = StatusAndHeaders("200 OK", [("Content-Type", "text/html")], "HTTP/1.1")
            url, body = f"http://site{number % HOSTS}.example/{number}", BytesIO(pages[number % 1000])
            writer.write_record(writer.create_warc_record(url, "response", body, http_headers=head))
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    pages, runs = real_pages(parser.parse_args().data), {}
    with TemporaryDirectory() as folder:
        archives = {count: write_warc(Path(folder, f"{count}.warc.gz"), pages, count) for count in (1000, 3000, 10_000)}
        for count, cores in (3000, 1), (3000, 2), (1000, 2), (10_000, 2):
            run = runs[count, cores] = sitemill(
                "warc", out := Path(folder, f"{count}-{cores}"), cores, path=archives[count]
            )
            show(
                pages=report(out)["counts"]["records"],
                cores=cores,
                seconds=run.seconds,
                cpu_seconds=run.cpu_seconds,
                peak_mb=run.peak,
            )
    show(
        two_cores_times_faster=runs[3000, 1].seconds / runs[3000, 2].seconds,
        memory_growth=runs[10_000, 2].peak / runs[1000, 2].peak,
    )


if __name__ == "__main__":
    main()
