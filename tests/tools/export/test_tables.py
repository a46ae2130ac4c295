"""Posts, filters and datasets, and each kind of file in pandas."""

import json
import subprocess
import sys
from datetime import datetime

import openpyxl
import pandas as pd
import pytest
import yaml

import crawler
from crawler import SitemillError
from crawler.tools.export.exporting import Request, export
from crawler.tools.export.filters import Filters, Period
from crawler.tools.export.workbook import write_workbook
from tests.store.duplicates.test_duplicates import SITE, run
from tests.web import path_of, prose

READERS = {"csv": pd.read_csv, "xlsx": pd.read_excel, "parquet": pd.read_parquet}
DATES = ["2024-03-01", "2024-03-02T23:30:00-05:00", "2024-03-04T10:00", None, "2025-01-01T00:00:00Z"]
MOMENTS = ["2024-03-01", "2024-03-03 04:30", "2024-03-04 10:00", None, "2025-01-01"]


def thread(title, numbers, **links):
    text, posts = "", []
    for number in numbers:
        start, text = len(text), text + prose((title[:3], number))
        posts.append({"author": f"=user{number}", "published": DATES[number], "url": None, "start": start})
        posts[-1]["end"] = len(text)
    pagination = {name: links.get(name) and SITE + links[name] for name in ("next", "prev")}
    return {"title": title, "text": text, "posts": posts, "pagination": pagination}


@pytest.fixture(scope="module")
def forum(tmp_path_factory):
    """The first post stands on each page, a page has a second URL, and "next" also leads to another thread."""
    pages = {
        "/t?id=7&page=3": thread("Rye - Page 3", [0, 4], prev="/t?id=7&page=2", next="/t?id=8"),
        "/t?post=123456789012": thread("Rye - Page 2", [0, 2, 3]),
        "/t?id=7&page=2": thread("Rye - Page 2", [0, 2, 3], prev="/t?id=7&page=1"),
        "/t?id=8": thread("Oats", [0]),
        "/t?id=7": thread("Rye", [0, 1], next="/t?id=7&page=2"),
        "/": {"text": "Welcome", "posts": []},
    }
    return run(tmp_path_factory.mktemp("forum"), [(path, record, None) for path, record in pages.items()])


def places(rows):
    return sorted((path_of(row["thread"]), row["title"], row["position"], row["author"]) for row in rows)


def test_each_post_has_one_row_and_its_place_in_its_thread(forum):
    rye = [("/t?id=7", "Rye", number + 1, f"=user{number}") for number in range(5)]
    rows = list(crawler.read(forum, "posts"))
    assert places(rows) == [*rye, ("/t?id=8", "Oats", 1, "=user0")]
    assert rows[0] == {
        "url": f"{SITE}/t?id=7&page=3",
        "thread": f"{SITE}/t?id=7",
        "title": "Rye",
        "position": 5,
        "author": "=user4",
        "published": DATES[4],
        "text": prose(("Rye", 4)),
    }
    assert places(crawler.read(forum, "posts", include="post=")) == [rye[0], *rye[2:4]]
    assert places(crawler.read(forum, "posts", published="2024-03-02..2024")) == rye[1:3]
    with pytest.raises(SitemillError, match="use --sync"):
        crawler.read(forum, "posts", since=1)


def test_a_thread_goes_on_after_a_page_that_was_not_crawled(tmp_path):
    pages = [("/rye/c", thread("Rye", [1], prev="/rye/b"), None), ("/rye/a", thread("Rye", [0], next="/rye/b"), None)]
    assert [place[:3] for place in places(crawler.read(run(tmp_path, pages), "posts"))] == [
        ("/rye/a", "Rye", 1),
        ("/rye/a", "Rye", 2),
    ]


@pytest.mark.parametrize("ending", READERS)
def test_pandas_reads_a_column_of_dates_whole(forum, tmp_path, ending):
    export(forum, Request(str(path := tmp_path / f"posts.{ending}"), "posts"))
    frame = READERS[ending](path).query("title == 'Rye'").sort_values("position")
    assert pd.to_datetime(frame["published"]).tolist() == [pd.Timestamp(moment) for moment in MOMENTS]
    assert frame["position"].tolist() == [1, 2, 3, 4, 5]
    assert frame["author"].iloc[0] == "'" * (ending == "csv") + "=user0"


