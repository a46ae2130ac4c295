"""A reader searches and filters the report, in a wide window and in a narrow one."""

import shutil

import pytest

from crawler.core.text.folding import fold
from crawler.store.records.reader import records
from crawler.tools.analysis.health import cells, health_of
from crawler.tools.report.writing import write_report
from tests.tools.report.browsing import found, listed, marked, marks_in_view
from tests.tools.report.town import CLUB, ITEMS, LONG_TITLE, ODD, SHOP, inspector_of
from tests.web import WORDS, prose

pytestmark = pytest.mark.xdist_group("browser")

MINUTES, THREAD = f"{CLUB}/{'minutes' * 20}", f"{CLUB}/viewtopic.php?t=1"
# Gives what is wider than the window or its own box, unless the reader can scroll to the rest.
CUT_OFF = """() => [...document.querySelectorAll("html, body *")].filter((element) => {
    const [box, style] = [element.getBoundingClientRect(), getComputedStyle(element)];
    if (!element.checkVisibility() || element.closest("#groups, .skip, #stage")) return false;
    const overflows = element.scrollWidth > element.clientWidth + 1 && element.clientWidth;
    return box.left < 0 || box.right > innerWidth + 1 || (overflows && style.overflowX !== "visible");
}).map((element) => element.outerHTML.slice(0, 200))"""
FOCUS_IS_SEEN = """() => {
    const boxes = [...document.activeElement.getClientRects()];
    return boxes.some((box) => box.bottom > 0 && box.top < innerHeight && box.left >= 0 && box.right <= innerWidth);
}"""


def test_the_text_is_searched_whatever_its_quotes_accents_and_case(town, show):
    tab, asked = show(town / "report/index.html"), []
    tab.on("request", lambda request: asked.append(request.url))
    assert found(tab, "zoe") == [f"{CLUB}/odd"]
    # One file of each batch.
    assert len(asked) == 3 < len(list(town.glob("report/list/words-*")))
    searches = ["zoe's", "ZOË’S", '"creme brulee"', "«Crème» brû", "strasse", "oeuvre", "lodz", "οδος", "wide"]
    for search in *searches, "東京", "天気は晴れ", "晴", "किताब", "𠮷田":
        assert found(tab, search) == [f"{CLUB}/odd"], search
    for search in "京東", "rulee", "creme adjourned", "zzz", "'''!?":
        assert found(tab, search) == [], search

    assert found(tab, "adjourned") == [MINUTES]
    assert tab.locator("#rows a").inner_text() == LONG_TITLE
    assert found(tab, "odd & brulee ,") == [f"{CLUB}/odd"]
    tab.locator("#rows a").click()
    tab.locator("#source mark").first.wait_for()
    assert marked(tab)[0].endswith(ODD)
    tab.get_by_role("link", name="Report").click()
    assert listed(tab) == [f"{CLUB}/odd"] and tab.get_by_role("searchbox").input_value() == "odd & brulee ,"


def test_the_sites_and_the_first_pages_are_in_sight_on_a_small_laptop(town, show):
    (tab := show(town / "report/index.html")).set_viewport_size({"width": 1280, "height": 800})
    listed(tab)
    assert tab.locator("#rows tr").nth(1).bounding_box()["y"] < 750
    shown = [row.get_by_role("cell").all_inner_texts() for row in tab.locator("#sites tbody tr:not(.reason)").all()]
    assert shown == [list(cells(row).values()) for row in health_of(town)] and len(shown) > 1


def test_a_low_score_of_a_kept_block_is_explained(town, show):
    tab = show(inspector_of(town, THREAD))
    ask = """(scores) => {
        data.blocks = scores.map((score) => ({ reason: "content", score }));
        return reasonFor(data.blocks[0]);
    }"""
    assert "the page's own content" in tab.evaluate(ask, [0.8, 0.9])
    assert "the text that it belongs to" in tab.evaluate(ask, [0.05, 0.9])
    assert "no block of this page scores much higher" in tab.evaluate(ask, [0.05, 0.06])


def test_a_word_is_found_on_just_the_pages_that_have_it(town, show):
    tab = show(town / "report/index.html")
    texts = {record["url"]: f"{record['title']} {record['text']}".lower().split() for record in records(town)}
    for word in WORDS[::6]:
        having = [url for url, words in texts.items() if word in url or any(one.startswith(word) for one in words)]
        assert found(tab, word) == sorted(having), word


def test_the_browser_folds_every_letter_as_the_index_did(town, show):
    letters = [char for char in map(chr, range(0x1F000)) if char.isprintable() and not char.isspace()]
    folded = show(town / "report/index.html").evaluate("(text) => Array.from(text, fold)", "".join(letters))
    assert [char for char, there in zip(letters, folded, strict=True) if there != fold(char)] == []


def test_a_search_says_so_if_the_index_is_not_all_there(town, show, tmp_path):
    shutil.copytree(town / "report", tmp_path / "report", ignore=shutil.ignore_patterns("pages", "words-1-*"))
    found(tab := show(tmp_path / "report/index.html"), WORDS[0])
    assert "is missing from the report's folder" in tab.get_by_role("status").inner_text()
    tab.faults.clear()


