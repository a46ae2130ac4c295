import pytest

from crawler.core.dom.document import Document
from crawler.core.dom.outline import outline
from crawler.core.dom.parsed import Parsed
from crawler.core.errors import PageError


def shown(source, content_type=None):
    return [block.text for block in Document(Parsed(source, content_type)).blocks if not block.hidden]


@pytest.mark.parametrize(
    ("source", "blocks"),
    [
        ("<div>Before<p>Inside</p>Between<p>More</p>After</div>", ["Before", "Inside", "Between", "More", "After"]),
        ("<p>  One \r\n\t two&nbsp;three </p><div><p> </p><img src=x></div>", ["One two three"]),
        ("<p>One<br>two<br><br>Three", ["One\ntwo", "Three"]),
        ("<pre>if a:\n    b  = 1</pre>", ["if a:\n    b  = 1"]),
        ("<pre><div>a = 1</div><div>b = 2</div></pre>", ["a = 1\nb = 2"]),
        ("<p><a href=/a>rye</a><a href=/b>oats</a> un<b>like</b>ly", ["rye oats unlikely"]),
        ("<p><ruby>水<rt>みず</rt></ruby>車", ["水車"]),
        ("<title>T</title><style>p{}</style><script>x</script><template>y</template><p>Rye<!-- z -->", ["Rye"]),
        ("<html><body><p>One</p></body></html><p>Two</p>Three", ["One", "Two", "Three"]),
        ("<p>\u200b</p>", []),
        ("", []),
    ],
)
def test_text_is_folded_into_blocks(source, blocks):
    assert shown(source) == blocks


def test_blocks_have_the_kind_of_what_holds_them():
    source = "<h2>a</h2><p>b<ul><li><p>c</ul><table><caption>d<tr><td>e</table><pre>f</pre><blockquote><p>g"
    kinds = ["heading", "paragraph", "item", "caption", "cell", "code", "quote"]
    assert [block.kind for block in Document(source).blocks] == kinds


@pytest.mark.parametrize(
    "hiding",
    ["hidden", 'style="color: red; DISPLAY : none"', "style=visibility:hidden", "style=left:-9999px", "class=sr-only"],
)
@pytest.mark.parametrize("tag", ["div", "span"])
def test_hidden_text_is_not_shown(hiding, tag):
    assert " ".join(shown(f"<div>Seen <{tag} {hiding}>unseen <b>too</b></{tag}> again</div>")) == "Seen again"


@pytest.mark.parametrize(
    "source",
    [
        "<div role=tabpanel hidden>Seen</div>",
        "<div class=accordion-item><div style=display:none>Seen</div></div>",
        "<details>Seen</details>",
        "<div class=expander-content style=display:none>Seen</div>",
        '<div hidden id="S:1f">Seen</div>',
        "<h2>Seen<a class=headerlink href=#seen>¶</a></h2>",
        "<div hidden=until-found>Seen</div>",
        '<div class="hidden md:block">Seen</div>',
        '<div class="overflow-hidden" style="border: none">Seen</div>',
    ],
)
def test_what_a_reader_can_open_is_shown(source):
    assert shown(source) == ["Seen"]


def test_a_page_that_is_hidden_until_it_has_loaded_is_shown():
    text = "The wheel turns all day. " * 20
    assert shown(f"<div style=display:none><p>{text}</p><p hidden>No</p></div>") == [text.strip()]
    assert shown(f"<p>{text * 2}</p><div hidden><h1>Mill</h1><p>{text}</div>")[1:] == ["Mill", text.strip()]


def test_a_long_hidden_dialog_is_not_the_page():
    assert shown(f"<p>Rye</p><div role=dialog hidden>{'We value your privacy. ' * 40}</div>") == ["Rye"]


@pytest.mark.parametrize(
    ("prologue", "content_type"),
    [
        ("<html>", "application/xhtml+xml"),
        ('<?xml version="1.0"?><html>', None),
        ('<html xmlns="http://www.w3.org/1999/xhtml">', "text/html"),
    ],
)
def test_self_closed_tags_in_xhtml_swallow_nothing(prologue, content_type):
    source = f'{prologue}<head><title/>\r\n<script src="a.js"/></head><body><textarea/><p>Rye &amp; oats</p></body>'
    document = Document(Parsed(source, content_type))
    assert [source[slice(*document.source_of(block))] for block in document.blocks] == ["Rye &amp; oats"]


def test_nor_do_they_in_html_that_was_saved_as_xml():
    head = '<head><meta charset="utf-8"/></head><noscript><iframe src="/count"/></noscript>'
    source = f'{head}<p><a id="top"/>Rye</p><div class="c"/>Oats</div><p>Spelt</p>'
    document = Document(source)
    assert [(source[slice(*document.source_of(b))], b.tag, b.link_length) for b in document.blocks] == [
        ("Rye", "p", 0),
        ("Oats", "div", 0),
        ("Spelt", "p", 0),
    ]


@pytest.mark.parametrize("tag", ["<div>", "<font size=2>", "<b><p>", "<table><tr><td>"])
def test_hundreds_of_unclosed_tags_lose_no_text(tag):
    source = "".join(f"{tag}w{number} " for number in range(700))
    document = Document(source)
    assert sorted(" ".join(shown(source)).split()) == sorted(f"w{number}" for number in range(700))
    assert all(source[slice(*document.source_of(block))].startswith(block.text[:2]) for block in document.blocks)


def test_a_page_with_too_many_elements_is_refused():
    with pytest.raises(PageError, match="more than 50"):
        Document(Parsed("<p>Rye" * 50, max_elements=50))


def test_the_outline_shows_the_simplified_tree():
    assert outline(Document("<div id=a><p>Hi, <a>you</a>!</p><p></p></div>")).splitlines() == [
        "html [0:45]",
        "  body [0:45]",
        "    div#a [0:45]",
        "      p [10:32]",
        '        "Hi, you!" [13:28]',
    ]


def test_elements_answer_for_the_parsers_nodes():
    document = Document("<p id=a hidden>Rye <!-- x --><b>and</b> <svg><a></a></svg><template><img></template>")
    paragraph, bold, svg, link, template = document.elements[3:]
    assert (paragraph.attr("hidden"), paragraph.attr("title"), [*paragraph.attr_names]) == ("", None, ["id", "hidden"])
    assert list(document.contents(paragraph)) == ["Rye ", bold, " ", svg, template]
    assert list(document.descendants(paragraph, "a", "b", "p")) == [bold, link]
    assert (document.select_one("#a b"), document.select_one("b", svg), document.select_one("img")) == (
        bold,
        None,
        None,
    )
    assert paragraph.holds("i", "b") and not bold.holds("b") and bold.matches("p > b")
    assert link.is_foreign and not bold.is_foreign
    assert document.root.is_implied and not paragraph.is_implied