def test_text_stays_text_in_a_workbook_and_none_is_lost(tmp_path, monkeypatch):
    monkeypatch.setattr("crawler.tools.export.workbook._ROWS_IN_A_SHEET", 7)
    texts = ["=1+1", "{=1}", "007", "https://mill.example/", "#N/A", "<r><t>a</t></r>", " a\nb", "a" + "🌾" * 20_000]
    rows = [{"text": text, "fetched_at": "2026-03-04T05:06:07Z", "published": "1851-05"} for text in texts]
    with (tmp_path / "t.xlsx").open("wb") as file:
        (notice,) = write_workbook(rows, ["text", "fetched_at", "published"], "pages", file)
    first, second = openpyxl.load_workbook(tmp_path / "t.xlsx")
    assert [cell.value for cell in second[1]] == ["text", "text (2)", "fetched_at", "published"]
    cells = [*first.iter_rows(2), *second.iter_rows(2)]
    assert [(row[0].value + (row[1].value or ""), row[0].data_type) for row in cells] == [(text, "s") for text in texts]
    assert [cell.value for cell in cells[0][2:]] == [datetime(2026, 3, 4, 5, 6, 7), "1851-05-01 00:00:00"]
    assert (len(cells[-1][0].value.encode("utf-16-le")), "text (2)" in notice) == (2 * 32_767, True)


@pytest.fixture(scope="module")
def journal(tmp_path_factory):
    def article(number):
        rights = {"ai_train": [False, None][number > 0], "licence": ["<b>a|b", None][number > 0]}
        facts = {"title": f"Story {number}", "language": "no", "word_count": 10, "confidence": number / 4}
        said = {"metadata": {"published": DATES[number]}, "rights": rights, "warnings": ["truncated"] * (number == 4)}
        return f"/{number}", facts | said | {"text": prose(number)}, None

    return run(tmp_path_factory.mktemp("journal"), list(map(article, range(5))))


@pytest.mark.parametrize(
    ("options", "wanted"),
    [
        ({"min_confidence": 0.5}, "234"),
        ({"min_confidence": "0.5", "no_warnings": True}, "23"),
        ({"published": 2024}, "012"),
        ({"published": "2024-03-02"}, "1"),
        ({"published": "2024-3-2.."}, "124"),
        ({"published": "..2024-03-02"}, "01"),
        ({"published": (datetime(2024, 3, 3).date(), None)}, "24"),
    ],
)
def test_filters_by_confidence_warnings_and_date(journal, options, wanted):
    assert "".join(row["url"][-1] for row in crawler.read(journal, **options)) == wanted


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"min_confidence": 80}, "from 0 to 1"),
        ({"min_confidence": "nan"}, "must be a number"),
        ({"published": "03/04/2024"}, "takes FROM..TO"),
        ({"published": "2024-02-30.."}, "takes FROM..TO"),
        ({"published": "2025..2024-12"}, "ends before it starts"),
        ({"published": ".."}, "names no date"),
        ({"languages": "en"}, "did you mean 'language'"),
        ({"form": "chunk"}, "did you mean 'chunks'"),
        ({"since": 0, "sync": "state"}, "not both"),
        ({"form": "dataset", "sync": "state"}, "is whole"),
    ],
)
def test_read_refuses_at_the_call(journal, options, cause):
    with pytest.raises(SitemillError, match=cause):
        crawler.read(journal, **options)


def test_read_gives_what_export_writes_and_warns_as_it_does(journal):
    command = [sys.executable, "-m", "crawler", "export", journal, "--published", "2024..", "--keys", "url,rights"]
    written = list(map(json.loads, subprocess.check_output(command).splitlines()))
    assert list(crawler.read(str(journal), published="2024..", keys=["url", "rights"])) == written != []
    with pytest.warns(UserWarning, match="no page that passes"):
        assert list(crawler.read(journal, language="ja")) == []


def test_a_dataset_loads_in_parts_and_its_card_says_what_it_holds(journal, tmp_path, monkeypatch):
    import datasets

    monkeypatch.setattr("crawler.tools.export.parquet._GROUP_ROWS", 2)
    monkeypatch.setattr("crawler.tools.export.parquet._PART_SIZE", 1000)
    folder = tmp_path / "mills"
    (notice,) = export(journal, Request(str(folder), "dataset", filters=Filters(published=Period("2024", ""))))
    loaded = datasets.load_dataset(str(folder), cache_dir=str(tmp_path / "cache"))["train"]
    assert (list(loaded["text"]), len(list(folder.glob("data/*")))) == ([prose(number) for number in (0, 1, 2, 4)], 2)
    assert loaded[0] == {
        "text": prose(0),
        "url": f"{SITE}/0",
        "title": "Story 0",
        "language": "no",
        "published": datetime(2024, 3, 1),
        "licence": "<b>a|b",
        "ai_train": False,
    }
    _, front, card = (folder / "README.md").read_text().split("---\n", 2)
    assert (yaml.safe_load(front)["language"], "reserved from training" in notice) == (["no"], True)
    for line in (
        f"Sitemill {crawler.__version__}",
        "| Published | 2024-03-01 to 2025-01-01; 4 of",
        "| Filters | --published 2024.. |",
        "| mill.example | 4 | 40 | 1 |",
        "| Training of AI models | 1 | 0 | 3 |",
        r"| \<b>a\|b | 1 |",
    ):
        assert line in card
