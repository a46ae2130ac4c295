import pytest

from crawler.core.dom.document import Document
from tests.reading import shown

LINES = ["if dry:", "    wait()", "", "grind()"]
CODE = "\n".join(LINES)
NUMBERS = "7\n8\n9\n10"


def each(pattern, empty=""):
    return "".join(pattern.format(n=n, line=line or empty) for n, line in enumerate(LINES, 7))


LISTINGS = {
    "chroma": "<pre class=chroma><code>"
    + each("<span class=line><span class=ln>{n}</span><span class=cl>{line}\n</span></span>")
    + "</code></pre>",
    "chroma in styles": "<pre><code>"
    + each("<span style=display:flex><span style='user-select:none'>{n}</span><span>{line}\n</span></span>")
    + "</code></pre>",
    "chroma in a table": f"<table class=lntable><tr><td class=lntd><pre><code>{NUMBERS}</code></pre>"
    f"<td class=lntd><pre><code>{CODE}</code></pre></table>",
    "rouge": f"<pre><code><table class=rouge-table><tr><td class='gutter gl'><pre class=lineno>{NUMBERS}</pre>"
    f"<td class=code><pre>{CODE}</pre></table></code></pre>",
    "hexo": "<figure class='highlight py'><table><tr><td class=gutter><pre>"
    + each("<span class=line>{n}</span><br>")
    + "</pre><td class=code><pre>"
    + each("<span class=line>{line}</span><br>")
    + "</pre></table></figure>",
    "docusaurus": "<div class=codeBlockContent><pre><code>"
    + each("<span class=token-line><span>{line}</span><br></span>")
    + "</code></pre><div class=buttonGroup><button>Copy</button></div></div>",
    "prism in divs": "<pre>" + each("<div class=token-line>{line}</div>", "\n") + "</pre>",
    "vitepress": f"<div class=language-py><button class=copy></button><span class=lang>py</span><pre><code>"
    f"{CODE}</code></pre><div class=line-numbers-wrapper aria-hidden=true>"
    + each("<span>{n}</span><br>")
    + "</div></div>",
    "shiki in a grid": "<pre><code>" + each("<span class=line>{line}</span>") + "</code></pre>",
    "expressive code": "<pre><code>"
    + each("<div class=ec-line><div class=gutter><div class=ln>{n}</div></div><div class=code>{line}</div></div>", "\n")
    + "</code></pre>",
    "highlight.js": "<pre><code><table class=hljs-ln>"
    + each("<tr><td class=hljs-ln-numbers><div data-line-number={n}></div><td class=hljs-ln-code>{line}", " ")
    + "</table></code></pre>",
    "github": "<table class=highlight>"
    + each("<tr>\n <td class=blob-num data-line-number={n}></td>\n <td class=blob-code>{line}</td>\n</tr>\n", "\n")
    + "</table>",
    "syntaxhighlighter": "<div class='syntaxhighlighter py'><table><tr><td class=gutter>"
    + each("<div class=line>{n}</div>")
    + "<td class=code><div class=container>"
    + each("<div class=line><code>{line}</code></div>", "&nbsp;").replace("    ", "&nbsp;" * 4)
    + "</div></table></div>",
    "codemirror 5": "<div class=CodeMirror-code>"
    + each(
        "<div><div class=CodeMirror-gutter-wrapper><div>{n}</div></div><pre class=CodeMirror-line>{line}</pre></div>",
        "\u200b",
    )
    + "</div>",
    "codemirror 6": "<div class=cm-scroller><div class=cm-gutters>"
    + each("<div>{n}</div>")
    + "</div><div class=cm-content>"
    + each("<div class=cm-line>{line}</div>", "<br>")
    + "</div></div>",
    "doxygen": "<div class=fragment>"
    + each("<div class=line><a name=l{n}></a><span class=lineno>  {n}</span>{line}</div>\n")
    + "</div>",
    "prettify": "<pre class=prettyprint><ol class=linenums>" + each("<li>{line}</li>", "&nbsp;") + "</ol></pre>",
    "mdbook": f"<pre><div class=buttons><button>Copy</button></div><code>{CODE}</code></pre>",
    "a toolbar inside": f"<pre><div><div><span>python</span><button>Copy code</button></div><div><code>"
    f"{CODE}</code></div></div></pre>",
    "prism's toolbar": f"<div class=code-toolbar><pre>{CODE}</pre><div class=toolbar><div><span>Python</span>"
    f"</div><div><a>Copy</a></div></div></div>",
    "an editor's paste": "<div style='font-family: Consolas; white-space: pre'>"
    + each("<div>{line}</div>", "<br>")
    + "</div>",
    "a styled code element": f"<code style='display:block; white-space:pre-wrap'>{CODE}</code>",
    "any class that counts": "<pre>" + each("<span class=x1>{n}</span>{line}\n") + "</pre>",
}


@pytest.mark.parametrize("name", LISTINGS)
def test_a_listing_is_one_block_of_its_lines(name):
    source = f"<p>Before</p>{LISTINGS[name]}<p>After</p>"
    assert shown(source) == ["Before", CODE, "After"]
    assert [block.kind for block in Document(source).blocks if block.text == CODE] == ["code"]


@pytest.mark.parametrize(
    ("source", "blocks"),
    [
        ("<pre><span class=mi>1</span> rye\n<span class=mi>2</span> oats</pre>", ["1 rye\n2 oats"]),
        ("<div><pre>seq 2</pre><pre>1\n2</pre></div>", ["seq 2", "1\n2"]),
        ("<table><tr><td>1<td><pre>a</pre><tr><td>2<td><pre>b</pre></table>", ["1", "a", "2", "b"]),
        (
            "<div class=code><h3>Python</h3><pre>a</pre></div><div><p>Copy</p><pre>b</pre></div>",
            ["Python", "a", "Copy", "b"],
        ),
        ("<div class=code-block><div class=title>mill.py</div><pre>a</pre></div>", ["mill.py", "a"]),
        ("<pre><span class=nb>copy</span> a b</pre>", ["copy a b"]),
        ("<p style='white-space: pre-wrap'>Rye and\noats</p>", ["Rye and\noats"]),
        ("<div class=fragment><div>Rye</div><div>Oats</div></div>", ["Rye", "Oats"]),
    ],
)
def test_what_only_looks_like_a_listings_furniture_stays(source, blocks):
    assert shown(source) == blocks
