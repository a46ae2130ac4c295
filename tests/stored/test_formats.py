"""What a released version wrote, or was given, still opens whole. The files beside this one never change.

``output.zip`` is a crawl of ``gazette()`` with ``profile.toml``, which was stopped before its last pages.
``killed.zip`` is one of ``larger_gazette()`` with the ``default`` profile, as kill -9 left it. ``model.npz`` was
trained to take only a page's picture credit.
"""

import json
import shutil
from pathlib import Path

import pytest

import crawler
from crawler.store.maintenance.verification import Verification
from crawler.store.records.reader import archived_page, records
from crawler.tools.scrapyd.orders import order_for
from crawler.tools.scrapyd.schedule import read_jobs
from crawler.tools.scrapyd.shards import shards_of
from tests.conftest import ROOT
from tests.web import Output, page, prose, star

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


def larger_gazette():
    """The released version kept ``%2e%2e`` in the key of a page, and a browser resolves it."""
    links = [f"/p{number}" for number in range(20)]
    pages = star(20) | {"/": page("/", *links[:3], "/old/%2e%2e/dotted", *links[3:])}
    return {SITE + path: html for path, html in (pages | {"/dotted": page("/dotted")}).items()}


@pytest.mark.parametrize("stored", FORMATS, ids=lambda path: path.name)
def test_a_killed_crawl_goes_on_though_default_has_gained_a_step(stored, scrapy, serve):
    shutil.unpack_archive(stored / "killed.zip", out := scrapy.folder / "out")
    # Scrapy runs in this folder, so these shipped profiles come first.
    profiles = shutil.copytree(ROOT / "pipelines_config", scrapy.folder / "pipelines_config")
    default = (profiles / "default.toml").read_text()
    (profiles / "default.toml").write_text(default.replace('    "export",', '    "chunks",\n    "export",'))
    before = list(records(out))
    assert 0 < len(before) < len(larger_gazette())

    scrapy.env["http_proxy"] = serve(larger_gazette()).url
    assert "other steps or options" in scrapy.crawl("site", seeds=SITE, profile="full", status=1).log
    resumed = scrapy.crawl("site", seeds=SITE)
    assert (resumed.report["resumed"], resumed.records[: len(before)]) == (True, before)
    assert "chunks" in resumed.records[-1]
    assert "no-sibling" not in resumed.records[-1]["warnings"]

    recrawled = scrapy.crawl("site", seeds=SITE)
    assert recrawled.report["counts"]["unchanged"] == len(recrawled.records) == len(larger_gazette())
    assert scrapy("verify", "out").returncode == 0
    exported = [json.loads(line)["text"] for line in scrapy("export", "out").stdout.splitlines()]
    assert sorted(exported) == sorted(prose(url.removeprefix(SITE)) for url in larger_gazette())


@pytest.mark.parametrize("stored", FORMATS, ids=lambda path: path.name)
def test_a_trained_model_gives_what_it_was_taught(stored, tmp_path):
    (tmp_path / "own.toml").write_text(f'extends = "text"\n[content]\nmodel = "{stored / "model.npz"}"')
    one, other = (page(number, footer=f"Picture {number} by the Gazette") for number in (98, 99))
    for siblings in [], [other]:
        assert crawler.distill(one, None, siblings, tmp_path / "own.toml")["text"] == "Picture 98 by the Gazette"


@pytest.mark.parametrize("stored", FORMATS, ids=lambda path: path.name)
def test_a_schedule_sends_its_sites_to_the_same_folders(stored):
    orders = [dict(order_for(shard)) for shard in shards_of(*read_jobs(stored / "jobs.toml"))]
    assert {order["out"]: order["seeds"] for order in orders} == {
        "news@north": "gazette.example/",
        "news@south": "https://herald.example/news/",
    }
