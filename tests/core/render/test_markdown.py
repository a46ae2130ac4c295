import html
import random
import re

import pytest
from markdown_it import MarkdownIt

from crawler.core.dom.document import Document

RENDERER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
KATEX = (
    '<span class=katex><math><semantics><mi>x</mi><annotation encoding="application/x-tex">x^2</annotation>'
    "</semantics></math><span class=katex-html>x2</span></span>"
)


@pytest.mark.parametrize(
    ("source", "wanted"),
    [
        ("<h2>Rye</h2><p>It <b>sells <i>very</i></b> <del>badly</del>.", "## Rye\n\nIt **sells *very*** ~~badly~~."),
        (
            "<p><a href='../a (b)'>Oats</a><br>and <code>a`b</code>",
            "[Oats](https://mill.example/a%20%28b%29)  \nand ``a`b``",
        ),
        ("<p>New!<a href=/x>See</a> <a href='javascript:go()'>this</a>", "New\\![See](https://mill.example/x) this"),
        ("<a href=/x><h3>Oats</h3></a>", "### [Oats](https://mill.example/x)"),
        ("<ol start=9><li>a<ul><li>b</ul><li><p>c<p>d</ol>", "9. a\n   - b\n10. c\n\n    d"),
        ("<ul><li>a</li><ul><li>b</ul></ul>", "- a\n  - b"),
        ("<li>a<li>b", "- a\n- b"),
        ("<blockquote><p>a<blockquote>b</blockquote></blockquote>", "> a\n>\n> > b"),
        (
            "<pre><code class=language-python>  if a:\n\n    b('```')</code></pre>",
            "````python\n  if a:\n\n    b('```')\n````",
        ),
        ("<div class=highlight-c><div class=highlight><pre>a;</pre></div></div>", "```c\na;\n```"),
        ("<p>a<p><img src=a.jpg alt='A [b]'><p>b", "a\n\n![A \\[b\\]](https://mill.example/news/a.jpg)\n\nb"),
        ("<p>snake_case, R&amp;D, a &lt; b, $5 or $10", "snake_case, R&D, a < b, $5 or $10"),
        ("<p>1. *a* &lt;b&gt; &amp;lt;<br># c", "1\\. \\*a\\* \\<b> \\&lt;  \n\\# c"),
        (f"<p>So {KATEX} grows.", "So $x^2$ grows."),
        ("<p>So <script type=math/tex>x^2</script>, then.", "So $x^2$, then."),
        ("<p>So <img class=latex alt=x^2 src=f.png> grows.", "So $x^2$ grows."),
        ("<p>So<div><script type='math/tex; mode=display'>x^2</script></div><p>grows.", "So\n\n$$x^2$$\n\ngrows."),
        ("<div class=math>\\[x^2\\]</div>", "$$x^2$$"),
        ("<p><math alttext='a<b>c'><mi>a</mi></math>", "$`a<b>c`$"),
        (
            "<p>So <span style=display:none><math alttext=x><mi>x</mi></math></span>"
            "<img class=mwe-math-fallback-image-inline alt=x src=f.svg> grows.",
            "So $x$ grows.",
        ),
        (
            "<table><caption>Prices<tr><th colspan=2>Grain<tr><td>a|b<td><ul><li>c<li>d</ul></table>",
            "Prices\n\n| Grain |  |\n| --- | --- |\n| a\\|b | <ul><li>c</li> <li>d</li></ul> |",
        ),
        ("<table role=presentation><tr><td>a<td>b<tr><td>c<td>d</table>", "a\n\nb\n\nc\n\nd"),
    ],
)
def test_structure_is_kept(read, source, wanted):
    assert read(source)["markdown"] == wanted


def test_the_title_comes_first(read):
    assert read("<p>Text", title="C# *or* F #")["markdown"] == "# C# \\*or\\* F \\#\n\nText"


