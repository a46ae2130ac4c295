import json
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from random import Random

import pytest

from crawler.core.text.terms import terms
from crawler.store.maintenance.merging import merge
from crawler.store.records.reader import records
from crawler.store.search import chunks, index
from crawler.store.search.index import NAME, Upkeep
from crawler.tools.search import searching
from crawler.tools.search.where import Search
from tests import warcs
from tests.conftest import ROOT, Scrapy
from tests.web import page, path_of, prose, star

pytestmark = pytest.mark.xdist_group("search")

DRESSING = f'{prose(1)}<h2 id="work">The work</h2><p>{prose(2)} Dressing a pair of stones takes three days. {prose(3)}'
TEXTS = {
    "stones": ("en", DRESSING),
    "stones/copy": ("en", None),
    "shuffled": ("en", f"Three stones, days of dressing: a pair takes stones and days. {prose(4, 2)}"),
    "c": ("en", f"The governor is written in C, with no classes. {prose(5)}"),
    "cpp": ("en", f"The hoist is written in C++, and x := y is not its syntax. \x1b[31m Try --verbose. {prose(6)}"),
    "faq": ("en", f"How do I join? How do I pay? How do I find you? {prose(10)}"),
    "zh": ("zh", "水车小屋在河边。磨坊主人每天早上把小麦磨成面粉，然后送到村里的面包房。"),
    "ja": ("ja", "粉屋は毎朝パンのために小麦をひいて、それを村のお店まで運んでいます。"),
    "ko": ("ko", "방앗간은 강가에 있고 주인은 매일 아침 밀을 빻아서 마을에 가져갑니다."),
    "th": ("th", "โรงสีตั้งอยู่ริมแม่น้ำและเจ้าของบดข้าวสาลีทุกเช้าเพื่อนำไปส่งในหมู่บ้าน"),
    "hi": ("hi", "चक्की नदी के किनारे है और मालिक हर सुबह गेहूँ पीसता है और गाँव ले जाता है।"),
    "ru": ("ru", "Старый мельник живёт у реки и каждое утро чинит тяжёлые колёса своей мельницы."),
    "fr": ("fr", "L’été, les meuniers réparent les écluses de la rivière, pour que la roue tourne en hiver."),
}


@pytest.fixture(scope="module")
def mill(tmp_path_factory):
    def html(name, language, text):
        made = page(name, text=text) if text else page("stones", text=DRESSING)
        return made.replace('lang="en"', f'lang="{language}"')

    pages = [warcs.response(f"https://mill.example/{name}", html(name, *parts)) for name, parts in TEXTS.items()]
    runner = Scrapy(tmp_path_factory.mktemp("search"))
    runner.crawl("warc", path=warcs.write(runner.folder / "a.warc.gz", pages), SITEMILL_WORKERS=0)
    return runner


@pytest.fixture
def out(mill, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return Path(shutil.copytree(mill.folder / "out", tmp_path / "out", ignore=shutil.ignore_patterns(NAME)))


@pytest.fixture
def cuts(monkeypatch):
    """The path of each page that is cut into chunks."""
    paths, cut = [], searching._cut
    monkeypatch.setattr(searching, "_cut", lambda *it: paths.append(path_of(json.loads(it[1])["url"])) or cut(*it))
    return paths


def hits(out, query, limit=50, upkeep=None):
    return searching.search([out], query, limit, upkeep or Upkeep()).hits


def paths(out, query):
    return [path_of(hit["url"]) for hit in hits(out, query)]


def test_a_hit_is_a_chunk_of_the_export_with_its_score(mill):
    found = [json.loads(line) for line in mill("search", "out", "stones", "wheel", "--json").stdout.splitlines()]
    scores = [hit.pop("score") for hit in found]
    exported = [json.loads(line) for line in mill("export", "out", "--as", "chunks").stdout.splitlines()]
    assert len(found) > 1 and all(hit in exported for hit in found) and scores == sorted(scores, reverse=True)


def test_a_hit_shows_its_headings_its_link_and_the_matching_words(mill):
    head, link, words = mill("search", "out", "pair of stones", "--limit", 1).stdout.splitlines()
    assert (head, link) == ("Story stones > The work", "  https://mill.example/stones#work")
    assert words.startswith("  …") and "Dressing a **pair of stones** takes three days." in words


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("What language does one write hoists in?", "/cpp"),
        ("a pair of stones takes three days", "/stones#work"),
        ("a pair takes stones", "/shuffled"),
        ("How do I use the governor?", "/c"),
        ("how do I", "/faq"),
        ("C++", "/cpp"),
        ("c", "/c"),
        (":=", "/cpp"),
        ("磨成面粉", "/zh"),
        ("河", "/zh"),
        ("ﾊﾟﾝ", "/ja"),
        ("방앗간", "/ko"),
        ("แม่น้ำ", "/th"),
        ("चक्की", "/hi"),
        ("тяжелое колесо", "/ru"),
        ("ECLUSE", "/fr"),
        ("ete", "/fr"),
    ],
)
def test_the_best_hit(mill, query, first):
    assert paths(mill.folder / "out", query)[0] == first


