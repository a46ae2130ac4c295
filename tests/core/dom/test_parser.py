"""The parser is young, so it is held against the standard's own cases and against a second parser."""

import gzip
import re
from random import Random

import pytest
from selectolax.lexbor import LexborHTMLParser

import crawler
from crawler.core.dom import parser
from crawler.core.dom.encoding import decode

TAGS = "p div b i a li ul dd table tr td caption h1 pre form button nobr span br hr body html".split()  # noqa: SIM905


def ours(node):
    """List a tree's tags and text in order."""
    if isinstance(node, parser.TextNode):
        return node.data
    if not isinstance(node, parser.ElementNode):
        return ""
    return f"<{node.tag.lower()}>{'' if node.tag == 'template' else ''.join(map(ours, node))}</>"


def theirs(node):
    if node.is_text_node:
        return node.text_content
    if not node.is_element_node:
        return ""
    return f"<{node.tag.lower()}>{''.join(map(theirs, node.iter(include_text=True)))}</>"


def assert_same_tree(source):
    """The two differ on which side of an implied tag white space falls."""
    assert "".join(ours(parser.parse(source)).split()) == "".join(theirs(LexborHTMLParser(source).root).split()), source


@pytest.mark.parametrize("seed", range(4))
def test_tag_soup_gives_the_tree_that_lexbor_gives(seed):
    random = Random(seed)
    pieces = [*(f"<{tag}>" for tag in TAGS), *(f"</{tag}>" for tag in TAGS), *["rye", " ", "&amp;", "<!--x-->"] * 4]
    for _ in range(300):
        assert_same_tree("".join(random.choices(pieces, k=random.randint(1, 30))))


def test_real_pages_give_the_tree_that_lexbor_gives(data):
    for file in sorted((data / "snippets" / "html").iterdir())[::20]:
        assert_same_tree(decode(gzip.decompress(file.read_bytes())).text)


@pytest.fixture(scope="module")
def cases(data):
    """Each case's sections, by name."""
    files = sorted((data / "html5lib" / "tree-construction").glob("*.dat"))
    texts = [case for file in files for case in re.split(r"(?m)^(?=#data$)", file.read_bytes().decode())[1:]]
    parts = [re.split(r"(?m)^#([a-z-]+)\n", text)[1:] for text in texts]
    assert len(parts) > 1000
    return [dict(zip(part[::2], (body.removesuffix("\n") for body in part[1::2]), strict=True)) for part in parts]


def test_html5lib_cases_give_the_standards_elements(cases):
    wrong = []
    for case in cases:
        if not {"document-fragment", "script-on"} & case.keys() and "<template" not in case["data"]:
            expected = re.findall(r"(?m)^\| ( *)<(?:svg |math )?([^!?\n].*)>$", case["document"])
            found = [parser.parse(case["data"])]
            found += found[0].select("*")
            if [node.tag for node in found] != [tag for _, tag in expected]:
                wrong.append(case["data"])
    assert wrong == []


def test_no_html5lib_case_raises_or_gives_a_range_outside_its_source(cases):
    for source in (case["data"] for case in cases):
        page = crawler.distill(source, profile="verbatim")
        ranges = [part["source"] for key in ("blocks", "spans", "sentences") for part in page[key]]
        ranges += [span for element in page.elements for span in (element.source, element.inner)]
        assert all(0 <= start <= end <= len(source) for start, end in ranges), source
