import html
import re
from random import Random

import pytest

import crawler
from crawler.core.dom.document import Document
from crawler.core.dom.passage import Passage

# What a character may be written as, and what it reads as.
LETTERS = [
    *((letter, letter) for letter in "abcXYZ09.,é水😀𝒳"),
    *{"&amp;": "&", "&lt;": "<", "&eacute;": "é", "&#233;": "é", "&#x1F600;": "😀", "&#150;": "–"}.items(),
]
SPACES = [" ", "  ", "\n", "\r\n", "\r", "\t", " \r\n  ", "&nbsp;", "&#32;"]
INLINE = [
    "<b>",
    "</b>",
    "<i>",
    "</i>",
    '<a href="/?a>b">',
    "</a>",
    "<span\r\nclass=x>",
    "</span>",
    "</x>",
    "<!-- <p> -->",
]
BLOCKS = ["<p>", "</p>", "<div>", "</div>", "<ul><li>", "<li>", "</ul>", "<dl><dt>", "<dd>", "<h2>", "</h2>", "<pre>"]
OTHERS = ["<br>", "<hr>", "<img alt='<'>", "<script>1<2</script>", "</pre>", "</body>", "</html>"]
TABLES = ["<table>", "<tr>", "<td>", "</td>", "</table>"]


def soup(random, markup):
    """Write tag soup, and note where each character that is no space is in it."""
    source, written = "", []
    for _ in range(random.randint(1, 60)):
        if (chance := random.random()) < 0.5:
            raw, letter = random.choice(LETTERS)
            written.append((letter, (len(source), len(source) + len(raw))))
        else:
            raw = random.choice(SPACES if chance < 0.65 else markup)
        source += raw
    return source, written


def whole(source):
    document = Document(source)
    return Passage(document, range(len(document.blocks)))


def placed_letters(passage):
    return [(letter, passage.source(i, i + 1)) for i, letter in enumerate(passage.text) if not letter.isspace()]


@pytest.mark.parametrize("seed", range(8))
def test_every_character_is_in_one_block_and_maps_to_where_it_was_written(seed):
    random = Random(seed)
    for _ in range(150):
        source, written = soup(random, INLINE + BLOCKS + OTHERS)
        assert placed_letters(whole(source)) == written, source


@pytest.mark.parametrize("seed", range(4))
def test_text_that_a_table_pushes_out_maps_to_the_same_letters(seed):
    random = Random(seed)
    for _ in range(150):
        source, written = soup(random, INLINE + BLOCKS + TABLES * 3)
        assert sorted(placed_letters(whole(source))) == sorted(written), source


@pytest.mark.parametrize("seed", range(4))
def test_a_range_runs_from_its_first_character_to_its_last(seed):
    random = Random(seed)
    for _ in range(150):
        source, written = soup(random, INLINE + BLOCKS + OTHERS)
        passage = whole(source)
        offsets = [i for i, letter in enumerate(passage.text) if not letter.isspace()]
        places = dict(zip(offsets, (place for _, place in written), strict=True))
        for start, block in passage.placed_blocks():
            assert passage.document.source_of(block) == (places[start][0], places[start + len(block.text) - 1][1]), (
                source
            )
        if offsets:
            first, last = sorted(random.choices(offsets, k=2))
            assert passage.source(first, last + 1) == (places[first][0], places[last][1]), source


@pytest.mark.parametrize("seed", range(4))
def test_an_elements_range_holds_its_text(seed):
    random = Random(seed)
    for _ in range(150):
        source, _ = soup(random, INLINE + BLOCKS + OTHERS)
        document = Document(source)
        for element, placed in zip(document.elements, document.source_elements(), strict=True):
            assert 0 <= placed.source[0] <= placed.inner[0] <= placed.inner[1] <= placed.source[1] <= len(source)
            for text in document.texts[element.first_text : element.end_text]:
                start, end = document.source_map.text_range(document.blocks[text.block], text.start, text.end)
                assert placed.inner[0] <= start < end <= placed.inner[1], source


@pytest.mark.parametrize("seed", range(2))
def test_each_inline_element_spans_the_text_that_it_holds(seed):
    random = Random(seed)
    for _ in range(150):
        passage = whole(soup(random, INLINE + BLOCKS)[0])
        document, starts = passage.document, passage.starts
        assert [(span.element, span.start, span.end) for span in passage.spans()] == [
            (element, starts[held[0].block] + held[0].start, starts[held[-1].block] + held[-1].end)
            for element in document.elements
            if element.tag in ("a", "b", "i", "span")
            and (held := document.texts[element.first_text : element.end_text])
        ]


@pytest.mark.parametrize(
    ("source", "tag", "outer", "inner"),
    [
        ('<p class="a>b">One</p>', "p", ['<p class="a>b">One</p>'], ["One"]),
        ("<p>One<p>Two<div>Three</div>", "p", ["<p>One", "<p>Two"], ["One", "Two"]),
        ("<ul>\r\n<li>😀\r\n<li><b>Two</b></ul>", "li", ["<li>😀\r\n", "<li><b>Two</b>"], ["😀\r\n", "<b>Two</b>"]),
        ("<dl><dt>Rye<dd>Dark<dt>Oats</dl>", "dd", ["<dd>Dark"], ["Dark"]),
        ("<table><tr><td>1<td>2<tr><td>3</table>", "td", ["<td>1", "<td>2", "<td>3"], ["1", "2", "3"]),
        ("<table><tr><td>1</table>", "tbody", ["<tr><td>1"], ["<tr><td>1"]),
        ("<p>a<img src=x>b", "img", ["<img src=x>"], [""]),
        ("<div><span>One</div>Two", "span", ["<span>One"], ["One"]),
    ],
)
def test_elements_know_their_range_with_and_without_their_tags(source, tag, outer, inner):
    elements = [element for element in crawler.distill(source, profile="verbatim").elements if element.tag == tag]
    assert [source[slice(*element.source)] for element in elements] == outer
    assert [source[slice(*element.inner)] for element in elements] == inner


def test_inline_tags_become_spans_on_one_block():
    source = "<p>Hello, <a href=/s>San<b>dra</b></a>!</p>"
    record = crawler.distill(source, profile="verbatim")
    assert [record["text"][block["start"] : block["end"]] for block in record["blocks"]] == ["Hello, Sandra!"]
    assert [
        (span["tag"], span["attrs"], record["text"][span["start"] : span["end"]], source[slice(*span["inner"])])
        for span in record["spans"]
    ] == [("a", {"href": "/s"}, "Sandra", "San<b>dra</b>"), ("b", {}, "dra", "dra")]


@pytest.mark.parametrize("written", ["&copy2020", "AT&T", "&notit;", "a &lt b", "x&#65", "1 < 2", "&NotEqualTilde;"])
def test_loose_references_and_signs_map_whole(written):
    source = f"<p>{written}</p>"
    record = crawler.distill(source, profile="verbatim")
    assert record["text"] == html.unescape(written)
    assert source[slice(*record["blocks"][0]["source"])] == written


def test_a_bom_in_a_string_counts_as_a_character():
    source = "\ufeff<!doctype html><title>Mill</title><p>Rye</p>"
    assert [block["source"] for block in crawler.distill(source, profile="verbatim")["blocks"]] == [
        list(re.search("Rye", source).span())
    ]


def test_a_range_outside_the_text_is_refused():
    with pytest.raises(IndexError, match="not a range"):
        whole("<p>Rye").source(1, 4)
