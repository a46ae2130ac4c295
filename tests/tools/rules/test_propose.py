"""Every proposal selects the element that it was made for, in either spelling and by either search."""

import pytest

from crawler.core.dom.document import Document
from crawler.tools.rules import propose
from crawler.tools.rules.tree import Proposals, RuleTree

PAGE = """<body class=single><main role=main><div id=post-17 class="entry md:flex größe"><span itemprop=price>£4</span>
<p>It's "so" odd a line<p>Changed on 2001-02-03<p>This page was last modified on 3 May<div><div>Twins go</div>too</div>
<table><tr><td>One<td class=two><o:p><b>Two</b></o:p></table></div></main><p>Changed on Friday"""


@pytest.fixture(scope="module")
def page():
    return (document := Document(PAGE)), RuleTree(document)


def test_a_proposal_selects_its_element_as_css_and_as_xpath(page):
    document, tree = page
    tried = set()
    for element in document.elements[3:]:
        node = tree.node_of(element)
        for selector in *propose.by_path(element, 9), *propose.by_words(node), *propose.by_position(node):
            assert element in tree.select(selector), selector
            assert tree.select(xpath := propose.as_xpath(selector)) == tree.select(selector)
            assert tree.root.xpath(xpath)
            tried.add(selector)
    assert {"div[id^=post-]", "main[role=main]", "span[itemprop=price]", "div.größe", "td.two b"} <= tried
    assert "//p[starts-with(normalize-space(), 'This page was last modified on')]" in tried
    assert "//p[starts-with(normalize-space(), 'Changed on')]" in tried


def test_one_pass_finds_what_each_selector_would(page):
    document, tree = page
    named = [name for element in document.elements for name in propose.by_name(element)]
    worded = [one for element in document.elements for one in propose.by_words(tree.node_of(element))]
    found = tree.select_all(Proposals([*named, *worded, "p.absent"]))
    assert found == {selector: tree.select(selector) for selector in named + worded}