@pytest.mark.parametrize(
    ("chart", "bar", "urls", "note"),
    [
        ("Pages by layout", f"{SHOP}/item/0", [f"{SHOP}/item/{n}" for n in range(ITEMS)], f"{SHOP}/item/0"),
        ("Pages by type", "forum", [THREAD], "forum"),
        ("Posts on a page", "2 – 9", [THREAD], "4 posts"),
        ("Rights", "ai-train refused", [f"{CLUB}/odd"], "ai-train refused"),
        ("Rendered pages and documents", "rendered", [f"{CLUB}/app"], "rendered"),
        ("Rendered pages and documents", "document", [f"{CLUB}/report.pdf"], "document"),
    ],
)
def test_each_kind_of_page_is_shown_and_can_be_filtered_by(town, show, chart, bar, urls, note):
    tab = show(town / "report/index.html")
    tab.get_by_role("region", name=chart).get_by_role("button", name=bar, exact=True).click()
    assert listed(tab) == urls
    assert note in tab.locator("#rows .notes").first.inner_text()
    tab.locator("#rows a").first.click()
    assert note in tab.locator("#traits").inner_text()


def test_a_layout_has_an_example_and_a_thread_its_posts(town, show):
    tab = show(town / "report/index.html")
    tab.get_by_role("button", name=f"{SHOP}/shelf/0").press("ArrowDown")
    tab.keyboard.press("Enter")
    tab.get_by_role("heading", name="Shelf").wait_for()
    show(inspector_of(town, THREAD)).get_by_role("tab", name="Posts 4").click()
    tab.get_by_role("row", name="bob 2024-05-02").get_by_role("button").click()
    assert prose("bob") in marked(tab)[0] and prose("ann") not in marked(tab)[0]


@pytest.mark.parametrize(
    ("url", "value", "origin", "around"),
    [
        (f"{SHOP}/item/0", "3.50", "JSON-LD", '"price": "3.50"'),
        (f"{CLUB}/odd", "Ada Quill", "JSON-LD", '"name": "Ada Quill"'),
        (f"{CLUB}/odd", "2024-03-09", '<meta name="date">', 'content="2024-03-09"'),
    ],
)
def test_a_declared_value_shows_its_origin(town, show, url, value, origin, around):
    tab = show(inspector_of(town, url))
    tab.get_by_role("tab", name="Metadata").click()
    tab.get_by_role("button", name=value, exact=True).click()
    why = tab.locator("#why").inner_text()
    assert why.startswith(f"From {origin}.") and around in why
    assert marked(tab) == ("", value)


def tab_through(tab):
    """Press Tab until the focus has gone round. Give the ids of where it was, each time in view."""
    stops = []
    for _ in range(200):
        tab.keyboard.press("Tab")
        if tab.evaluate("document.activeElement === document.body"):
            return stops
        assert tab.evaluate(FOCUS_IS_SEEN), tab.evaluate("document.activeElement.outerHTML")
        stops.append(tab.evaluate("document.activeElement.id || document.activeElement.textContent"))
    raise AssertionError("the focus is trapped")


def test_at_400_pixels_nothing_is_cut_off_or_out_of_reach(town, show, tmp_path):
    shutil.copytree(town, copy := tmp_path / ("a-long-name-" * 6))
    (tab := show(town / "report/index.html")).set_viewport_size({"width": 400, "height": 700})
    assert tab.evaluate(CUT_OFF) == []
    assert {"open-marks", "search", "order", LONG_TITLE} <= set(tab_through(tab))

    for url in MINUTES, THREAD, f"{SHOP}/item/0":
        show(inspector_of(town, url))
        for name in tab.get_by_role("tab").all():
            name.click()
            assert tab.evaluate(CUT_OFF) == [], name.inner_text()
    tab.get_by_role("tab", name="Text").click()
    tab.locator("#text [data-source]").last.click()
    verdict = tab.locator("#why .verdict").bounding_box()
    assert verdict["y"] > 0 and verdict["y"] + verdict["height"] < 700
    tab.frames[1].get_by_text("£3.50").click()
    assert marks_in_view(tab)
    tab.get_by_text("Take this rule").first.click()
    tab.get_by_role("button", name="Wrong: drop it").click()
    assert tab.evaluate(CUT_OFF) == []
    tab.get_by_role("link", name="Report").focus()
    assert {"open-marks", "stage", "text-tab", "Right", "Copy", "source"} <= set(tab_through(tab))
    tab.get_by_role("button", name="Marked pages: 1").click()
    assert tab.evaluate(CUT_OFF) == []
    assert {"save-marks", "Forget", "Copy"} <= set(tab_through(tab))

    write_report(copy, 0, against=town)
    for name in "changes.html", "index.html":
        assert show(copy / "report" / name).evaluate(CUT_OFF) == []
    tab.get_by_role("link", name="Shelf").click()
    tab.get_by_text("1 page", exact=True).wait_for()
    tab.get_by_text("Inspect", exact=True).click()
    assert tab.evaluate(CUT_OFF) == []