def test_a_copy_of_a_hit_is_left_out(mill):
    assert paths(mill.folder / "out", "dressing") == ["/shuffled", "/stones#work"]


def test_any_text_is_a_query(mill):
    pieces = [*"\"'*^:()+-{}\\%_\0\ud800\u0301\xad⑴ͺ水ก😀ﷺ ", " AND ", "NOT", "NEAR(", "text:", "stones", "C++"]
    pick = Random(0).choices
    for query in ["", *pieces, *("".join(pick(pieces, k=5)) for _ in range(60)), prose(7, 400)]:
        results = searching.search([mill.folder / "out"], query, 3, Upkeep())
        assert all(results.excerpt(hit)[0] for hit in results.hits)
        assert not any(set(term) & set('" \0') or not term for term in terms(query, "en"))
    done = mill("search", "out", '"')
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "sitemill: nothing in out matches\n")
    for words in ["--verbose"], ["--", "-s", "--verbose"]:
        shown = mill("search", "out", *words).stdout
        assert "**--verbose**" in shown and "\x1b" not in shown
    assert "unknown option --jsno" in mill("search", "out", "stones", "--jsno").stderr


def test_common_words_are_found_in_an_index_that_is_too_large_to_rank(mill, monkeypatch):
    monkeypatch.setattr(chunks, "_RANKED", 1)
    assert paths(mill.folder / "out", "the written hoist")[0] == paths(mill.folder / "out", "is not its")[0] == "/cpp"
    assert paths(mill.folder / "out", "a pair takes")[0] == "/shuffled" and paths(mill.folder / "out", "the")


def test_the_index_follows_a_recrawl_a_backup_a_rebuild_and_a_merge(crawl, scrapy, serve, cuts, tmp_path):
    def check(out, changed):
        """It has cut only what changed, and answers as a new index does."""
        cuts.clear()
        answers = [hits(out, query) for query in ("the weir", "a sluice", prose("/p2"))]
        assert sorted(cuts) == changed
        fresh = shutil.copytree(out, tmp_path / "fresh", ignore=shutil.ignore_patterns(NAME))
        assert answers == [hits(fresh, query) for query in ("the weir", "a sluice", prose("/p2"))]
        shutil.rmtree(fresh)
        return [[path_of(hit["url"]) for hit in Search(out, text)] for text in ("Old weir.", "New sluice.")]

    site = serve(star(3) | {"/p1": page("/p1", text=f"{prose(1)} Old weir.")})
    out = crawl(site, SITEMILL_WORKERS=0).out
    backup = shutil.copytree(out, tmp_path / "backup")
    assert check(out, ["/", "/p0", "/p1", "/p2"]) == check(out, []) == [["/p1"], []]

    site.pages |= {"/p1": page("/p1", text=f"{prose(1)} New sluice."), "/p2": None, "/": page("/", "/p0", "/p1")}
    crawl(site, SITEMILL_WORKERS=0)
    assert check(out, ["/p1"]) == [[], ["/p1"]] and "/p2" not in paths(out, prose("/p2"))
    assert [hit["round"] for hit in Search(out, prose(1), earlier=True)] == [1, 2]

    shutil.copy(out / NAME, backup)
    assert check(backup, ["/p1", "/p2"]) == [["/p1"], []]

    (out / "ledger.sqlite").unlink()
    assert scrapy("rebuild", "out").returncode == 0
    assert check(out, []) == [[], ["/p1"]]

    other = crawl(serve({"/": page("other", text=f"{prose(8)} Old weir.")}), out="other", SITEMILL_WORKERS=0).out
    merge([out, other], merged := tmp_path / "merged")
    shutil.copy(out / NAME, merged)
    assert check(merged, ["/"]) == [["/"], ["/p1"]]
    assert searching.search([out, other], "the weir", 50, Upkeep()).hits == hits(merged, "the weir")


