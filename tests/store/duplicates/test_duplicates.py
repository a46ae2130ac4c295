"""Among pages with one text, the original is the one that rel=canonical names, the newest, the shortest."""

import random
import shutil
from contextlib import closing
from itertools import permutations

import pytest

import crawler
from crawler.core.errors import PageError, StoreError
from crawler.core.page import Page
from crawler.core.pipelines.duplicates import Duplicates
from crawler.store.folder import Store
from crawler.store.ledger.database import Ledger
from crawler.store.ledger.parts import Parts
from crawler.store.ledger.queue import Task
from crawler.store.maintenance.merging import merge
from crawler.store.maintenance.rebuilding import rebuild
from crawler.store.maintenance.uploads import Uploads
from crawler.store.maintenance.verification import Verification
from crawler.store.records.indexes import write_indexes
from crawler.store.records.reader import records
from crawler.store.warc.captures import Capture, Ticket
from crawler.tools.export.exporting import Request, export
from tests.conftest import ROOT
from tests.crawl.test_recrawl import changes, with_etags
from tests.warcs import response, write
from tests.web import Output, Reply, page, path_of, prose, rows, star

SITE = "https://mill.example"
STORY = prose("story", 12)
PROFILE = 'extends = "text"\nadd = ["duplicates"]\n[duplicates]\ndrop = {}'


def canonical(url):
    return f'<link rel="canonical" href="{url}">' if url else ""


def marks(found):
    """Give the path of each record's original. No page may have two."""
    found = [(path_of(one["url"]), one["duplicate_of"] and path_of(one["duplicate_of"])) for one in found]
    assert len(dict(found)) == len(found)
    return dict(found)


def run(out, pages, *, drop=False, gone=(), ends=True, **options):
    """Write ``(path, text, canonical)`` in this order, as a crawl does."""
    profile = {"pipelines": ["duplicates"], "options": {"duplicates": {"drop": drop}}}
    options = {"part_size": 3000, "compress": False} | options
    with closing(store := Store(out, "site", profile, resume=True, siblings=0, **options)):
        for path, text, named in pages:
            task, item = (
                Task(SITE[8:] + path, SITE + path, SITE[8:], SITE[8:], "page"),
                Page(canonical(named), SITE + path),
            )
            item |= text if isinstance(text, dict) else {"text": text}
            store.queue.add([task])
            try:
                store.export(
                    Duplicates(drop=drop).process_item(item), Ticket(task, task.key, Capture("", 0, 0, None, task.url))
                )
                store.queue.settle(task.key, "done")
            except PageError as error:
                store.queue.settle(task.key, "dropped", error.reason, error.detail)
        for path in gone:
            store.records.gone(SITE[8:] + path)
        assert store.seal() is None
        if ends:
            store.correct_duplicates()
            write_indexes(store.ledger, "pending")
            store.ledger.set_fact("finished", True)
            store.ledger.commit()
    return out


def outcome(out, drop):
    """Give each page's original, from its record or from the list of skipped URLs."""
    written = marks(records(out))
    skipped = {path_of(row["url"]): path_of(row["detail"]) for row in rows(out, "skipped-*")}
    assert not written.keys() & skipped.keys()
    assert not (drop and any(written.values()))
    assert list(Verification(out)) == []
    return written | skipped


