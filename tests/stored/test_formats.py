"""What a released version wrote, or was given, still opens whole. The files beside this one never change.

- ``output.zip`` is a crawl of ``gazette()`` with ``profile.toml``, which was stopped before its last pages.
- ``killed.zip`` is one of ``larger_gazette()`` with the ``default`` profile, as kill -9 left it.
- ``finished.zip`` is one of ``weekly(1)`` and then ``weekly(2)``, with ``default`` and ``documents=true``.
- ``taught.toml`` was taught on that folder to drop a story's postscript, and to keep its picture credit.
- ``model.npz`` was trained to take only a page's picture credit. That of ``format-2`` has a review network.
"""

import json
import shutil
import zlib
from pathlib import Path

import pytest

import crawler
from crawler.store.maintenance.verification import Verification
from crawler.store.records.reader import archived_page, records
from crawler.tools.rules.teach import teach
from crawler.tools.scrapyd.orders import order_for
from crawler.tools.scrapyd.schedule import read_jobs
from crawler.tools.scrapyd.shards import shards_of
from tests.conftest import ROOT
from tests.crawl.test_recrawl import changes
from tests.documents import report
from tests.web import FOOTER, Output, Reply, page, path_of, prose, star

SITE = "http://gazette.example"
CREDIT = '</p><p class="credit">Picture {} by the Gazette'


def each_format_with(name):
    folders = sorted(path.parent for path in Path(__file__).parent.glob(f"format-*/{name}"))
    assert folders
    return pytest.mark.parametrize("stored", folders, ids=lambda path: path.name)


def gazette():
    return {SITE + path: html for path, html in star(8).items()}


@each_format_with("output.zip")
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


@each_format_with("killed.zip")
def test_a_killed_crawl_goes_on_though_default_has_gained_a_step(stored, scrapy, serve):
    shutil.unpack_archive(stored / "killed.zip", out := scrapy.folder / "out")
    # Scrapy runs in this folder, so these shipped profiles come first.
    profiles = shutil.copytree(ROOT / "pipelines_config", scrapy.folder / "pipelines_config")
    default = (profiles / "default.toml").read_text()
    (profiles / "default.toml").write_text(default.replace('    "export",', '    "chunks",\n    "export",'))
    before = list(records(out))
    assert 0 < len(before) < len(larger_gazette())
    assert list(Verification(out)) == []

    scrapy.env["http_proxy"] = serve(larger_gazette()).url
    assert "other steps or options" in scrapy.crawl("site", seeds=SITE, profile="full", status=1).log
    resumed = scrapy.crawl("site", seeds=SITE)
    assert (resumed.report["resumed"], resumed.records[: len(before)]) == (True, before)
    assert "chunks" in resumed.records[-1]
    assert "no-sibling" not in resumed.records[-1]["warnings"]

    recrawled = scrapy.crawl("site", seeds=SITE)
    assert recrawled.report["counts"]["unchanged"] == len(recrawled.records) == len(larger_gazette())
    assert scrapy("verify", "out").returncode == 0
    assert scrapy("report", "out").returncode == 0
    texts = [row["text"] for row in exported(scrapy)]
    assert sorted(texts) == sorted(prose(url.removeprefix(SITE)) for url in larger_gazette())


def story(number, text=None):
    postscript = f'</p><p class="ps">{prose(("postscript", number), 2)}'
    html = page(number, "/", text=(text or prose(number, 8)) + postscript, footer=FOOTER + CREDIT.format(number))
    return html.replace("<body>", '<body class="story">')


def weekly(week):
    """Each week one story is edited, one goes and one comes. Story 3 has a copy."""
    pages = {f"/news/{number}": story(number) for number in range(week, 8 + week)}
    pages |= {"/news/5": story(5, prose(("week", week), 8)), "/print/news/3": story(3)}
    pages = {path: Reply(html.encode()) for path, html in pages.items()}
    pages["/accounts.pdf"] = Reply(report(2), type="application/pdf")
    pages["/"] = Reply(page("/", *pages).encode())

    def answer(hit):
        if reply := pages.get(hit.path.removeprefix(SITE)):
            reply.headers["ETag"] = f'"{zlib.crc32(reply.body)}"'
            return Reply(status=304) if hit.headers["If-None-Match"] == reply.headers["ETag"] else reply
        return None

    return {"*": answer}


def exported(scrapy, *options):
    done = scrapy("export", "out", *options)
    assert (done.returncode, done.stderr.count("sitemill:")) == (0, 0), done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def since(scrapy, round, *options):
    return {(path_of(row["url"]), row["change"]) for row in exported(scrapy, "--since", round, *options)}


