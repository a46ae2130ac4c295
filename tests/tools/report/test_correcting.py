"""A reader corrects a crawl by doing just what the report says, in a browser and at the terminal."""

import json
import re
import shlex
import shutil
from collections import Counter
from pathlib import Path

import pytest

from crawler.store.records.reader import records
from crawler.tools.report.comparison import compare, source_folder
from crawler.tools.report.writing import add_pages, write_report
from tests import warcs
from tests.shop import PROMISE, shop
from tests.tools.report.town import CLUB, ITEMS, SHOP, inspector_of
from tests.web import page, prose

pytestmark = pytest.mark.xdist_group("browser")


@pytest.fixture
def run(scrapy, town):
    """Run the command that the report shows. Give its messages, and the folder that it reported on."""

    def command(line):
        done = scrapy(*shlex.split(line)[1:])
        assert done.returncode == 0, done.stderr
        return done.stderr, Path(done.stdout.splitlines()[-1]).parents[1]

    yield command
    for path in town.parent.glob(f"{town.name}-*"):
        shutil.rmtree(path) if path.is_dir() else path.unlink()


def save_examples(tab, folder):
    """Save the marks from the open dialog as a browser does, which never overwrites a file."""
    with tab.expect_download() as saving:
        tab.get_by_role("button", name="Save examples").click()
    if not (path := folder / saving.value.suggested_filename).exists():
        saving.value.save_as(path)
    return path


def texts(out):
    return {record["url"]: record["text"] for record in records(out)}


def test_an_offer_shows_its_effect_and_the_changes_then_bear_it_out(town, show, run):
    tab = show(inspector_of(town, f"{SHOP}/item/1"))
    tab.frames[1].get_by_text(prose(1, 1)).click()
    withheld = tab.locator(".offer.withheld")
    assert "No rule is offered to drop div.description" in withheld.inner_text()
    assert "more than half of their text" in withheld.inner_text() and not withheld.locator("pre").count()

    tab.frames[1].get_by_text("£4.50").click()
    offer = tab.locator(".offer").first
    assert offer.locator("h3").inner_text() == f"A rule to drop p.price in the layout {SHOP}/item/0"
    share = ITEMS / sum(record["word_count"] for record in records(town) if SHOP in record["url"])
    assert f"It removes 8 words ({share:.1%} of all) on 8 of the site's 12 pages." in offer.inner_text()
    assert offer.locator("li").first.inner_text().split() == ["£3.50", f"{SHOP}/item/0", "·", "1", "word"]
    tab.context.grant_permissions(["clipboard-read", "clipboard-write"])
    offer.get_by_text("Take this rule").press("Enter")
    for key in "Tab", "Enter":
        tab.keyboard.press(key)
    tab.get_by_role("button", name="Copied").wait_for()
    profile, commands = tab.evaluate("navigator.clipboard.readText()"), offer.locator("pre").last.inner_text()
    assert profile.startswith('extends = "full"\n')
    assert f"{town}-offers.toml" in offer.inner_text()
    Path(f"{town}-offers.toml").write_text(profile, "utf-8")
    said, mended = run(commands)
    assert source_folder(mended) == town
    assert "pages: 8 changed, 0 new, 0 gone, 9 the same. Words: 0 gained, 8 lost." in said
    assert all("entities" in record for record in records(mended))

    tab = show(mended / "report/index.html")
    tab.get_by_role("link", name="See what changed").click()
    assert tab.locator("article del").all_inner_texts() == [f"£{number + 3}.50" for number in range(ITEMS)]
    tab.get_by_role("link", name="Sack number 2").click()
    tab.frame_locator("#page").get_by_text("£5.50").click()
    assert "Not in the text" in tab.locator("#why").inner_text()


