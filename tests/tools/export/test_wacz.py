import gzip
import json
import subprocess
import sys
from io import BytesIO
from zipfile import ZipFile

import pytest
from warcio import ArchiveIterator

from crawler.crawl.frontier.scope import Patterns
from crawler.store.warc.http import zstd
from crawler.tools.export.exporting import Request, export
from crawler.tools.export.filters import Filters
from crawler.tools.export.replay_index import index_lines, posted
from tests import warcs
from tests.web import Reply, page, path_of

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


def test_zstd_is_decoded_since_no_replay_can(serve, crawl, tmp_path):
    site = serve({"/": Reply(zstd.compress(page("/").encode()), headers={"Content-Encoding": "zstd"})})
    for _ in range(2):
        result = crawl(site, SITEMILL_WORKERS=0)
    export(result.out, Request(str(path := tmp_path / "a.wacz")))
    assert replayed(path)[0]["/"] == page("/")
    records = ArchiveIterator(BytesIO(ZipFile(path).read("archive/data.warc.gz")))
    heads = [(one.rec_type, one.rec_headers, one.http_headers) for one in records if one.rec_type != "warcinfo"]
    heads = [(kind, warc, http) for kind, warc, http in heads if warc["WARC-Target-URI"] == site.url + "/"]
    assert [kind for kind, *_ in heads] == ["response", "revisit"]
    facts = {(warc["WARC-Payload-Digest"], http["Content-Encoding"], http["Content-Length"]) for _, warc, http in heads}
    assert [fact[1:] for fact in facts] == [(None, str(len(page("/"))))]


@pytest.mark.parametrize(
    ("media_type", "body", "query"),
    [
        ("application/json", '{"q": "a b", "v": {"q": [1.0, true, null]}}', "q=a+b&q.2_=1&q.3_=true&q.4_=null"),
        ("application/x-www-form-urlencoded; charset=UTF-8", "a=1&b=%2F", "a=1&b=%2F"),
        ("multipart/form-data; boundary=X", '--X\r\nContent-Disposition: form-data; name="a"\r\n\r\n1\r\n--X--', "a=1"),
        ("text/plain", "rye", "__wb_post_data=cnll"),
    ],
)
def test_a_post_is_listed_with_its_body(media_type, body, query):
    sent = posted(f"POST /api HTTP/1.1\r\nContent-Type: {media_type}\r\n\r\n{body}".encode())
    for line in index_lines("https://mill.example/api", "2026", ("text/plain", 200, "sha1:A", 1, 0, "a"), sent):
        key, _, facts = line.split(" ", 2)
        assert key.startswith("example,mill)/api?__wb_method=post&")
        assert json.loads(facts).items() >= {"method": "POST", "requestBody": query}.items()
