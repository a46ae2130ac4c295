"""The inspector, as a reader uses it in a browser."""

import pytest

import crawler
from crawler.tools.report.inspector import inspect
from demo.site import build
from tests.tools.report.browsing import marked, marks_in_view
from tests.web import prose

pytestmark = pytest.mark.xdist_group("browser")

DEMO = build()
STORY = "/journal/dressing-a-millstone"


def demo(path, profile="full"):
    siblings = [html for other, html in DEMO.items() if other != path]
    return inspect(crawler.distill(DEMO[path], f"https://mill.example{path}", siblings, profile))


def verbatim(html):
    return inspect(crawler.distill(html, profile="verbatim"))


def test_each_kind_of_block_has_a_colour_and_a_mark_of_its_own(show):
    page = show(demo(STORY)).frames[1]
    looks = {}
    for text in "It weighs about", "Members get four", "2 comments", "My grandfather":
        looks[text] = page.get_by_text(text).evaluate(
            "e => [e.dataset.kind, getComputedStyle(e).backgroundColor, getComputedStyle(e, '::before').content]"
        )
    kinds, colours, marks = zip(*looks.values(), strict=True)
    assert kinds == ("content", "template", "boilerplate", "comment")
    assert len(set(colours)) == len(set(marks)) == 4


def test_a_sentence_an_entity_and_a_record_are_found_in_the_page_and_the_source(show):
    tab = show(demo(STORY))
    tab.get_by_role("button", name="After some 100").click()
    assert marked(tab) == (
        "After some 100 tonnes the edges are dull, and the flour comes out warm & grey .",
        "After\nsome 100 tonnes the edges are dull, and the flour comes out <em>warm &amp; grey</em>.",
    )
    tab.get_by_role("tab", name="Entities").click()
    tab.get_by_role("button", name="0113 496 0123").click()
    assert marked(tab) == ("0113 496 0123", "0113 496 0123")
    assert marks_in_view(tab)

    tab = show(demo("/mills"))
    tab.get_by_role("tab", name="Groups").click()
    table = tab.locator("#groups table").first
    assert table.get_by_role("row").nth(2).get_by_role("cell").all_inner_texts()[:3] == ["Heron Mill", "Ilkley", "1812"]
    table.get_by_role("button", name="Record 2").click()
    assert marked(tab)[0] == "Heron Mill Ilkley 1812 Overshot Yes"
    assert "Heron Mill<td>Ilkley<td>1812<td>Overshot<td>Yes" in marked(tab)[1]
    table.get_by_role("button", name="Ilkley").click()
    assert marked(tab) == ("Ilkley", "Ilkley")


def test_a_block_of_the_page_or_the_source_says_why(show):
    tab = show(demo(STORY))
    tab.frames[1].get_by_text("Members get four").click()
    why = tab.locator("#why-pane").inner_text()
    assert "Not in the text" in why and "template in 2 of 2 siblings" in why
    tab.locator("#source").get_by_text("Take those down").click()
    assert "Kept" in tab.locator("#why").inner_text()
    assert tab.locator("#text [aria-current]").inner_text() == "Take those down with the mill bill."


def test_offsets_hold_after_astral_characters_references_and_crlf(show):
    html = "<title>😀😀</title>\r\n<p>😀 One&nbsp;is \r\n here. Two 😀&#x1F600;&amp;\r\n   <b>th</b>ree. Four.</p>"
    tab = show(verbatim(html))
    assert tab.locator("#source").text_content() == html
    tab.get_by_role("button", name="Two").click()
    assert marked(tab) == ("Two 😀😀& th ree.", "Two 😀&#x1F600;&amp;\r\n   <b>th</b>ree.")
    tab.get_by_role("button", name="Four").click()
    assert marked(tab) == ("Four.", "Four.")


@pytest.mark.parametrize(
    "aside", ["<span role=tooltip hidden>{}</span>", "<sup>1</sup><small class=sidenote>{}</small>"]
)
def test_a_note_amid_a_sentence_is_not_highlighted_with_it(show, aside):
    note = "A gate that lets the water into the race."
    sentence = f"The sluice{aside.format(note)} is shut at night."
    tab = show(verbatim(f"<p>It is late. {sentence} All is still."))
    tab.get_by_role("button", name="The sluice").click()
    assert marked(tab) == ("The sluice is shut at night.", sentence)
    tab.get_by_role("tab", name="Blocks").click()
    tab.get_by_role("button", name="A gate").click()
    assert marked(tab) == (note, note)


def test_a_quotation_has_one_pair_of_marks(show):
    quotation = show(verbatim("<p>He said <q>sweet</q>.")).frames[1].locator("q")
    assert quotation.inner_text() == "“sweet”"
    assert quotation.evaluate("e => getComputedStyle(e).quotes") == "none"


def test_the_copy_reads_as_the_page_does(show):
    html = "<p>a<b>b</b> <i>c</i><br>d<pre>  x<br><span>y</span>  z\n<div>w</div></pre><video>no</video><o:p>e</o:p>"
    assert show(verbatim(html)).frames[1].locator("body").inner_text() == "ab c\nd\n\n  x\ny  z\nw\ne"


def test_a_highlight_far_down_a_long_source_comes_into_view(show):
    html = "".join(f"{'<!-- x -->' * 300 * (n % 2)}{chr(10) * 200 * (n % 3)}<p>{prose(n, 1)}" for n in range(60))
    tab = show(verbatim(html))
    assert tab.locator("#source").text_content() == html
    for number in 50, 7, 31:
        tab.locator("#text [data-source]").nth(number).click()
        assert marked(tab)[1] == prose(number, 1)
        assert marks_in_view(tab)


@pytest.mark.parametrize("style", ["body{display:none}", "p{opacity:0}", "p{position:absolute;left:-9000px}"])
def test_styles_that_hide_the_content_are_turned_off(show, style):
    tab = show(verbatim(f"<style>{style}</style><p>{prose(1)}"))
    assert not tab.get_by_label("Its own styles").is_checked()
    assert tab.frames[1].locator("sitemill-text").is_visible()


def test_hidden_text_is_shown_once_it_is_chosen(show):
    tab = show(verbatim(f"<style>p{{font-size:31px}}</style><p>{prose(1)}<div hidden>A secret door</div>"))
    assert tab.frames[1].locator("p").evaluate("e => getComputedStyle(e).fontSize") == "31px"
    assert not tab.frames[1].get_by_text("A secret door").is_visible()
    tab.get_by_role("tab", name="Blocks").click()
    tab.get_by_role("button", name="A secret door").click()
    assert tab.frames[1].get_by_text("A secret door").is_visible()
    assert "hidden attribute" in tab.locator("#why").inner_text()


def test_it_works_by_keyboard_alone(show):
    tab = show(demo(STORY))

    def press(*keys):
        for key in keys:
            tab.keyboard.press(key)

    press("Tab", "Tab", "Tab", "ArrowDown", "ArrowDown")
    assert marked(tab)[0] == "The Millrace Society"
    press("Tab", "Tab", "End", "ArrowUp", "ArrowUp")
    assert marked(tab)[0].startswith("You can tell a dresser")
    press("Shift+Tab", "ArrowRight", "ArrowRight", "Tab", "Home", "Enter")
    assert marked(tab)[0] == tab.locator("#entities :focus").inner_text()


def test_without_sentences_the_blocks_are_what_is_chosen(show):
    tab = show(demo(STORY, "text"))
    tab.get_by_role("button", name="A pair of stones").click()
    assert marked(tab)[0].endswith("backs of the hands.")
    assert "no entities step" in tab.locator("#entities").text_content()
