import numpy as np
import pytest

import crawler
from crawler.core.content.selection import Verdict
from crawler.core.content.types.model import TYPES, vote
from crawler.core.content.types.shaping import settle
from crawler.core.dom.document import Document
from tests.web import prose

PROSE = (
    "The mill ground its first flour in forty years on Saturday, while half of the village looked on from the bank. "
)
CARD = """<li class="product"><a href="/p/{0}"><img src="{0}.jpg"><h2>Rye flour, grade {0}</h2></a>
<b class="price">£{0}.50</b>"""
PAGES = {
    "article": ("/2024/05/the-mill-turns-again", "<p>By Ada Marsh, 14 May 2024</p>" + f"<p>{PROSE * 3}</p>" * 5),
    "documentation": (
        "/docs/api/grind",
        "<div class=toc><a href=#p>Parameters</a></div><p>Grinds the grain, and returns the flour.</p>"
        "<h2 id=p>Parameters</h2>"
        "<dl><dt>grain<dd>The input string.</dl><h2>Returns</h2><p>An object.<h2>Example</h2><pre>grind(rye)</pre>",
    ),
    "product": (
        "/products/rye-flour",
        '<div class="product"><p class="price">£6.50</p><p>SKU: RF-25</p><p>In stock</p><label>Quantity</label>'
        f"<button>Add to cart</button><h2>Description</h2><p>{PROSE}</p></div>",
    ),
    "collection": (
        "/collections/flour",
        f"<p>Sort by price</p><ul class=products>{''.join(map(CARD.format, range(9)))}</ul>",
    ),
}


@pytest.mark.parametrize("kind", PAGES)
def test_plain_pages_get_their_type(kind):
    path, body = PAGES[kind]
    html = f"<title>Rye | The Mill</title><nav><a href=/>Home</a> <a href=/about>About</a></nav><h1>Rye</h1>{body}"
    assert crawler.distill(html, f"https://example.org{path}", profile="text")["page_type"] == kind


def test_a_page_with_no_text_has_a_type_too():
    html = '<title>Belts - Millers forum</title><meta name="generator" content="Discourse 3">'
    assert crawler.distill(html, "https://forum.example.org/t/belts/12", profile="text")["page_type"] == "forum"


@pytest.mark.parametrize(("path", "kind"), [("/a", "article"), ("/docs/api/install", "documentation")])
def test_an_empty_page_goes_by_its_address_and_is_else_an_article(path, kind):
    html = "<div id=app></div><script src=app.js></script>"
    assert crawler.distill(html, f"https://example.org{path}", profile="text")["page_type"] == kind


def test_a_layouts_pages_settle_a_doubt_but_not_against_a_clear_case():
    article, manual = np.eye(len(TYPES))[:2]
    assert TYPES[vote(0.55 * article + 0.45 * manual, [manual] * 5).argmax()] == "documentation"
    assert TYPES[vote(article, [manual] * 5).argmax()] == "article"


@pytest.mark.parametrize(
    ("head", "byline", "has_layout", "kind"),
    [
        ("", "", True, "documentation"),
        ("", "", False, "article"),
        ("", "<p>3 May 2024", True, "article"),
        ("<meta property=article:published_time content=2024-05-03>", "", True, "article"),
    ],
)
def test_an_undated_page_of_a_layout_is_rather_a_manuals(head, byline, has_layout, kind):
    document = Document(f"{head}<h1>Belts</h1>{byline}<p>Tighten the belt until it no longer slips.")
    chances = np.array([0.5, 0.2, 0, 0, 0, 0.1, 0.1])
    verdict = Verdict.of(["content"] * len(document.blocks), 1)
    assert settle(document, chances, verdict, 0, [], lambda: None, has_layout=has_layout)[0] == kind


@pytest.mark.parametrize(
    ("rels", "byline", "kind"),
    [("up next", "", "documentation"), ("prev next", "", "article"), ("up next", "<p>3 May 2021</p>", "article")],
)
def test_an_undated_page_that_names_its_parent_and_a_neighbour_is_a_chapter(rels, byline, kind):
    links = "".join(f'<link rel="{rel}" href="{rel}.html">' for rel in rels.split())
    text = "".join(f"<p>{prose(number)}</p>" for number in range(6))
    html = f"<title>How we found the old mill</title>{links}<h1>How we found the old mill</h1>{byline}{text}"
    assert crawler.distill(html, profile="text")["page_type"] == kind
