"""``sitemill teach``, and the names and template text that ``sitemill layouts`` shows."""

import json
import shutil
import tomllib

import pytest

import crawler
from crawler.core.errors import SitemillError
from crawler.tools.rules.teach import teach
from tests import warcs
from tests.conftest import Scrapy
from tests.shop import PROMISE, shop
from tests.web import FOOTER, prose

SITE = "https://shop.example"
PAGES = shop(12, 3)


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    scrapy = Scrapy(tmp_path_factory.mktemp("shop"))
    for path, html in PAGES.items():
        (file := scrapy.folder / "saved" / f"{path.strip('/') or 'index'}.html").parent.mkdir(
            parents=True, exist_ok=True
        )
        file.write_text(html)
    (scrapy.folder / "mine.toml").write_text('extends = "text"\nadd = ["language"]')
    scrapy.crawl("files", path="saved", base_url=SITE, profile="mine.toml")
    return scrapy


def examples(folder, *rows):
    (file := folder / "examples.jsonl").write_text("".join(json.dumps({"url": u, "text": t}) + "\n" for u, t in rows))
    return file


def wanted(number):
    """No model would think of this: the promise is in, and the price is out."""
    return "\n\n".join([prose(number), prose(-number - 1, 2), PROMISE])


def test_one_example_teaches_its_layout_and_no_other(crawled, tmp_path):
    file = examples(tmp_path, ("http://www.shop.example/item/3.html#top", f"Sack number 3 {wanted(3)}"))
    done = crawled("teach", "out", "--examples", file, "--to", tmp_path / "taught.toml")
    assert (done.returncode, done.stderr) == (0, "")
    assert f"Layout {SITE}/item/0.html: pages 12, examples 1" in done.stdout
    assert "The rules change 12 of 18 pages" in done.stdout

    before = crawled.crawl("warc", path="out", profile="mine.toml", out=tmp_path / "before").by_path
    after = crawled.crawl("warc", path="out", profile=tmp_path / "taught.toml", out=tmp_path / "after").by_path
    for number in range(12):
        assert after.pop(f"/item/{number}.html")["text"] == wanted(number)
    assert after == {path: before[path] for path in after}
    assert after["/about.html"]["language"] == "en"


def test_rules_that_gut_pages_are_warned_of(crawled, tmp_path):
    file = examples(tmp_path, (f"{SITE}/item/3.html", "£6.50"))
    done = crawled("teach", "out", "--examples", file, "--to", tmp_path / "taught.toml")
    assert "would gut 11 of the pages" in done.stderr
    assert f"{SITE}/item/0.html: " in done.stderr


def test_a_profile_that_has_changed_is_spelled_out_as_the_folder_had_it(crawled, tmp_path):
    mine = crawled.folder / "mine.toml"
    kept = mine.read_text()
    try:
        mine.write_text('extends = "full"')
        teach(crawled.folder / "out", examples(tmp_path, (f"{SITE}/item/3.html", wanted(3))), tmp_path / "taught.toml")
    finally:
        mine.write_text(kept)
    assert tomllib.loads((tmp_path / "taught.toml").read_text())["pipelines"] == [
        "template",
        "content",
        "language",
        "export",
    ]
    assert crawler.distill(PAGES["/item/5"], f"{SITE}/new", profile=tmp_path / "taught.toml")["text"] == wanted(5)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ({"url": f"{SITE}/lost", "text": "Rye"}, f"line 1: the folder has no record of {SITE}/lost"),
        ({"url": f"{SITE}/about.html", "text": "Quite other words than these"}, "line 1: the text is not on"),
        ({"url": f"{SITE}/about.html", "text": " "}, "line 1: the text of .* is empty"),
        ({"url": f"{SITE}/about.html"}, 'line 1: each line must be an object with the strings "url" and "text"'),
        ({"url": f"{SITE}/about.html", "marks": [{"text": "Rye"}]}, '"marks" must be a list of objects'),
        ({"url": f"{SITE}/about.html", "marks": [{"text": "Rye", "keep": True}]}, "about.html does not have"),
        (None, "has no examples"),
    ],
)
def test_a_bad_example_is_named_and_nothing_is_written(crawled, tmp_path, line, cause):
    (tmp_path / "bad.jsonl").write_text(json.dumps(line) if line else "\n")
    with pytest.raises(SitemillError, match=cause):
        teach(crawled.folder / "out", tmp_path / "bad.jsonl", tmp_path / "taught.toml")
    assert not (tmp_path / "taught.toml").exists()