@pytest.mark.parametrize("harm", ["garbage", "cut", "release"])
def test_an_index_that_is_of_no_use_is_made_anew(out, harm):
    before, whole = hits(out, "stones"), (out / NAME).read_bytes()
    if harm == "release":
        with closing(sqlite3.connect(out / NAME)) as db:
            db.executescript("DELETE FROM chunks; PRAGMA user_version = 2")
    else:
        (out / NAME).write_bytes(b"rye" * 999 if harm == "garbage" else whole[: len(whole) // 2])
    assert hits(out, "stones") == before


def test_a_folder_that_cannot_be_written_has_its_index_elsewhere(out, cuts, monkeypatch, tmp_path):
    """Permissions do not bind root, so SQLite is told to take the folder's index as read-only."""
    before, connect = hits(out, "stones"), sqlite3.connect

    def read_only(name, *rest, **options):
        is_own = name == str(out / NAME)
        return connect(f"file:{name}?mode=ro" if is_own else name, *rest, **options | {"uri": True})

    monkeypatch.setattr(sqlite3, "connect", read_only)
    assert hits(out, "stones") == before and not (tmp_path / "cache").exists()
    assert len(list(Search(out, "磨成面粉"))) == 1
    (out / NAME).unlink()
    cuts.clear()
    assert hits(out, "stones") == hits(out, "stones") == before and len(cuts) == len(TEXTS)
    assert not (out / NAME).exists() and len(list(tmp_path.glob("cache/sitemill/*"))) == 1
    monkeypatch.setenv("XDG_CACHE_HOME", str(out / "run.json"))
    assert hits(out, "stones") == before


def test_indexing_goes_on_where_it_stopped_and_bears_company(out, cuts, monkeypatch, mill):
    monkeypatch.setattr(index, "_BATCH_SECONDS", 0)
    hits(out, "stones", upkeep=(upkeep := Upkeep(deadline=0)))
    assert len(cuts) == 1 and f"{len(TEXTS) - 1} of the records are not indexed yet" in next(upkeep.gaps())
    with ThreadPoolExecutor() as threads:
        answers = list(threads.map(hits, [out] * 3, ["stones"] * 3))
    assert cuts.count(cuts[0]) == 1 and answers == [hits(mill.folder / "out", "stones")] * 3


def test_what_cannot_be_read_is_named_and_is_found_once_it_is_back(out, mill):
    (part,) = out.glob("pages-*")
    part.write_bytes((whole := part.read_bytes()).replace(b"hoist", b"HOIST"))
    archive = (mill.folder / "a.warc.gz").rename(mill.folder / "away")
    try:
        done = mill("search", out, "pair of stones hoist")
    finally:
        archive.rename(mill.folder / "a.warc.gz")
    assert done.returncode == 1 and "https://mill.example/stones\n" in done.stdout
    assert "1 of the records could not be searched" in done.stderr and "read from the archive" in done.stderr
    part.write_bytes(whole)
    assert paths(out, "pair of stones")[0] == "/stones#work" and paths(out, "hoist") == ["/cpp"]


@pytest.mark.parametrize(
    "stored", sorted(ROOT.glob("tests/stored/*/*.zip")), ids=lambda path: "/".join(path.parts[-2:])
)
def test_a_folder_of_an_earlier_release_is_searched(stored, tmp_path):
    shutil.unpack_archive(stored, tmp_path)
    record = [record for record in records(tmp_path) if record["text"]][-1]
    text = max(record["text"].split("\n"), key=len)
    assert hits(tmp_path, text)[0]["url"].partition("#")[0] == record["url"]
    assert record["url"] in [hit["url"] for hit in Search(tmp_path, text)]
