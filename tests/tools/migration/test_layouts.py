from collections import Counter

import pytest
from parsel import Selector

from crawler.core.errors import SitemillError
from crawler.store.records.reader import records
from crawler.tools.migration import discovery
from crawler.tools.migration.rulesfile import read_rules
from tests.tools.migration.conftest import FILES
from tests.tools.migration.legacy import layouts, migrate, write
from tests.web import prose


def names(urls):
    return {url.partition("/old/")[2] for url in urls}


def test_pages_are_grouped_by_layout_whatever_their_content_or_folder(out, capsys):
    found = layouts(out, capsys)
    left, right, modern = (names(group["pages"]) for group in found["groups"])
    assert left == {name for name in FILES if name.startswith("left/")} | {"index.html", "what%3F.html"}
    assert (len(right), len(modern)) == (6, 5)
    assert names(found["unmatched"]) == {"odd.html", "frames.html", "deep.html", "strict.xhtml"}
    assert len(found["signatures"]) > 15
    assert sum(found["signatures"].values()) == found["pages"]


def test_a_group_counts_the_layouts_of_its_records(out, capsys):
    layout = {record["url"]: record["template"]["layout"] for record in records(out)}
    for group in layouts(out, capsys)["groups"]:
        assert Counter(layout[url] for url in group["pages"]) == group["layouts"]
        assert len({layout[url] for url in group["pages"] if not url.endswith(".shtml")}) == 1


def test_layouts_that_the_first_pages_miss_are_found_among_the_rest(out, capsys, monkeypatch):
    monkeypatch.setattr(discovery, "_LEARNED_FROM", 10)
    assert [group["size"] for group in layouts(out, capsys)["groups"]] == [18, 6, 5]


def test_the_rules_run_in_parsel(out, capsys):
    layouts(out, capsys)
    for group, name in zip(read_rules(out / "layouts.toml").groups, ("left 3", "right 3", "modern 3"), strict=True):
        page, selectors = Selector(text=FILES[f"{name.replace(' ', '/')}.html"]), group.selectors
        assert page.xpath(selectors.title).xpath("string()").get() == f"Story {name}"
        (content,) = page.xpath(" | ".join(selectors.content)).xpath("string()").getall()
        assert prose(name) in content
        assert "Old menu" not in content
        assert page.xpath(" | ".join(selectors.drop)).xpath("string()").getall() == ["Back to the front"]


def test_edited_rules_are_used_and_never_overwritten(out, capsys, tmp_path):
    layouts(out, capsys)
    file = out / "layouts.toml"
    assert layouts(out, capsys)["rules"] == str(file)
    file.write_text(edited := file.read_text().replace("drop = [", 'drop = ["#yields", '))
    assert layouts(out, capsys)["rules"] == str(out / "layouts.new.toml")
    assert file.read_text() == edited
    assert "1901" not in migrate(out, tmp_path / "new").text("left/rich.html")


def test_the_commands_print_a_summary_and_fail_in_one_line(out, scrapy):
    assert "18 pages, 54.5%" in scrapy("layouts", out).stdout
    done = scrapy("migrate", out, "--to", "new", "--rules", "none.toml")
    assert (done.returncode, done.stderr) == (1, "sitemill: cannot read none.toml: No such file or directory\n")


GROUP = 'version = 1\n[[group]]\nname = "a"\nframe = ["[td]"]\ncontent = "td"\n'


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "version = 1"),
        ("version = 2", "upgrade Sitemill"),
        ("version = ", "Invalid value"),
        ("version = 1\n[group]", r"\[\[group\]\]"),
        ("version = 1\nrescue_below = 80", "from 0 to 1"),
        (GROUP + "dorp = []", "group 'a': unknown key 'dorp'; did you mean 'drop'"),
        (GROUP + 'drop = ["//p["]', "not a valid CSS or XPath"),
        (GROUP + "drop = [1]", "list of strings"),
        (GROUP.replace("[td]", "td"), "in brackets"),
        (GROUP.replace('content = "td"', ""), "needs content"),
        (GROUP + GROUP.partition("\n")[2], "another group"),
    ],
)
def test_a_mistake_in_the_rules_is_named(tmp_path, text, cause):
    with pytest.raises(SitemillError, match=cause):
        read_rules(write(tmp_path, {"rules.toml": text}) / "rules.toml")


def test_rules_may_be_saved_by_notepad(tmp_path):
    text = GROUP + "drop = [\"//p[.='é']\"]"
    write(tmp_path, {"a.toml": text, "b.toml": text.replace("\n", "\r\n").encode("utf-16")})
    assert read_rules(tmp_path / "a.toml") == read_rules(tmp_path / "b.toml")