@pytest.mark.parametrize(
    ("named", "original"),
    [
        ({"/v1/a": None, "/b": None, "/a": None}, "/a"),
        ({"/1/a": "/stable/a", "/2/a": None, "/stable/a": None}, "/stable/a"),
        ({"/2.9/a": None, "/2.10/a": None, "/1.0/a": None}, "/2.10/a"),
        ({"/v2/a": "/v2/a", "/v10/a": "/v10/a", "/dev/a": "/dev/a"}, "/v10/a"),
        ({"/9.6/a": None, "/16/a": None, "/16.0rc1/a": None}, "/16/a"),
        ({"/mill-2.0/a": None, "/stable/long/a": None, "/a?version=3.1": None}, "/stable/long/a"),
        ({"/2024/05/a": None, "/category/news/a": None}, "/2024/05/a"),
        ({"/1": "/22", "/22": "/333", "/333": None}, "/333"),
        ({"/1": None, "/22": "/333", "/333": "/22"}, "/22"),
        ({"/a": None, "/a?print": None, "/own": "/own"}, "/own"),
        ({"/1": "/1", "/2": "http://www.mill.example/now", "/now/": None}, "/now/"),
        ({"/1": "/now/index.html", "/now/": None, "/now/index.html": None}, "/now/"),
        ({"/a": "/missing", "/bb": "mailto:", "/ccc": "http://["}, "/a"),
    ],
)
def test_the_original_is_the_same_in_every_order(tmp_path, named, original):
    pages = [(path, f"{STORY} It is at {path}.", link) for path, link in named.items()]
    for number, order in enumerate(permutations(pages)):
        out = run(tmp_path / str(number), order, drop=(drop := number % 2 == 1))
        assert outcome(out, drop) == dict.fromkeys(named, original) | {original: None}
        assert Output(out).records == list(records(out))


def test_a_filter_chooses_the_originals_among_the_pages_that_pass_it(tmp_path):
    pages = [(f"/{v}/{name}", f"{prose(name, 12)} In {v}.", None) for v in ("2.9", "2.10", "3.0") for name in "ab"]
    out = run(tmp_path, pages)
    for include, version in (None, "3.0"), ("/2.9/", "2.9"), (r"/2\.", "2.10"):
        found = crawler.read(out, no_duplicates=True, include=include)
        assert marks(found) == {f"/{version}/a": None, f"/{version}/b": None}


def glove(name, sku="", kind="product"):
    return {"title": name, "page_type": kind, "text": f"{sku and 'SKU: '}{sku}\n{STORY}"}


@pytest.mark.parametrize("drop", [False, True])
def test_products_that_share_a_description_are_no_copies_even_in_an_older_folder(tmp_path, monkeypatch, drop):
    pages = {"/red": glove("Red"), "/red?ref=1": glove("Red"), "/blue": glove("Blue", kind="collection")}
    pages |= {"/s": glove("Glove", "104", "article"), "/m": glove("Glove", "105", "article")}
    given = [(path, record, None) for path, record in pages.items()]
    wanted = dict.fromkeys(pages) | {"/red?ref=1": "/red"}
    assert outcome(run(tmp_path / "new", given, drop=drop), drop) == wanted

    with monkeypatch.context() as patch:
        patch.setattr("crawler.core.pipelines.duplicates.product_identity", lambda record: "")
        old = run(tmp_path / "old", given, drop=drop)
    assert sum(map(bool, outcome(old, drop).values())) == 4
    assert drop or marks(crawler.read(old, no_duplicates=True)) == dict.fromkeys(["/red", "/blue", "/s", "/m"])
    with closing(Ledger(old, write=True)) as ledger:
        ledger.set_fact("products_apart", None)
        ledger.set_fact("finished", False)
        ledger.commit()
    assert outcome(run(old, [], drop=drop), drop) == wanted


def drifting(chance):
    """Each text is like its neighbours, and unlike those beyond them."""
    sentences = [prose(chance.random(), 1) for _ in range(40)]
    paths = [f"/{'x' * chance.randrange(4)}{number}" for number in range(8)]
    return [
        (path, " ".join(sentences[at * 2 : at * 2 + 24]), chance.choice([None, None, *paths[max(0, at - 1) : at + 2]]))
        for at, path in enumerate(paths)
    ]