def test_marks_on_several_pages_are_saved_and_taught(town, show, run, tmp_path):
    before = texts(town)
    tab = show(inspector_of(town, f"{SHOP}/item/1"))
    tab.frames[1].get_by_text(PROMISE).click()
    tab.get_by_role("button", name="Wrong: all 2 in div.extra").click()
    tab.frames[1].get_by_text("£4.50").click()
    tab.keyboard.press("w")
    tab.reload()
    assert tab.frames[1].locator("[data-marked=wrong]").all_inner_texts() == ["£4.50", PROMISE, "Ask us anything."]
    for url, text in (f"{SHOP}/about", prose("About us", 1)), (f"{CLUB}/odd", prose("odd", 1)):
        show(inspector_of(town, url)).frames[1].get_by_text(text).click()
        tab.get_by_role("button", name="Right", exact=True).click()
        assert tab.get_by_role("button", pressed=True).inner_text() == "Right"

    show(town / "report/index.html").get_by_role("button", name="Marked pages: 3").press("Enter")
    assert "3 blocks wrong" in tab.get_by_role("dialog").inner_text()
    tab.get_by_role("button", name=f"Forget the marks of {CLUB}/odd").click()
    path = save_examples(tab, tmp_path)
    examples = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
    assert [example["url"] for example in examples] == [f"{SHOP}/item/1", f"{SHOP}/about"]
    assert examples[1]["text"] == before[f"{SHOP}/about"]

    after = texts(run(tab.locator("#teach pre").inner_text())[1])
    for number in range(ITEMS):
        url = f"{SHOP}/item/{number}"
        assert "£" in before[url] and "£" not in after[url] and prose(number) in after[url]
        assert (PROMISE in after[url]) != (PROMISE in before.pop(url))
    assert before.items() < after.items()


def test_one_correction_follows_another_from_the_old_report_and_from_the_new(scrapy, serve, show, run, tmp_path):
    """The shop is crawled live, and each of its products shows its price twice."""
    twice = r'\g<0><p class="basket">\1</p>'
    pages = {path: re.sub(r'<p class="price">(.*?)</p>', twice, html) for path, html in shop(ITEMS).items()}
    site = serve(pages)
    (tmp_path / "all.toml").write_text('extends = "text"\n[content]\nengine = "verbatim"')
    out = scrapy.crawl("site", seeds=site.url, profile="all.toml").out
    write_report(out, 99)
    before, item = texts(out), f"{site.url.rstrip('/')}/item/"

    def corrected(folder, text):
        """Mark the last block with a text. Give the new folder, the lines that each page lost, and the messages."""
        tab = show(inspector_of(folder, f"{item}1"))
        tab.frames[1].get_by_text(text, exact=True).last.click()
        tab.keyboard.press("w")
        tab.get_by_role("button", name="Marked pages: 1").click()
        save_examples(tab, tmp_path)
        said, new = run(tab.locator("#teach pre").inner_text())
        lines = {url: Counter(before[url].split("\n\n")) for url in before}
        for url, now in texts(new).items():
            lines[url].subtract(now.split("\n\n"))
        return new, {url: dict(+lost | -lost) for url, lost in lines.items() if any(lost.values())}, said

    def each_item(*lines):
        return {f"{item}{n}": dict.fromkeys([f"£{n + 3}.50", *lines], 1) for n in range(ITEMS)}

    first, lost, said = corrected(out, "£4.50")
    assert lost == each_item() and "0 gained, 8 lost" in said
    assert 'drop = [\n    "p.basket",\n]' in Path(f"{first}.toml").read_text()
    second, lost, said = corrected(out, "Ask us anything.")
    assert lost == each_item("Ask us anything.") and "0 gained, 32 lost" in said
    third, lost, said = corrected(second, "Related")
    assert lost == each_item("Ask us anything.", "Related") and f"Against {second}, pages: 8 changed" in said
    assert "0 gained, 8 lost" in said
    assert [path.name for path in (first, second, third)] == ["out-mended", "out-mended-2", "out-mended-3"]


