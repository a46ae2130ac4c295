import gzip
import json
import subprocess
import sys
from io import BytesIO
from zipfile import ZipFile

import pytest
from warcio import ArchiveIterator

from crawler.crawl.frontier.scope import Patterns
from crawler.tools.export.exporting import Request, export
from crawler.tools.export.selection import Filters
from tests import warcs
from tests.web import page, path_of

pytestmark = pytest.mark.xdist_group("manual")


def replayed(path):
    """Give each URL's last response as a replay finds it: by the summary, the index and the archive."""
    package, found = ZipFile(path), {}
    # ReplayWeb.page reads an entry's own header only if the directory has an extra field for it.
    assert all(entry.extra for entry in package.infolist())
    for summary in package.read("indexes/index.idx").decode().splitlines()[1:]:
        place = json.loads(summary.split(" ", 2)[2])
        lines = gzip.decompress(package.read("indexes/index.cdx.gz")[place["offset"] :][: place["length"]]).splitlines()
        assert lines == sorted(lines)
        for entry in (json.loads(line.split(b" ", 2)[2]) for line in lines):
            data = package.read(f"archive/{entry['filename']}")[int(entry["offset"]) :][: int(entry["length"])]
            record = next(ArchiveIterator(BytesIO(data), check_digests="raise"))
            assert record.rec_headers["WARC-Target-URI"] == entry["url"]
            if record.rec_type != "revisit":
                found[path_of(entry["url"])] = record.content_stream().read().decode()
    pages = [json.loads(line) for line in package.read("pages/pages.jsonl").splitlines()[1:]]
    return found, sorted(path_of(page["url"]) for page in pages)


def test_a_recrawled_folder_passes_the_validator(manual, exported, tmp_path):
    export(manual.out, Request(str(path := tmp_path / "all.wacz")))
    done = subprocess.run([sys.executable, "-m", "wacz", "validate", "-f", path], capture_output=True, text=True)
    assert (done.returncode, "Validation succeeded" in done.stdout) == (0, True), done
    found, pages = replayed(path)
    assert pages == sorted(path_of(record["url"]) for record in exported(manual.out))
    assert found["/news"] == page("/news", "/")
    for archive in manual.out.glob("*.warc.gz"):
        assert ZipFile(path).read(f"archive/{archive.name}") == archive.read_bytes()


def test_a_filter_keeps_the_other_pages_out_of_the_archive(manual, tmp_path):
    export(
        manual.out, Request(str(path := tmp_path / "a.wacz"), filters=Filters(patterns=Patterns.read("/docs/", None)))
    )
    found, pages = replayed(path)
    assert pages == sorted(path for path, body in found.items() if body) == ["/docs/guide.html", "/docs/more"]
    assert "/old" in found


def test_the_pages_of_other_archives_are_copied_in(scrapy):
    style = warcs.warc("response", "http://mill.example/s.css", warcs.http("p {}", media="text/css"))
    warcs.write(scrapy.folder / "in/a.warc", [warcs.response("http://mill.example/a", page("a")), style])
    warcs.write(scrapy.folder / "in/b.arc", [warcs.arc("http://mill.example/b", warcs.http(page("b")))])
    result = scrapy.crawl("warc", path="in", profile="text", SITEMILL_WORKERS=0)
    export(result.out, Request(str(scrapy.folder / "a.wacz")))
    assert replayed(scrapy.folder / "a.wacz") == ({"/a": page("a"), "/b": page("b"), "/s.css": "p {}"}, ["/a", "/b"])
