import pytest

from crawler.core.content.title import find_title
from crawler.core.dom.document import Document


def title(html, *siblings):
    """Give the title, and the text of the block that shows it."""
    document = Document(html)
    found = find_title(document, siblings)
    return found.text, None if found.block is None else document.blocks[found.block].text


@pytest.mark.parametrize(
    "html",
    [
        "<h1>Rye is back</h1>",
        "<h2>Rye is back</h2><p>It sells.",
        "<title>Rye returns | Mill News</title><h1>Rye is back</h1>",
        "<title>Rye is back | Mill News</title><h1><a href=/>Mill News</a></h1><h2>Rye is back</h2>",
        "<title>Mill News: Rye is back</title><h1>Menu</h1><h1>Rye is back</h1>",
        "<title>Rye is back - Mill News</title><div class=big>Rye is back</div>",
        "<title>Mill News</title><h1 class=site-title>The Mill</h1><h1>Rye is back</h1>",
        "<title>Rye is back</title><nav><h2><a href=/rye>Rye is Back</a></h2></nav><h2>Rye is back</h2>",
        '<title>Mill</title><script type=application/ld+json>{"headline": "Rye is back"}</script><h3>Rye is back</h3>',
    ],
)
def test_the_headline_is_the_heading_that_the_page_declares(html):
    assert title(html) == ("Rye is back", "Rye is back")


@pytest.mark.parametrize(
    "heading",
    [
        "Rye is back<a href=#rye>¶</a>",
        "Rye is back <a href=#rye>#</a>",
        "<small>Grain</small> Rye is back",
        "Rye is<br>back",
    ],
)
def test_decoration_is_left_out(heading):
    assert title(f"<title>Rye is back</title><h1>{heading}</h1>")[0] == "Rye is back"


@pytest.mark.parametrize(
    ("head", "siblings", "wanted"),
    [
        ("<title>Rye is back | Mill News</title>", (), "Rye is back"),
        ("<title>Mill News - Rye</title>", ("Mill News - Oats",), "Rye"),
        ("<title>Mill News: Rye</title>", ("Mill News: Oats", "Mill News: Spelt"), "Rye"),
        ("<title>Rye - a history - Mill News</title>", ("Oats - Mill News", "Spelt - Mill News"), "Rye - a history"),
        ("<title>Rye - a history</title>", ("Oats", "Spelt"), "Rye - a history"),
        ("<title>Mill News | Rye</title><meta property=og:site_name content='Mill News'>", (), "Rye"),
        ("<title>Mill News</title>", ("Oats - Mill News", "Spelt - Mill News"), "Mill News"),
    ],
)
def test_the_site_name_is_taken_off(head, siblings, wanted):
    assert title(head, *siblings) == (wanted, None)


def test_siblings_reveal_a_site_name_in_a_heading():
    html = "<title>Mill News - Rye</title><h1>Mill News</h1><h2>Rye</h2>"
    assert title(html, "Mill News - Oats", "Mill News - Spelt") == ("Rye", "Rye")


def test_a_slogan_gives_way_to_the_title_for_sharing():
    html = "<meta property=og:title content='Stone-ground flour delivery'><h1>Bake happy.</h1>"
    assert title(html) == ("Stone-ground flour delivery", None)


def test_a_page_may_have_no_title():
    assert title("<p>Just text.") == (None, None)


def test_a_numbered_section_is_no_headline_though_each_has_an_h1():
    html = "<title>Belts and gears</title><div>Belts and gears</div><h1>1. Overview</h1><h1>2. Gears</h1>"
    assert title(html) == ("Belts and gears", "Belts and gears")


@pytest.mark.parametrize(
    "heading",
    [
        "<span class=kicker>After the drought</span> <span>Rye is back on the shelves</span>",
        "<time>1 May 2024</time> Rye is back on the shelves",
        "Rye is back on the shelves <span class=page__subtitle>Spelt follows</span>",
    ],
)
def test_what_the_markup_sets_beside_the_headline_is_no_part_of_it(heading):
    assert title(f"<h1>{heading}</h1>")[0] == "Rye is back on the shelves"


def test_the_name_of_a_manual_is_not_the_title_of_its_chapter():
    html = "<title>Belts - The Miller's Own Handbook</title><h1>The Miller's Own Handbook</h1><h2>Belts</h2>"
    assert title(html) == ("Belts", "Belts")


@pytest.mark.parametrize(
    ("head", "heading", "page_type", "wanted"),
    [
        ("<title>Flour delivery</title>", "Flour that gets you baking", "service", "Flour delivery"),
        ("<title>Flour delivery</title>", "Flour that gets you baking", "article", "Flour that gets you baking"),
        ("<title>Cheap flour delivery in town</title>", "Flour delivery", "service", "Flour delivery"),
        ("<meta property=og:title content='Buy the best flour online'>", "Grains", "collection", "Grains"),
    ],
)
def test_the_type_of_a_page_settles_between_its_heading_and_what_it_declares(head, heading, page_type, wanted):
    assert find_title(Document(f"{head}<h1>{heading}</h1>")).on(page_type).text == wanted