@each_format_with("finished.zip")
def test_a_finished_folder_is_verified_exported_and_reported(stored, scrapy):
    shutil.unpack_archive(stored / "finished.zip", out := scrapy.folder / "out")
    latest = Output(out).by_path
    del latest["/news/1"]
    assert scrapy("verify", "out").returncode == 0
    assert {path_of(record["url"]): record for record in records(out)} == latest
    assert latest["/print/news/3"]["duplicate_of"] == f"{SITE}/news/3"
    for record in latest.values():
        first = record["blocks"][0]
        assert archived_page(out, record).source[slice(*first["source"])] == record["text"][: first["end"]]

    texts = {path: record["text"] for path, record in latest.items()}
    assert {path_of(row["url"]): row["text"] for row in exported(scrapy)} == texts
    assert len(exported(scrapy, "--no-duplicates")) == len(texts) - 1
    chunks = exported(scrapy, "--as", "chunks")
    assert {path_of(chunk["url"]).partition("#")[0] for chunk in chunks} == set(texts)
    assert prose(("Mill report", 2, 2), 9)[-60:] in " ".join(chunk["text"] for chunk in chunks)
    second_week = {("/news/1", "delete"), ("/news/5", "upsert"), ("/news/9", "upsert")}
    assert since(scrapy, 1) == second_week
    assert since(scrapy, 1, "--as", "chunks") == second_week | {("/news/5", "delete")}

    assert scrapy("report", "out").returncode == 0
    for path, words in ("/news/5", prose(("week", 2), 1)), ("/accounts.pdf", "Mill report for the parish"):
        inspector = scrapy("report", "out", "--page", SITE + path).stdout.strip()
        assert words in (scrapy.folder / inspector).read_text()


@each_format_with("finished.zip")
def test_a_finished_folder_gets_another_round(stored, scrapy, serve):
    shutil.unpack_archive(stored / "finished.zip", out := scrapy.folder / "out")
    before = Output(out).records
    scrapy.env["http_proxy"] = serve(weekly(3)).url
    third = scrapy.crawl("site", seeds=SITE, documents="true")
    assert (third.report["round"], third.records[: len(before)]) == (3, before)
    assert changes(third) == {"/news/2": "gone", "/news/5": "changed", "/news/10": "new"}
    assert "no-sibling" not in third.by_path["/news/10"]["warnings"]
    assert third.by_path["/print/news/3"]["duplicate_of"] == f"{SITE}/news/3"
    assert {path for path, _ in since(scrapy, 1)} == {f"/news/{number}" for number in (1, 2, 5, 9, 10)}
    assert scrapy("verify", "out").returncode == 0


@each_format_with("taught.toml")
def test_a_taught_profile_applies_its_rules_on_its_site(stored, scrapy):
    def taught(number):
        return f"{prose(number, 8)}\n\nPicture {number} by the Gazette"

    for siblings in [], [story(98)]:
        untaught = crawler.distill(story(99), f"{SITE}/news/99", siblings)["text"]
        assert (prose(("postscript", 99), 2) in untaught, "Picture" in untaught) == (True, False)
        assert crawler.distill(story(99), f"{SITE}/news/99", siblings, stored / "taught.toml")["text"] == taught(99)
        assert crawler.distill(story(99), "http://other.example/", siblings, stored / "taught.toml")["text"] == untaught

    shutil.unpack_archive(stored / "finished.zip", scrapy.folder / "old")
    again = scrapy.crawl("warc", path="old", profile=stored / "taught.toml").by_path
    assert (again["/news/7"]["text"], again["/"]["text"]) == (taught(7), prose("/"))


@each_format_with("model.npz")
def test_a_trained_model_gives_what_it_was_taught(stored, tmp_path):
    (tmp_path / "own.toml").write_text(f'extends = "text"\n[content]\nmodel = "{stored / "model.npz"}"')
    one, *others = (page(number, footer=f"Picture {number} by the Gazette") for number in range(98, 104))
    for siblings in [], others[:1], others:
        assert crawler.distill(one, None, siblings, "text")["text"] == prose(98)
        assert crawler.distill(one, None, siblings, tmp_path / "own.toml")["text"] == "Picture 98 by the Gazette"


@each_format_with("jobs.toml")
def test_a_schedule_sends_its_sites_to_the_same_folders(stored):
    orders = [dict(order_for(shard)) for shard in shards_of(*read_jobs(stored / "jobs.toml"))]
    assert {order["out"]: order["seeds"] for order in orders} == {
        "news@north": "gazette.example/",
        "news@south": "https://herald.example/news/",
    }


@each_format_with("finished.zip")
def test_layouts_keep_the_names_that_their_records_have(stored, tmp_path):
    shutil.unpack_archive(stored / "finished.zip", out := tmp_path / "out")
    (record,) = records(out, f"{SITE}/news/7")
    (examples := tmp_path / "examples.jsonl").write_text(json.dumps({"url": record["url"], "text": prose(7, 8)}))
    ((layout, rules),) = teach(out, examples, tmp_path / "taught.toml").layouts
    assert (rules.name, rules.drop) == (record["template"]["layout"], ("p.ps",))
    assert f"{SITE}/news/8" in layout.urls
