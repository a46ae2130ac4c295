import csv
import json
import shutil

import duckdb
import pandas as pd
import pytest

from crawler import SitemillError
from crawler.crawl.frontier.scope import Patterns
from crawler.tools.export.exporting import Request, export
from crawler.tools.export.filters import Filters
from crawler.tools.export.sheet import write_csv
from tests.conftest import ROOT
from tests.web import path_of

pytestmark = pytest.mark.xdist_group("manual")

FILTERS = [Filters(), Filters(no_duplicates=True), Filters(min_words=1280), Filters(types=("article",))]
FILTERS += [Filters(no_duplicates=True, patterns=Patterns.read(None, "/news"))]


def paths(rows):
    return sorted(path_of(row["url"]) for row in rows)


@pytest.mark.parametrize(("form", "key"), [("pages", "url"), ("chunks", "id")])
@pytest.mark.parametrize("filters", FILTERS)
def test_the_changes_bring_any_earlier_export_up_to_date(manual, exported, form, key, filters):
    wholes = [{}] + [
        {row[key]: row["text"] for row in exported(out, form=form, filters=filters)} for out in manual.rounds
    ]
    for now, out in enumerate(manual.rounds, 1):
        for since in range(now + 1):
            index = dict(wholes[since])
            for row in exported(out, form=form, filters=filters, since=since):
                if row["change"] == "delete":
                    del index[row[key]]
                else:
                    index[row[key]] = row["text"]
            assert index == wholes[now]


def test_only_what_has_changed_is_given(manual, exported):
    changes = {path_of(row["url"]): row["change"] for row in exported(manual.rounds[1], since=1)}
    upserts = dict.fromkeys(["/docs/guide.html", "/comes", "/moved"], "upsert")
    assert changes == upserts | {"/leaves": "delete", "/moves": "delete"}
    edit = [row for row in exported(manual.rounds[1], form="chunks", since=1) if "guide" in row["url"]]
    assert [row["change"] for row in edit] == ["delete", "upsert"]
    assert "It rains." in edit[1]["text"]
    assert exported(manual.out, form="chunks", since=3) == []


@pytest.mark.parametrize(
    ("words", "wanted"),
    [
        ("--type Documentation,forum", ["/docs/guide.html", "/docs/more"]),
        ("--language de-AT --language fr", ["/de"]),
        ("--min-words 500", ["/docs/guide.html"]),
        ("--include /news,/copy,/moved --no-duplicates", ["/copy", "/moved"]),
        ("--include /copy --no-duplicates --no-warnings --min-confidence 0.01", ["/copy"]),
        ("--include /docs/ --exclude *.html", ["/docs/more"]),
    ],
)
def test_filters(manual, scrapy, words, wanted):
    done = scrapy("export", manual.out, "--keys", "url", *words.split())
    assert (paths(map(json.loads, done.stdout.splitlines())), done.stderr) == (wanted, "")


def test_an_empty_export_says_so(manual, tmp_path):
    (notice,) = export(manual.out, Request(str(tmp_path / "none"), filters=Filters(languages=("ja",))))
    assert "has no page that passes the filters" in notice


def test_keys_slim_a_row_and_reach_into_the_record(manual, exported):
    home = Filters(patterns=Patterns.read("/$", None))
    assert exported(manual.out, filters=home, keys=("title", "pagination.next")) == [
        {"title": "Story /", "pagination.next": None}
    ]
    (chunk,) = exported(manual.out, filters=home, form="chunks", keys=("status",), since=0)
    assert chunk == {"status": 200, "id": chunk["id"], "url": manual.url + "/", "change": "upsert"}


@pytest.mark.parametrize("form", ["pages", "chunks"])
def test_csv_and_parquet_have_the_same_rows(manual, exported, tmp_path, form):
    wanted = [(row["url"], row.get("text", ""), row["change"]) for row in exported(manual.out, form=form, since=1)]
    for name in "rows.CSV", "rows.parquet":
        export(manual.out, Request(str(tmp_path / name), form, since=1))
    sheet = pd.read_csv(tmp_path / "rows.CSV", keep_default_na=False)
    assert list(zip(sheet["url"], sheet["text"], sheet["change"], strict=True)) == wanted
    table = duckdb.read_parquet(str(tmp_path / "rows.parquet"))
    assert table.select("url, coalesce(text, ''), change").fetchall() == wanted
    assert form == "pages" or str(table.select("headings").types[0]) == "VARCHAR[]"


def test_text_stays_text_in_a_spreadsheet(tmp_path):
    texts = ["=1+1", " @SUM(A1)", "-2", "a;=1", 'Müller, "the"\nmiller', "x" * 40_000]
    with (tmp_path / "t.csv").open("wb") as file:
        notices = write_csv([{"text": text, "n": -1} for text in texts], ["text", "n"], file)
    assert (tmp_path / "t.csv").read_bytes().startswith(b"\xef\xbb\xbftext,n\r\n")
    with (tmp_path / "t.csv").open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file))[1:] == [["'" * (at < 3) + text, "-1"] for at, text in enumerate(texts)]
    assert '"a;=1"' in (tmp_path / "t.csv").read_text()
    assert "1 of the cells" in notices[0]


@pytest.mark.parametrize(
    ("to", "options", "cause"),
    [
        ("a", {"filters": Filters(types=("article",))}, "--type needs the key 'page_type'.*crawl warc"),
        ("a", {"keys": ("url", "txet")}, "did you mean 'text'"),
        ("a", {"form": "text", "keys": ("metadata.publishd",)}, "did you mean 'metadata.published'"),
        ("a", {"since": 2}, "has no round 2: its last is 1"),
        ("a", {"size": 9}, "go with --as chunks"),
        ("a.xls", {}, r"writes no \.xls files"),
        ("a", {"form": "dataset", "filters": Filters(min_words=9999)}, "would be empty"),
        ("a.csv", {"form": "markdown"}, "name a folder"),
        ("a.wacz", {"form": "chunks"}, "neither --as nor --keys"),
        ("a.wacz", {"filters": Filters(min_words=9999)}, "no page to put into a WACZ"),
        ("out", {"form": "text"}, "exists already"),
        ("no/a", {}, "No such file or directory"),
    ],
)
def test_a_request_that_cannot_be_met_leaves_nothing(tmp_path, to, options, cause):
    shutil.unpack_archive(ROOT / "tests/stored/format-1/output.zip", out := tmp_path / "out")
    with pytest.raises(SitemillError, match=cause):
        export(out, Request(str(tmp_path / to), **options))
    assert list(tmp_path.iterdir()) == [out]