def test_code_cannot_leave_its_fence(read):
    rendered = RENDERER.render(read("<ul><li><pre>a&#13;&lt;script>b</pre></ul>")["markdown"])
    assert "&lt;script&gt;b" in rendered


def test_a_link_cannot_hide_a_script_in_a_reference(read):
    assert "&amp;colon;" in read("<a href='javascript&amp;colon;go()'>a</a>")["markdown"]


def random_page(rng):
    texts = [*'*_`~[]()<>!#|\\&-+=:$."', "a", "b1", "é", "語", " ", " ", "1.", "<b>", "&amp;", "---", "```", "](x)"]
    inline = ["b", "i", "code", "del", "sup", "a href=/x", "a href=/y", "span"]
    blocks = [
        "<p>",
        "<h2>",
        "<ul><li>",
        "<li>",
        "</ul>",
        "<blockquote>",
        "<pre>",
        "</pre>",
        "<br>",
        "<table><tr><th>",
        "<td>",
    ]
    parts = []
    for _ in range(rng.randint(1, 25)):
        roll, tag = rng.random(), rng.choice(inline)
        markup = f"<{tag}>" if roll < 0.2 else f"</{tag.split()[0]}>" if roll < 0.35 else rng.choice(blocks)
        parts.append(markup if roll < 0.45 else html.escape(rng.choice(texts)))
    return "".join(parts)


@pytest.mark.parametrize("key", ["markdown", "html"])
def test_any_text_comes_back_as_it_was(read, key):
    rng = random.Random(5)
    for _ in range(1500):
        page = read(source := random_page(rng))
        if 'class="math"' in page["html"]:
            continue  # Two dollar signs have made a formula, whose delimiters differ from one format to the next.
        rendered = RENDERER.render(page[key]) if key == "markdown" else page[key]
        # Where the text has a sign for raised letters, the others have a tag.
        found, wanted = (re.sub(r"[\s^{}]", "", text) for text in (Document(rendered).root.raw_text, page["text"]))
        assert found == wanted, source


WORD_ITEM = "<p style='mso-list:l0 level1'><span style='mso-list:Ignore'>{}<span>&nbsp; </span></span>{}</p>"


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ("<ol type=A start=26><li>Rye<li>Oats</ol>", "- Z. Rye\n- AA. Oats"),
        ("<ol style='list-style: lower-roman'><li value=4>Rye<li value=19>Oats</ol>", "- iv. Rye\n- xix. Oats"),
        ("<ol><li style='list-style-type:lower-alpha'>Rye</ol>", "- a. Rye"),
        ("<ul style='list-style-type:decimal'><li>Rye</ul>", "1. Rye"),
        ("<ol><li>Junk<li>Rye<li hidden>Spelt<li>Oats</ol>", "2. Rye\n3. Oats"),
        ("<ol><li>Foreword<li>(1) Rye<li>(2) Oats</ol>", "- Foreword\n- (1) Rye\n- (2) Oats"),
        ("<ol type=a><li>Rye</ol><ul><li>Oats</ul>", "- a. Rye\n\n<!-- -->\n\n- Oats"),
        ("<ol><li>(4) Rye<li>(4A) Oats</ol>", "- (4) Rye\n- (4A) Oats"),
        ("<ol class=list-unstyled><li>2.1 Rye<li>2.2 Oats</ol>", "- 2.1 Rye\n- 2.2 Oats"),
        ("<ol><li>1.5 cups of rye<li>2 eggs</ol>", "1. 1.5 cups of rye\n2. 2 eggs"),
        ("<p role=heading aria-level=3>Grain<div role=list><span role=listitem>Rye</span></div>", "### Grain\n\n- Rye"),
        (WORD_ITEM.format("§", "Rye") + WORD_ITEM.format("o", "Oats"), "- Rye\n- Oats"),
        (WORD_ITEM.format("b)", "Rye"), "b) Rye"),
    ],
)
def test_an_item_has_the_label_that_the_page_shows(read, html, markdown):
    assert read(html)["markdown"] == markdown
