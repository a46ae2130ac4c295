"""The archive holds what was sent, other tools accept it, and ``sitemill verify`` finds what is wrong with it."""

import gzip
import json
import shutil
import subprocess
import sys
import zlib
from pathlib import Path

import brotli
import pytest

from crawler.store.maintenance.verification import Verification
from crawler.store.records.reader import archived_page, records
from crawler.store.warc.http import zstd
from tests.conftest import Scrapy
from tests.web import Reply, Site, page, prose, star

RUSSIAN = "Старая мельница стояла на берегу реки, и каждое утро мельник открывал шлюз. " * 3
JAPANESE = "古い水車小屋は川のほとりにあり、毎朝、粉屋が水門を開けていました。" * 3


def passes_other_checkers(out):
    tools = Path(sys.executable).parent
    for path in out.glob("*.warc.gz"):
        subprocess.run([tools / "warcio", "check", path], check=True)
        done = subprocess.run([tools / "fastwarc", "check", "-p", path], check=True, capture_output=True, text=True)
        assert "Failed" not in done.stdout
    return True


def test_heads_and_bodies_are_archived_as_sent(serve, crawl):
    body = gzip.compress(page("/", "/cut").encode())
    head = (
        b"HTTP/1.1 200 All Is Well\r\nx-lower: caf\xe9\r\nSet-Cookie: a=1\r\nCONTENT-TYPE:text/html\r\n"
        b"Set-Cookie: b=2\r\nContent-Encoding: gzip\r\n%sConnection: close\r\n\r\n"
    )
    chunks = b"".join(b"%x\r\n%s\r\n" % (len(part), part) for part in (body[:50], body[50:], b""))
    cut = b"HTTP/1.0 200 OK\nContent-Type: text/html\nContent-Length: 9999\n\n" + page("/cut").encode()
    hints = b"HTTP/1.1 103 Early Hints\r\nLink: </a.css>\r\n\r\n"
    site = serve({"/": Reply(raw=hints + head % b"Transfer-Encoding: chunked\r\n" + chunks), "/cut": Reply(raw=cut)})
    result = crawl(site, RETRY_TIMES=0)

    responses = {headers["WARC-Target-URI"]: (headers, block) for headers, block in result.archived("response")}
    assert responses[f"{site.url}/"][1] == head % b"" + body
    assert responses[f"{site.url}/cut"][1] == cut
    assert responses[f"{site.url}/cut"][0]["WARC-Truncated"] == "disconnect"
    assert f"{site.url}/robots.txt" in responses
    assert result.by_path["/cut"]["warnings"] == ["truncated"]
    request = next(
        block for headers, block in result.archived("request") if headers["WARC-Target-URI"] == f"{site.url}/"
    )
    assert request.startswith(b"GET / HTTP/1.1\r\n")
    assert f"Host: 127.0.0.1:{site.server_port}\r\n".encode() in request
    assert passes_other_checkers(result.out)


def test_another_download_handler_still_gives_a_whole_archive(serve, crawl):
    stock = '{"http": "scrapy.core.downloader.handlers.http11.HTTP11DownloadHandler"}'
    result = crawl(serve(star(1)), DOWNLOAD_HANDLERS=stock)

    assert archived_page(result.out, result.by_path["/"]).source == star(1)["/"]
    assert passes_other_checkers(result.out)


def test_pages_are_read_however_they_are_sent(serve, crawl, scrapy):
    def coded(name, compress):
        return Reply(compress(page(name).encode()), headers={"Content-Encoding": name})

    sent = {
        "/1251": (RUSSIAN, Reply(page(1, text=RUSSIAN).encode("cp1251"))),
        "/sjis": (JAPANESE, Reply(page(2, text=JAPANESE).encode("shift_jis"), type="text/html; charset=iso-8859-1")),
        "/utf16": (RUSSIAN, Reply(page(3, text=RUSSIAN).encode("utf-16"), type=None)),
        "/untyped": (prose(4), Reply(page(4), type=None)),
        "/xhtml": (prose(5), Reply(page(5, head='<script src="a.js"/>'), type="application/xhtml+xml")),
        "/br": (prose("br"), coded("br", brotli.compress)),
        "/zstd": (prose("zstd"), coded("zstd", zstd.compress)),
        "/deflate": (prose("deflate"), coded("deflate", zlib.compress)),
        "/none": (prose("none"), coded("none", bytes)),
    }
    site = serve({"/": page("/", *sent)} | {path: reply for path, (_, reply) in sent.items()})
    live = crawl(site).by_path
    again = scrapy.crawl("warc", path="out", out="again", profile="text").by_path

    for path, (text, _) in sent.items():
        assert live[path]["text"] == again[path]["text"] == text.strip()


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    site = Site(star(12))
    scrapy = Scrapy(tmp_path_factory.mktemp("rolled"))
    yield scrapy.crawl("site", seeds=site.url, profile="text", SITEMILL_PART_SIZE=5000)
    site.stop()


def test_files_roll_by_size_and_the_index_is_sorted(crawled):
    assert len(list(crawled.out.glob("*.warc.gz"))) == len(crawled.archived("warcinfo")) > 2
    assert len(list(crawled.out.glob("pages-*.jsonl"))) > 1
    lines = (crawled.out / "index.cdxj").read_bytes().splitlines()
    assert lines == sorted(lines)
    assert len(lines) == len(crawled.archived("response"))
    for entry in (json.loads(line.split(b" ", 2)[2]) for line in lines):
        member = (crawled.out / entry["filename"]).read_bytes()[int(entry["offset"]) :][: int(entry["length"])]
        assert f"WARC-Target-URI: {entry['url']}\r\n".encode() in gzip.decompress(member)
    assert list(Verification(crawled.out)) == []


def flip(path, offset):
    data = bytearray(path.read_bytes())
    data[offset] ^= 1
    path.write_bytes(data)


@pytest.mark.parametrize(
    ("pattern", "harm", "named"),
    [
        ("archive-00002-*", lambda path: flip(path, 600), "at offset"),
        ("archive-00002-*", lambda path: path.write_bytes(path.read_bytes()[:-9]), "the ledger says"),
        ("archive-00002-*", lambda path: path.write_bytes(path.read_bytes() + b"x"), "the ledger says"),
        ("archive-00002-*", Path.unlink, "is missing"),
        ("pages-00001-*", lambda path: flip(path, 400), "not as it was written"),
        ("pages-00001-*", lambda path: shutil.copy(path, f"{path}.copy"), "does not know"),
        ("index.cdxj", lambda path: flip(path, 30), "line 1"),
    ],
)
def test_damage_is_named(crawled, tmp_path, pattern, harm, named):
    out = shutil.copytree(crawled.out, tmp_path / "out")
    harm(path := next(out.glob(pattern)))
    assert any(path.name in fault and named in fault for fault in Verification(out))


def test_verify_fails_on_damage(crawled, scrapy):
    out = shutil.copytree(crawled.out, scrapy.folder / "out")
    flip(next(out.glob("pages-*")), 10)
    done = scrapy("verify", out)
    assert (done.returncode, done.stderr) == (1, f"sitemill: {out} is damaged: 1 fault\n")


def test_records_can_be_compressed(serve, crawl):
    out = crawl(serve(star(2)), SITEMILL_COMPRESS=1).out
    (path,) = out.glob("pages-*")
    assert path.name.endswith(".jsonl.gz")
    assert [json.loads(line) for line in gzip.decompress(path.read_bytes()).splitlines()] == list(records(out))
    assert len(list(records(out))) == 3
    assert list(Verification(out)) == []
