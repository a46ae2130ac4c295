"""A recrawled folder replays in pywb. That needs an environment of its own, so ``SITEMILL_PYWB`` names its wayback."""

import json
import os
import shutil
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pytest

from tests.conftest import Scrapy
from tests.crawl.test_recrawl import with_etags
from tests.web import Reply, Site, page

PATHS = ["/Mill/Wheel.html", "/p?b=2&a=1", "/caf%C3%A9/", "/plain"]
PAGES = {"/": page("/", *PATHS)} | {path: page(path) for path in PATHS}


@pytest.fixture(scope="module")
def recrawled(tmp_path_factory):
    # The others wait for their slow sibling, so their texts are written in a later second than their responses.
    site = Site(with_etags(PAGES) | {"/plain": Reply(PAGES["/plain"], delay=1.1)})
    scrapy = Scrapy(tmp_path_factory.mktemp("recrawled"))
    for _ in range(2):
        result = scrapy.crawl("site", seeds=site.url, profile="text")
    site.stop()
    return site.url, result


def test_no_revisit_would_be_replayed_as_a_304(recrawled):
    _, result = recrawled
    revisits = result.archived("revisit")
    assert sorted(block[:12] for _, block in revisits) == [b""] * 4 + [b"HTTP/1.1 200"]
    for headers, _ in revisits:
        assert "WARC-Truncated" not in headers
        assert {"WARC-Refers-To-Target-URI", "WARC-Refers-To-Date", "WARC-Payload-Digest"} <= headers.keys()
    entries = [json.loads(line.split(" ", 2)[2]) for line in (result.out / "index.cdxj").read_text().splitlines()]
    assert [entry["status"] for entry in entries if entry["mime"] == "warc/revisit"] == ["200"] * 5


def test_a_pages_text_is_dated_as_its_response_so_that_no_replay_takes_it_for_the_latest_version(recrawled):
    _, result = recrawled
    responses = {headers["WARC-Record-ID"]: headers["WARC-Date"] for headers, _ in result.archived("response")}
    texts = {headers["WARC-Refers-To"]: headers["WARC-Date"] for headers, _ in result.archived("conversion")}
    assert len(texts) == len(PAGES)
    assert texts.items() <= responses.items()


def test_pywb_replays_each_page_by_our_index_and_by_its_own(recrawled, tmp_path, wait_until):
    if not (wayback := os.environ.get("SITEMILL_PYWB")):
        pytest.skip("SITEMILL_PYWB does not name pywb's wayback command: see docs/archives.md")
    (url, result), manager = recrawled, Path(wayback).with_name("wb-manager")
    archives = list(result.out.glob("*.warc.gz"))
    for words in ["init", "ours"], ["init", "its"], ["add", "its", *archives]:
        subprocess.run([manager, *words], cwd=tmp_path, check=True, capture_output=True)
    for path in archives:
        shutil.copy(path, tmp_path / "collections/ours/archive")
    shutil.copy(result.out / "index.cdxj", tmp_path / "collections/ours/indexes")
    with wayback_on(wayback, tmp_path, wait_until) as port:
        for collection in "ours", "its":
            for path, html in PAGES.items():
                replay = f"http://127.0.0.1:{port}/{collection}/2999id_/{url}{path}"
                with build_opener(ProxyHandler({})).open(replay, timeout=60) as answer:
                    assert (answer.status, answer.read().decode()) == (200, html)


@contextmanager
def wayback_on(wayback, folder, wait_until):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]

    def listens():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen([wayback, "--bind", "127.0.0.1", "--port", str(port)], cwd=folder) as server:
        try:
            wait_until(listens)
            yield port
        finally:
            server.kill()
