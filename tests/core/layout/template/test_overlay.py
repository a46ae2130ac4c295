import pickle

import pytest

from crawler.core.dom.document import Document
from crawler.core.layout.template.fingerprint import MAX_BLOCKS, fingerprint
from crawler.core.layout.template.overlay import overlay

SECTIONS = [f"Section {name} of the site" for name in "ABCDEFGHIJKL"]
LEGAL = "Everything on this site belongs to the Millers' Guild, and may be copied only with its written consent. " * 3


def menu(current=None):
    items = (f"<li><b>» {name}</b>" if name == current else f"<li><a href=/x>{name}</a>" for name in SECTIONS)
    return f"<ul>{''.join(items)}</ul>"


def footer(date):
    return f"<div><p>{LEGAL}<p>Updated {date}</div>"


def unmarked(html, *siblings, **options):
    document = Document(html)
    result = overlay(document, None, [fingerprint(Document(sibling)) for sibling in siblings], **options)
    return [block.text for block, marks in zip(document.blocks, result.marked, strict=True) if not marks]


def test_a_highlighted_item_and_a_changed_date_do_not_hide_the_template():
    page = f"{menu(SECTIONS[0])}<div><h1>Rye</h1><p>Rye is dark.</div>{footer('1 May')}"
    sibling = f"{menu()}<div><h1>Oats</h1><p>Oats are pale.</div>{footer('9 June')}"
    assert unmarked(page, sibling) == ["Rye", "Rye is dark."]
    assert unmarked(page, sibling, threshold=1) == [f"» {SECTIONS[0]}", "Rye", "Rye is dark.", "Updated 1 May"]


def test_a_subtree_that_matches_by_less_than_the_threshold_keeps_what_differs():
    page = "<h1>Rye</h1><p>Rye is dark and sour.<div><p>Yield<p>Four tons</div>"
    sibling = "<h1>Oats</h1><p>Oats are pale and sweet.<div><p>Yield<p>Six tons</div>"
    assert unmarked(page, sibling) == ["Rye", "Rye is dark and sour.", "Four tons"]


def test_a_subtree_that_only_moved_still_matches():
    page = f"{menu()}<h1>Rye</h1><p>Rye is dark.</p>{footer('1 May')}"
    sibling = f"<section>{footer('1 May')}</section><h1>Oats</h1><p>Oats are pale.</p><aside>{menu()}</aside>"
    assert unmarked(page, sibling) == ["Rye", "Rye is dark."]


@pytest.mark.parametrize("titles", [("Rye", "Oats"), ("Mill", "Mill")])
def test_the_subtree_with_the_pages_own_text_is_never_marked_however_small(titles):
    frame = "<title>{}</title><div>" + menu() * 5 + "<div><h2>{}</h2><p>{}</div>" + footer("1 May") + "</div>"
    assert unmarked(frame.format(titles[0], "Rye", "Dark."), frame.format(titles[1], "Oats", "Pale.")) == [
        "Rye",
        "Dark.",
    ]


def test_siblings_are_counted():
    document = Document("<p>All<p>Some<h1>Rye</h1>")
    siblings = [fingerprint(Document(html)) for html in ("<p>All<p>Some<h1>Oats</h1>", "<p>All<h1>Corn</h1>")]
    result = overlay(document, None, siblings)
    assert (result.shared, result.marked) == ([2, 1, 0], [2, 1, 0])


def test_an_empty_sibling_and_one_with_the_pages_url_are_not_used():
    siblings = [fingerprint(Document("")), fingerprint(Document("<h1>Oats</h1>"), "http://mill.test/")]
    assert overlay(Document("<h1>Rye</h1>"), "http://mill.test/", siblings).siblings == ()


def test_a_fingerprint_is_small_and_pickles():
    original = fingerprint(Document("<title>Long</title>" + "<p>text" * 3 * MAX_BLOCKS), "http://mill.test/")
    data = pickle.dumps(original)
    assert pickle.loads(data) == original
    assert len(data) < 100_000