@pytest.mark.parametrize("drop", [False, True])
@pytest.mark.parametrize("seed", [1, 2])
def test_resumed_recrawled_and_merged_folders_agree_with_one_run(tmp_path, seed, drop):
    pages = drifting(chance := random.Random(seed))
    wanted = outcome(run(tmp_path / "whole", pages, drop=drop), drop)
    assert 1 < sum(map(bool, wanted.values())) < len(pages) - 1
    assert all(wanted[original] is None for original in wanted.values() if original)
    chance.shuffle(pages)
    given = {"drop": drop, "compress": seed % 2}

    run(out := tmp_path / "resumed", pages[:4], ends=seed > 1, **given)
    assert outcome(run(out, pages if seed > 1 else pages[4:], **given), drop) == wanted

    run(out := tmp_path / "recrawled", [("/", *pages[0][1:]), (pages[1][0], *pages[2][1:]), *pages[2:]], **given)
    before = {path: path.read_bytes() for path in out.glob("pages-*")}
    assert outcome(run(out, pages, gone=["/"], **given), drop) == wanted
    assert {path: path.read_bytes() for path in before} == before
    assert (outcome(run(out, pages[::-1], **given), drop), rows(out, "changes-00003*")) == (wanted, [])

    shards = [run(tmp_path / f"shard-{number}", pages[number::2], **given) for number in range(2)]
    before = {path: path.read_bytes() for shard in shards for path in shard.iterdir()}
    merge(shards, tmp_path / "merged")
    assert outcome(tmp_path / "merged", drop) == wanted
    assert {path: path.read_bytes() for path in before} == before


COPIES = [("/ccc", STORY, None), ("/other", prose(1), None), ("/bb", STORY, None), ("/a", STORY, None)]


@pytest.mark.parametrize("drop", [False, True])
@pytest.mark.parametrize("step", [(Parts, "append"), (Ledger, "commit")], ids=["append", "commit"])
def test_a_failure_at_any_point_of_the_correction_loses_nothing(tmp_path, monkeypatch, step, drop):
    whole, real, left = run(tmp_path / "whole", COPIES, drop=drop, ends=False, part_size=1500), getattr(*step), 0

    def failing(self, *args):
        nonlocal left
        if (left := left - 1) == 0:
            raise getattr(self, "_ledger", self).fail("file", OSError(28, "No space left on device"))
        return real(self, *args)

    monkeypatch.setattr(*step, failing)
    for point in range(1, 20):
        out = shutil.copytree(whole, tmp_path / str(point))
        with closing(
            store := Store(
                out,
                "site",
                {"pipelines": ["duplicates"], "options": {"duplicates": {"drop": drop}}},
                resume=True,
                part_size=1500,
                compress=False,
                siblings=0,
            )
        ):
            left = point
            try:
                store.correct_duplicates()
                break
            except StoreError:
                assert {"/a", "/other"} <= marks(Output(out).records).keys()
        assert outcome(run(out, [], drop=drop), drop) == {"/a": None, "/other": None, "/bb": "/a", "/ccc": "/a"}
    assert 1 < point < 19


def test_a_reader_outlasts_the_correction_of_its_part(tmp_path):
    reader = records(out := run(tmp_path / "out", COPIES, drop=True, ends=False, part_size=10**6))
    assert path_of(next(reader)["url"]) == "/ccc"
    run(out, [], drop=True)
    assert marks(reader) == {"/other": None, "/a": None}


def test_an_upload_loses_the_part_that_was_replaced(tmp_path):
    out, copy = tmp_path / "out", tmp_path / "copy"
    copy.mkdir()
    for pages in COPIES, []:
        (run(out, pages, ends=not pages) / "run.json").write_text("{}")
        with closing(Ledger(out, write=True)) as ledger:
            write_indexes(ledger, "pending")
            ledger.commit()
            Uploads(out, copy.as_uri()).finish(ledger)
        assert Output(copy).records == Output(out).records
    assert marks(Output(copy).records)["/ccc"] == "/a"


def test_a_rebuilt_ledger_knows_the_texts_again(tmp_path):
    (run(out := tmp_path / "out", COPIES[:3]) / "ledger.sqlite").unlink()
    (out / "run.json").write_text('{"spider": "site"}')
    rebuild(out)
    assert marks(records(run(out, COPIES[3:]))) == {"/a": None, "/other": None, "/bb": "/a", "/ccc": "/a"}


