import pickle
from dataclasses import replace

import pytest

from crawler.core.content.subtraction import subtract
from crawler.core.dom.document import Document
from crawler.core.layout.template.fingerprint import MAX_BLOCKS, fingerprint
from crawler.core.layout.template.template import template_for

SECTIONS = [f"Section {name} of the site" for name in "ABCDEFGHIJKL"]
LEGAL = "Everything on this site belongs to the Millers' Guild, and may be copied only with its written consent. " * 3


def menu(current=None):
    items = (f"<li><b>» {name}</b>" if name == current else f"<li><a href=/x>{name}</a>" for name in SECTIONS)
    return f"<ul>{''.join(items)}</ul>"


def footer(date):
    return f"<div><p>{LEGAL}<p>Updated {date}</div>"


def template_of(html, *siblings, **options):
    return template_for(fingerprint(Document(html)), [fingerprint(Document(one)) for one in siblings], **options)


def unmarked(html, *siblings, **options):
    document = Document(html)
    reasons = subtract(document, template_of(html, *siblings, **options), "balanced").reasons
    return [block.text for block, reason in zip(document.blocks, reasons, strict=True) if reason == "content"]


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
    page = "<p>All<p>Some<h1>Rye</h1>"
    template = template_of(page, "<p>All<p>Some<h1>Oats</h1>", "<p>All<h1>Corn</h1>")
    assert template.shared_in(Document(page)) == [2, 1, 0]


def test_an_empty_sibling_and_one_with_the_pages_url_are_not_used():
    siblings = [fingerprint(Document("")), fingerprint(Document("<h1>Oats</h1>"), "http://mill.test/")]
    assert template_for(fingerprint(Document("<h1>Rye</h1>"), "http://mill.test/"), siblings).siblings == ()


def test_a_bare_error_page_is_no_part_of_the_template():
    rye, oats = (f"<nav>{menu()}</nav><h1>{name}</h1>" for name in ("Rye", "Oats"))
    template = template_of(rye, oats, "<title>Error</title><h1>Bad gateway</h1>")
    assert [sibling.title for sibling in template.siblings] == [""]


def test_pages_with_the_same_siblings_have_one_template_even_in_another_process():
    rye, corn, *siblings = (
        fingerprint(Document(f"{menu()}<h1>{name}</h1>")) for name in ("Rye", "Corn", "Oats", "Rice")
    )
    assert template_for(rye, siblings) is template_for(corn, pickle.loads(pickle.dumps(siblings)))
    assert template_for(rye, siblings) is not template_for(rye, [siblings[0], replace(siblings[1], main_list=7)])


def test_a_fingerprint_is_small_and_pickles():
    original = fingerprint(Document("<title>Long</title>" + "<p>text" * 3 * MAX_BLOCKS), "http://mill.test/")
    data = pickle.dumps(original)
    assert pickle.loads(data) == original
    assert len(data) < 110_000