def test_marks_do_not_outlive_the_page_that_they_were_made_on(town, show):
    tab = show(path := inspector_of(town, f"{SHOP}/about"))
    tab.frames[1].get_by_text(prose("About us", 1)).click()
    tab.get_by_role("button", name="Wrong: drop it").click()
    tab.get_by_role("button", name="Marked pages: 1").click()
    assert "1 block wrong" in tab.get_by_role("dialog").inner_text()
    show(path.read_text("utf-8").replace('"digest":"', '"digest":"other'))
    assert "its marks are gone" in tab.locator(".notice:visible").all_inner_texts()[-1]
    assert tab.get_by_role("button", name="Marked pages: 0").is_visible()


def test_a_document_and_a_page_by_itself_get_no_untried_rule(town, show, scrapy):
    alone = scrapy("distill", "-", "--as", "report", input=page("a")).stdout
    for shown, said in (inspector_of(town, f"{CLUB}/report.pdf"), "for web pages"), (alone, "crawl the site"):
        (tab := show(shown)).locator("#text [data-source]").first.click()
        assert said in tab.locator("#why").inner_text() and not tab.locator("#why :is(pre, button)").count()


def test_changes_come_largest_first_and_losses_are_called_out(town, show, scrapy, tmp_path):
    pages = {f"{SHOP}/item/1": "<p>Sold out.", f"{SHOP}/new": "<p>Just in."}
    warcs.write(tmp_path / "a.warc", [warcs.response(url, html) for url, html in pages.items()])
    out = scrapy.crawl("warc", path="a.warc", profile="verbatim").out
    comparison, old = compare(out, town), {r["url"]: r["word_count"] for r in records(town)}
    assert dict(comparison.pages) == {"changed": 1, "gutted": 1, "new": 1, "gone": len(old) - 1}
    assert (comparison.gained, comparison.lost) == (4, sum(old.values()))
    assert "more than half of their words: 1." in write_report(out, 0, against=town).notices[1]
    tab = show(out / "report/changes.html")
    urls = tab.locator("article > .soft").all_inner_texts()
    assert (urls[0], urls[-1]) == (max(old, key=old.get), f"{SHOP}/new")
    assert "More than half is lost" in tab.locator("article", has_text="Sold out.").inner_text()
    assert "no longer has: template, metadata" in tab.locator(".notice").last.inner_text()

    assert compare(out, out).pages == {"same": 2}
    assert write_report(out, 0).notices == [] and not (out / "report/changes.html").exists()
    done = scrapy("report", "out", "--against", "nowhere")
    assert done.returncode and "nowhere is not an output folder" in done.stderr


def test_a_source_folder_that_cannot_be_compared_does_not_stop_the_report(town, scrapy, tmp_path):
    shutil.copytree(town, old := tmp_path / "old", ignore=shutil.ignore_patterns("report", "pages-*"))
    warcs.write(old / "more.warc", [warcs.response(f"{SHOP}/about")])
    (notice,) = write_report(scrapy.crawl("warc", path=old / "more.warc", profile="verbatim").out, 0).notices
    assert notice.startswith(f"The report does not show what changed since {old}: cannot read")


def test_of_a_larger_site_a_sample_is_tried_and_called_one(town, show, scrapy, tmp_path, monkeypatch):
    shutil.copytree(town, out := tmp_path / "out")
    monkeypatch.setattr("crawler.tools.report.offers._LEAST_TRIED", 0)
    tab = show(add_pages(out, [f"{SHOP}/item/1"], tried=5)[0])
    tab.frames[1].get_by_text("£4.50").click()
    assert "of a sample of 5 of the site's 12 pages" in tab.locator(".effect").first.inner_text()
    assert scrapy(*shlex.split(tab.locator("#why > .snippet pre").inner_text())[1:]).returncode == 0
    tab.reload()
    tab.frame_locator("#page").get_by_text("£4.50").click()
    assert "on 8 of the site's 12 pages" in tab.locator(".effect").first.inner_text()
