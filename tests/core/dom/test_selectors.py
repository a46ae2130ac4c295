import pytest

from crawler.core.dom.document import Document
from crawler.core.dom.selectors import SelectorTree, to_xpath

PAGE = "<title>T</title>\r\n<table><tr><td class=a>one<td>two</table><p id=x>😀 <b>bold</b> tail<p>last<br/>line"


def matched(selector, html=PAGE):
    document = Document(html)
    return [(element.tag, document.text_of(element)) for element in SelectorTree(document).select(selector)]


@pytest.mark.parametrize(
    ("selector", "expected"),
    [
        ("td.a", [("td", "one")]),
        ("table > tr > td:last-child", [("td", "two")]),
        ("//table/tr/td[2]", [("td", "two")]),
        ("(//p)[2]", [("p", "last\nline")]),
        ("b, td.a", [("td", "one"), ("b", "bold")]),
        ("#x::text", [("p", "😀 bold tail")]),
        ("//td/@class", [("td", "one")]),
        ("//p[re:test(@id, '^x$')]/b", [("b", "bold")]),
        ("//td[has-class('a')]", [("td", "one")]),
        ("//td[not(@*)]", [("td", "two")]),
        ("tbody", []),
        ("string(//p)", []),
    ],
)
def test_a_selector_sees_the_tree_that_parsel_sees(selector, expected):
    assert matched(selector) == expected


def test_an_implied_body_is_found():
    assert matched("body", "<p>one") == [("body", "one")]


def test_an_empty_page_and_a_lone_surrogate_do_no_harm():
    assert matched("p", "") == []
    assert matched("b", "<p>\ud800<b>x</b>") == [("b", "x")]


@pytest.mark.parametrize("selector", ["", "div >", "//div[", "p:nonsense", "//p[nonsense()]"])
def test_a_bad_selector_is_named(selector):
    with pytest.raises(ValueError, match="not a valid CSS or XPath selector"):
        to_xpath(selector)
