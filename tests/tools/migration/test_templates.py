import json
import random
import re

import pytest
from markdown_it import MarkdownIt
from parsel import Selector

from crawler.core.errors import SitemillError
from crawler.tools.migration.markdown import to_markdown
from crawler.tools.migration.markup import Tag, text_of
from tests.tools.migration.conftest import SYNTAX
from tests.tools.migration.legacy import migrate, write


def rendered(markdown):
    return Selector(text=f"<body>{MarkdownIt('commonmark').enable('table').render(markdown)}")


def test_page_text_is_neither_an_expression_nor_a_directive(out, tmp_path):
    new = migrate(out, tmp_path / "new", "--template", "ssi")
    assert new.text("left/syntax.html").count(SYNTAX) == 4
    for path in ("left/syntax.html", "left/rich.html", "left/included.shtml"):
        assert re.findall(r"<!--#(.*?) -->", new.source(path)) == [
            'set var="root" value="../"',
            *(f'include virtual="../_includes/{part}.html"' for part in ("head", "header", "footer")),
        ]
    assert "<!--#" not in new.source("_migration/index.html")


def test_edited_include_files_outlast_the_next_migration(out, tmp_path):
    new = migrate(out, tmp_path / "new", "--template", "ssi")
    assert "@media print" in new.source("_includes/head.html")
    write(new.folder, {"_includes/header.html": "Ours"})
    assert migrate(out, new.folder, "--template", "ssi").source("_includes/header.html") == "Ours"


def test_markdown_has_front_matter_tables_and_anchors(out, tmp_path):
    new = migrate(out, tmp_path / "new", "--template", "markdown")
    _, front, body = new.source("left/rich.md").split("---\n", 2)
    matter = {key: json.loads(value) for key, value in (line.split(": ", 1) for line in front.splitlines())}
    assert (matter["title"], matter["permalink"]) == ("Story rich", "/left/rich.html")
    assert (matter["authors"], matter["keywords"]) == (["Ann Miller"], ["rye", "oats"])
    assert "| Year | Sacks |" in body
    assert rendered(body).css("td::text").getall() == ["1901", "12 | 14"]
    assert rendered(body).css("::attr(id)").getall() == ["sluice", "yields"]
    assert rendered(body).css("img::attr(src)").get() == "../pictures/a%20wheel.png"
    source = new.source("left/syntax.md")
    assert not re.search(r"\{[{%#]|<!--", source)
    assert rendered(source.split("---\n", 2)[2]).xpath("string()").get().count(SYNTAX) == 3


def random_nodes(pick, depth, *, blocks):
    pieces = [
        "a",
        "b c",
        " ",
        "*",
        "_",
        "`",
        "{",
        "%",
        "#",
        "<b>",
        "&amp;",
        "[",
        "](",
        "!",
        "1. ",
        "- ",
        "|",
        "\\",
        "\n",
    ]
    nodes = []
    for _ in range(pick.randint(1, 4)):
        name = pick.choice(["", "", "b", "i", "code", "br", "sub", "span", *["p", "h2", "ul", "pre", "dl"] * blocks])
        if not name or not depth:
            nodes.append("".join(pick.choices(pieces, k=pick.randint(1, 3))))
        elif name == "ul":
            nodes.append(Tag(name, children=[Tag("li", children=random_nodes(pick, depth - 1, blocks=True))]))
        else:
            nodes.append(Tag(name, children=[] if name == "br" else random_nodes(pick, depth - 1, blocks=False)))
    return nodes


def test_any_content_reads_the_same_in_markdown():
    for seed in range(2000):
        nodes = random_nodes(random.Random(seed), 3, blocks=True)
        markdown = to_markdown(nodes)
        shown = rendered(markdown).xpath("string(//body)").get()
        assert "".join(shown.split()) == "".join(text_of(nodes).split()), (seed, markdown)
        assert not re.search(r"\{[{%#]", markdown), (seed, markdown)


@pytest.mark.parametrize(
    ("nodes", "markdown"),
    [
        ([Tag("b", children=[" rye "]), Tag("s", children=["oats"])], "**rye** ~~oats~~"),
        (["a", Tag("i", children=["(b)"]), "c"], "a<em>(b)</em>c"),
        ([Tag("code", children=["{"]), Tag("code", children=["{ x"])], "<code>{</code>`{ x`"),
        ([Tag("pre", {"class": "highlight-python"}, ["x = 1"])], "```python\nx = 1\n```"),
        ([Tag("ul", children=[Tag("li", children=["a", Tag("ul", children=[Tag("li")])])])], "- a\n\n  - "),
    ],
)
def test_markdown_is_the_readers_with_html_for_what_that_would_lose(nodes, markdown):
    assert to_markdown(nodes) == markdown


def test_a_template_is_chosen_by_path_then_group_then_option(out, tmp_path):
    files = {
        "rules.toml": 'version = 1\n[templates]\n"modern/1*" = "markdown"\n'
        '[[group]]\nname = "new"\nmatch = "#page"\ncontent = ".story"\ntemplate = "themes/own.html"',
        "themes/own.html": '{% extends "html" %}{% block header %}{% include "top.html" %}{% endblock %}',
        "themes/top.html": "<header>{{ group }} {{ root }} {{ path }}</header>",
        "plain.html": "<title>{{ title }}</title>{{ head }}<p>{{ metadata.authors | join }}<br>{{ content }}",
    }
    write(tmp_path, files)
    new = migrate(
        out, tmp_path / "new", "--rules", tmp_path / "rules.toml", "--template", tmp_path / "plain.html", "--xhtml"
    )
    assert new.source("modern/1.md").startswith("---")
    assert "<header>new ../ modern/2.html</header>" in new.source("modern/2.html")
    assert "<p>Ann Miller<br>" in new.source("left/rich.html")
    assert "not-well-formed" in new.reasons("left/rich.html")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ("\n{{ content", "line 2"),
        ("{{ contnet }}", "'contnet' is undefined"),
        ('{% include "x" %}', "no file x"),
    ],
)
def test_a_mistake_in_a_template_is_named(out, tmp_path, text, cause):
    with pytest.raises(SitemillError, match=cause):
        migrate(out, tmp_path / "new", "--template", write(tmp_path, {"own.html": text}) / "own.html")