def manual():
    """The old versions come first, and have the shorter URLs."""
    pages = {f"/{number}/a": page("a", "/", text=STORY, head=canonical("../stable/a")) for number in (1, 2)}
    pages |= {"/stable/a": page("a", "/", text=STORY), "/index.html": None, "/other": page("other", "/")}
    return pages | dict.fromkeys(["/", "/index.html"], page("home", *pages))


@pytest.mark.parametrize("drop", [False, True])
def test_a_manual_with_versions_is_crawled_recrawled_and_extracted_again(serve, crawl, scrapy, drop):
    (scrapy.folder / "own.toml").write_text(PROFILE.format(str(drop).lower()))
    given = {"profile": "own.toml", "SITEMILL_WORKERS": 0}
    site = serve(with_etags(pages := manual()))
    result = crawl(site, **given)

    wanted = {
        "/": None,
        "/index.html": "/",
        "/other": None,
        "/stable/a": None,
        "/1/a": "/stable/a",
        "/2/a": "/stable/a",
    }
    assert (outcome(result.out, drop), result.records) == (wanted, list(records(result.out)))
    assert (result.skipped["/index.html"], result.report["counts"]["records"]) == ("duplicate", len(result.records))

    # One page goes, and the other changes only in what it names.
    pages |= {"/stable/a": None, "/1/a": page("a", "/", text=STORY, head=canonical("/2/a"))}
    result = crawl(site, **given)
    assert marks(records(result.out)) == {"/": None, "/other": None, "/2/a": None} | ({} if drop else {"/1/a": "/2/a"})
    assert changes(result) == {"/stable/a": "gone"} | (
        {"/2/a": "new"} if drop else dict.fromkeys(["/1/a", "/2/a"], "changed")
    )

    versions = [response(SITE + path, html) for path, html in manual().items()]
    versions += [
        response(f"{SITE}/again", html, date=f"202{n}-01-01T00:00:00Z")
        for n, html in enumerate([manual()["/2/a"], page("new")])
    ]
    write(scrapy.folder / "old.warc", versions)
    for _ in range(1 + drop):
        result = scrapy.crawl("warc", path="old.warc", out="again", **given)
        assert outcome(result.out, drop) == wanted | {"/again": None}


def test_an_index_file_is_its_folder_only_if_it_has_its_text(serve, crawl, tmp_path):
    pages = {"/same/index.php": page("same"), "/same/": page("same"), "/only/index.html": page("only"), "/only/": None}
    pages |= {
        "/two/": page("one", text=f'{prose(1)} See <a href="/same/index.php">this</a>.'),
        "/two/index.html": page("other"),
    }
    result = crawl(
        serve(pages | {"/": page("/", *pages)}), profile='{"extends": "text", "add": ["markdown"]}', SITEMILL_WORKERS=0
    )

    assert result.paths == ["/", "/only/index.html", "/same/", "/two/", "/two/index.html"]
    assert result.skipped == {"/only/": "http-404", "/same/index.php": "duplicate"}
    export(result.out, Request(str(tmp_path / "files"), form="markdown"))
    assert "[this](../same/index.md)" in next(tmp_path.glob("files/*/two/index.md")).read_text()


def test_a_folder_of_format_1_merges_with_a_new_one_whose_header_names_the_original(serve, scrapy):
    shutil.unpack_archive(ROOT / "tests/stored/format-1/killed.zip", old := scrapy.folder / "old")
    first = next(record for record in records(old) if path_of(record["url"]) == "/p0")
    copy = Reply(star(1)["/p0"], headers={"Link": '</style.css>; rel=preload, </the/longer/one>; rel="canonical"'})
    site = serve({"/": page("new home", "/the/longer/one"), "/the/longer/one": copy})
    merge([old, scrapy.crawl("site", seeds=site.url, SITEMILL_WORKERS=0).out], out := scrapy.folder / "merged")

    marked = {record["url"]: record["duplicate_of"] for record in Output(out).records if record["duplicate_of"]}
    assert (marked, list(Verification(out))) == ({first["url"]: f"{site.url}/the/longer/one"}, [])