def test_bad_examples_are_left_out_and_the_run_fails_once_the_others_are_taught(crawled, tmp_path):
    file = examples(tmp_path, (f"{SITE}/about.html", "Quite other words"), (f"{SITE}/item/3.html", wanted(3)))
    file.write_text(file.read_text() + "{no JSON\n")
    done = crawled("teach", "out", "--examples", file, "--to", tmp_path / "taught.toml")
    assert done.returncode == 1 and "The rules change 12 of 18 pages" in done.stdout
    assert f"left out {file}, line 1: the text is not on" in done.stderr
    assert f"left out {file}, line 3: each line must be one JSON object" in done.stderr
    assert crawler.distill(PAGES["/item/5"], f"{SITE}/new", profile=tmp_path / "taught.toml")["text"] == wanted(5)


def test_a_mark_names_its_block_among_those_with_the_same_text(scrapy, tmp_path):
    html = "<p class=was>£{0}</p><p class=now>£{0}</p><div>Loose<p>Sack {0}</p></div>"
    warcs.write(tmp_path / "a.warc", [warcs.response(f"{SITE}/{n}", html.format(n)) for n in range(3)])
    scrapy.crawl("warc", path="a.warc", profile="verbatim")
    start, file = html.format(0).rindex("£"), tmp_path / "marks.jsonl"
    marks = [{"text": "£0", "keep": False, "source": [start, start + 2]}, {"text": "Loose", "keep": False}]
    rows = {"url": f"{SITE}/0", "marks": marks}, {"url": f"{SITE}/1", "marks": [{"text": "£1", "keep": False}]}
    file.write_text("\n".join(map(json.dumps, rows)))

    done = scrapy("teach", "out", "--examples", file, "--to", "taught.toml")
    (table,) = tomllib.loads((tmp_path / "taught.toml").read_text())["sites"]["shop.example"]["content"]["layouts"]
    assert table["drop"] == ["p.now"] and "keep" not in table
    assert f"of {SITE}/0, since no element holds that text without other text:\n  'Loose'" in done.stderr
    assert f'line 2: "£1" is marked, which {SITE}/1 has 2 times' in done.stderr


def test_mend_shows_no_changes_unless_it_has_made_them(crawled, tmp_path):
    shutil.copytree(crawled.folder / "out", out := tmp_path / "out")
    (tmp_path / "broken.toml").write_text('extends = "txet"')
    right = examples(tmp_path, (f"{SITE}/about.html", prose("About us")))
    for words, cause in (
        (["--with", tmp_path / "broken.toml"], "could not be extracted again"),
        (["--examples", right], "no page would change"),
    ):
        done = crawled("mend", out, *words)
        assert done.returncode == 1 and cause in done.stderr and "Against" not in done.stderr
    assert list(tmp_path.glob("out-*")) == []


def test_a_users_own_file_is_not_overwritten(crawled, tmp_path):
    file = examples(tmp_path, (f"{SITE}/item/3.html", wanted(3)))
    with pytest.raises(SitemillError, match="exists already"):
        teach(crawled.folder / "out", file, crawled.folder / "mine.toml")


def test_layouts_shows_each_by_name_and_the_frame_once(crawled):
    shown = crawled("layouts", "out").stdout
    assert shown.count(FOOTER) == shown.count(PROMISE) == 1
    assert f"Layout {SITE}/shelf/0.html: 4 pages\n  example  {SITE}/shelf/0.html" in shown

    found = json.loads(crawled("layouts", "out", "--json").stdout)
    assert {layout["name"]: layout["size"] for layout in found["layouts"]} == {
        f"{SITE}/item/0.html": 12,
        f"{SITE}/shelf/0.html": 4,
        f"{SITE}/about.html": 2,
    }
    assert {PROMISE, FOOTER} <= set(found["layouts"][0]["template"])
    assert found["frames"] == {"shop.example": ["Home Flour About", FOOTER]}
