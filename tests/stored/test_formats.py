"""What a released version wrote, or was given, still opens whole. The files beside this one never change.

``output.zip`` is a crawl of ``gazette()`` with ``profile.toml``, which was stopped before its last pages.
"""

import shutil
from pathlib import Path

import pytest

from crawler.store.reading import archived_page, records
from crawler.store.verification import Verification
from crawler.tools.schedules.orders import order_for
from crawler.tools.schedules.reading import read_jobs
from crawler.tools.schedules.shards import shards_of
from tests.web import Output, star

FORMATS = sorted(Path(__file__).parent.glob("format-*"))
SITE = "http://gazette.example"


def gazette():
    return {SITE + path: html for path, html in star(8).items()}


@pytest.mark.parametrize("stored", FORMATS, ids=lambda path: path.name)
def test_an_output_folder_is_read_resumed_and_recrawled(stored, scrapy, serve):
    shutil.unpack_archive(stored / "output.zip", out := scrapy.folder / "out")
    before = Output(out).records
    assert list(Verification(out)) == []
    assert list(records(out)) == before
    assert 0 < len(before) < len(gazette())
    for record in before:
        assert archived_page(out, record).source[slice(*record["blocks"][0]["source"])] == record["text"]

    scrapy.env["http_proxy"] = serve(gazette()).url
    resumed = scrapy.crawl("site", seeds=SITE, profile=stored / "profile.toml")
    assert (resumed.report["resumed"], resumed.records[: len(before)]) == (True, before)
    assert sorted(record["url"] for record in resumed.records) == sorted(gazette())
    recrawled = scrapy.crawl("site", seeds=SITE, profile=stored / "profile.toml")
    assert (recrawled.report["counts"]["unchanged"], list(Verification(out))) == (len(gazette()), [])


@pytest.mark.parametrize("stored", FORMATS, ids=lambda path: path.name)
def test_a_schedule_sends_its_sites_to_the_same_folders(stored):
    orders = [dict(order_for(shard)) for shard in shards_of(*read_jobs(stored / "jobs.toml"))]
    assert {order["out"]: order["seeds"] for order in orders} == {
        "news@north": "gazette.example/",
        "news@south": "https://herald.example/news/",
    }
