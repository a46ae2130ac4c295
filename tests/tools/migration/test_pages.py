from xml.etree import ElementTree

import pytest

from tests.tools.migration.conftest import SYNTAX
from tests.tools.migration.legacy import migrate, snapshot, write
from tests.web import prose


@pytest.mark.parametrize("name", ["left 4", "right 2", "modern 1"])
def test_the_content_arrives_without_the_old_navigation(new, name):
    path = f"{name.replace(' ', '/')}.html"
    assert new.text(path).replace(" sack", "") == f"Story {name} {prose(name)} {prose(f'{name} again')}"
    assert new.page(path).css("title::text").get() == f"Story {name}"
    assert (new.entry(path).get("share"), new.entry(path).get("method"), new.reasons(path)) == ("1.000", "rules", [])


def test_the_authors_tables_anchors_and_metadata_stay_and_the_design_goes(new):
    page, source = new.page("left/rich.html"), new.source("left/rich.html")
    assert page.css("table::attr(id)").getall() == ["yields"]
    assert page.css("a#sluice::text").get() == "The sluice"
    assert page.css("meta[name=author]::attr(content)").get() == "Ann Miller"
    assert page.css("link::attr(href)").getall() == ["2.html"]
    assert "Word" in new.text("left/rich.html")
    assert [word for word in ("color: red", "x()", "<font", "Content-Type", "o:p") if word in source] == []


def test_links_lead_to_the_new_places(new):
    links = {a.xpath("string()").get(): a.attrib.get("href") for a in new.page("left/rich.html").css("p a")}
    assert links["root"] == "../right/1.html"
    assert links["home"] == "../index.html"
    assert links["odd"] == "../what_.html"
    assert links["away"] == "https://example.org/?a=1&b=2"
    assert (links["gone"], links["script"]) == ("gone.html", None)
    assert "gone.html" in [missing.text for missing in new.entry("left/rich.html").findall("missing")]
    assert new.source("_migration/redirects.txt") == "/what%3F.html /what_.html\n"


def test_an_anchor_in_the_old_navigation_stays_if_a_link_names_it(new):
    assert new.page("modern/2.html").css("main ::attr(id)").getall() == ["menu"]


def test_only_the_assets_that_the_content_uses_are_copied(new):
    files = snapshot(new.folder)
    assets = {name: data for name, data in files.items() if "html" not in name and not name.startswith("_")}
    assert assets == {"pictures/a wheel.png": b"wheel", "pictures/big.png": b"big", "deeds.pdf": b"deeds"}
    assert not any(b"SECRET" in data for data in files.values())


def test_legacy_charsets_and_entities_become_utf8(new):
    assert "Crème brûlée & €5 – “naïve” <b>" in new.text("left/latin.html")
    assert "<h1>Story café</h1>" in new.source("left/latin.html")


def test_includes_are_resolved_or_reported(new):
    assert new.text("left/included.shtml") == f"Included {prose('included')} A note by the miller. {prose('note')}"
    assert [review.text for review in new.entry("left/included.shtml").findall("review")] == [
        'include file="note.inc"',
        'include virtual="../../secret.txt"',
        'exec cmd="date"',
    ]


def test_a_page_of_no_group_is_migrated_by_the_content_step(new):
    assert new.text("odd.html") == f"Odd {prose('odd')} {prose('odder')}"
    assert (new.page("odd.html").css("table"), len(new.page("odd.html").css("img"))) == ([], 1)
    assert new.reasons("odd.html") == ["no-group"]
    assert new.text("deep.html") == f"Deep {prose('deep')}"
    assert new.page("frames.html").css("main a::attr(href)").getall() == ["left/0.html"]
    assert "odd.html" in new.page("_migration/index.html").css("tr.review a[target=new]::text").getall()


@pytest.mark.parametrize("content", ["//blink", "//td/p[1]"])
def test_a_page_that_the_rules_would_lose_text_of_is_rescued(out, tmp_path, content):
    write(tmp_path, {"rules.toml": f'version = 1\n[[group]]\nmatch = "td h1"\ncontent = "{content}"'})
    new = migrate(out, tmp_path / "new", "--rules", tmp_path / "rules.toml")
    assert prose("left 1 again") in new.text("left/1.html")
    assert new.reasons("left/1.html") == ["lost-text"]


def test_several_fragments_arrive_in_order_and_the_share_says_what_is_lost(out, tmp_path):
    rules = 'version = 1\nrescue_below = 0\n[[group]]\nmatch = "#yields"\ncontent = ["#yields tr", "//td/p[1]"]'
    new = migrate(out, tmp_path / "new", "--rules", write(tmp_path, {"rules.toml": rules}) / "rules.toml")
    assert new.text("left/rich.html") == f"Story rich {prose('rich')} Year Sacks 1901 12 | 14"
    assert 0.4 < float(new.entry("left/rich.html").get("share")) < 0.7
    assert new.reasons("left/rich.html") == ["lost-text"]


def test_xhtml_is_well_formed(out, tmp_path):
    new = migrate(out, tmp_path / "new", "--xhtml")
    for file in new.folder.glob("[!_]*/*html"):
        assert ElementTree.parse(file).getroot().tag == "{http://www.w3.org/1999/xhtml}html"
    assert ElementTree.parse(new.folder / "left/syntax.html").find(".//{*}pre").text == f"\n{SYNTAX}"


def test_a_folders_archive_extracted_again_with_nothing_removed_is_migrated_alike(extracted, new, scrapy, tmp_path):
    scrapy.crawl("warc", path=extracted / "out", profile="verbatim")
    again = migrate(tmp_path / "out", tmp_path / "new")
    assert [again.text(path) for path in ("left/1.html", "right/1.html")] == [
        new.text(path) for path in ("left/1.html", "right/1.html")
    ]


def test_a_page_named_xhtml_stays_xhtml(new):
    assert ElementTree.parse(new.folder / "strict.xhtml").find(".//{*}br").tail == "Fin"
