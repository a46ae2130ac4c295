"""HTML that was made from a response, by a middleware that stands in for a browser or a converter."""

import gzip
import shutil

import pytest
from warcio import ArchiveIterator

import crawler
from crawler.store.replay import Replay
from tests.conftest import Scrapy
from tests.web import FOOTER, Reply, Site, page, prose

MAKER = """
from pathlib import Path
from crawler.crawl.meta import ARCHIVED
from crawler.crawl.extensions.run import Run

class Maker:
    def __init__(self, crawler):
        self.reader = Run.of(crawler).reader

    @classmethod
    def from_crawler(cls, crawler):
        return cls(crawler)

    def process_response(self, request, response):
        if response.body != b"<p>Loading</p>" or ARCHIVED in request.meta:
            return response
        html = Path("data", request.url.split("/")[3] or "home").read_text("utf-8")
        return self.reader.with_html(request, response, html, "maker 1", ["made-up"])
"""
NAMES = ["a", "b", "c"]


def payload(out, pointer):
    with (out / pointer["file"]).open("rb") as file:
        file.seek(pointer["offset"])
        return next(ArchiveIterator(file)).content_stream().read()


@pytest.fixture(scope="module")
def rounds(tmp_path_factory):
    """Two rounds over shells that never change. Before the second, the data of /b does."""
    scrapy = Scrapy(folder := tmp_path_factory.mktemp("made"))
    scrapy.env["PYTHONPATH"] += f":{folder}"
    (folder / "maker.py").write_text(MAKER)
    (folder / "data").mkdir()
    for name in ["home", *NAMES]:
        (folder / "data" / name).write_text(page(name, *(f"/{other}" for other in NAMES), head="<!-- é -->"), "utf-8")
    shell = Reply("<p>Loading</p>", type="text/html; charset=koi8-r")
    site = Site(dict.fromkeys(["/", *(f"/{name}" for name in NAMES)], shell))
    given = {"seeds": site.url, "profile": "text", "DOWNLOADER_MIDDLEWARES": '{"maker.Maker": 580}'}
    scrapy.crawl("site", **given)
    (folder / "data" / "b").write_text(page("b", text=prose("b") + " The end."))
    output = scrapy.crawl("site", **given)
    site.stop()
    return scrapy, output


def test_warc_points_to_the_html_and_origin_to_the_response(rounds):
    _, output = rounds
    record = output.by_path["/a"]
    assert prose("a") in record["text"] and FOOTER not in record["text"]
    html = crawler.html_of(payload(output.out, record["warc"]), record["encoding"])
    assert html[slice(*record["blocks"][-1]["source"])] == prose("a")
    assert payload(output.out, record["origin"]) == b"<p>Loading</p>"
    assert (record["origin"]["content_type"], record["origin"]["made_by"]) == ("text/html; charset=koi8-r", "maker 1")
    assert (record["status"], record["ip"], record["warnings"]) == (200, "127.0.0.1", ["made-up"])


def test_a_recrawl_stores_only_the_html_that_changed(rounds):
    _, output = rounds
    assert output.paths == ["/", "/a", "/b", "/b", "/c"]
    assert len(output.archived("resource")) == 5


def test_a_replay_has_the_made_html_of_the_siblings(rounds):
    _, output = rounds
    replay, record = Replay(output.out), output.by_path["/a"]
    assert replay.judge(again := replay.page(record), record) == []
    replay.close()
    assert all(again[key] == record[key] for key in ("text", "origin", "template"))
    assert len(record["template"]["siblings"]) == 3


def test_a_repacked_archive_gives_the_same_texts_and_no_shell(rounds):
    scrapy, output = rounds
    parts = [gzip.decompress(path.read_bytes()) for path in sorted(output.out.glob("*.warc.gz"))]
    (scrapy.folder / "plain.warc").write_bytes(b"".join(reversed(parts)))
    again = scrapy.crawl("warc", path="plain.warc", out="again", profile="text")
    assert sorted(record["text"] for record in again.records) == sorted(record["text"] for record in output.records)
    assert {payload(again.out, record["origin"]) for record in again.records} == {b"<p>Loading</p>"}


def test_a_lost_response_is_noticed_though_its_html_is_there(rounds):
    scrapy, output = rounds
    assert scrapy("merge", "out", "--to", "merged").returncode == scrapy("verify", "merged").returncode == 0
    copy = shutil.copytree(output.out, scrapy.folder / "copy")
    min(copy.glob("*.warc.gz")).unlink()
    assert "/b): its origin cannot be read" in (done := scrapy("verify", "copy")).stdout + done.stderr
    assert scrapy("rebuild", "copy").returncode == scrapy("verify", "copy").returncode == 0
