"""Whole articles with one piece of markup each, as generators, themes and editors write it."""

import pytest

from tests.reading import article

S, T = "The stones of the upper mill were last replaced in 1962", " and have been dressed every spring since then."
CODE = "for sack in store:\n    weigh(sack)"
LINKS = "".join(f"<li><a href=https://books.example/{n}>The handbook of milling, volume {n}</a>" for n in range(7))

# Each has the markup, what the Markdown must have, and what neither it nor the text may have.
KINDS = {
    "exponent with a space": (f"<p>{S} for 10<sup> 4 </sup>marks{T}", ["10⁴ marks"], []),
    "exponent in small": (f"<p>{S} for 10<small><sup>4</sup></small>{T}", ["10⁴"], []),
    "exponent by position": (
        f"<p>{S} for 10<span style='position:relative;top:-0.5em;font-size:75%'>4</span>{T}",
        ["10⁴"],
        [],
    ),
    "cents in small": (f"<p>{S} for <span class=price>$24<small>95</small></span>{T}", ["$24.95"], []),
    "cents by a class": (
        f"<p>{S} for <span class=a-price-whole>$24</span><span class=a-price-fraction>95</span>{T}",
        ["$24.95"],
        [],
    ),
    "ordinal in spanish": (f"<p>{S} el 1.<sup>er</sup> día{T}", ["1.<sup>er</sup>"], ["^"]),
    "ion": (f"<p>{S} with SO<sub>4</sub><sup>2−</sup>{T}", ["SO₄²⁻"], []),
    "katex with no mathml": (
        f"<p>{S} <span class=katex><span class=katex-html aria-hidden=true><span class=base><span class=mord>"
        f"<span class=mord>10</span><span class=msupsub><span class=vlist><span style=top:-3.06em>"
        f"<span class=mord>6</span></span></span></span></span></span></span></span>{T}",
        ["10^{6}"],
        [],
    ),
    "katex on display": (
        "<p><span class=katex-display><span class=katex><span class=katex-mathml><math display=block>"
        "<semantics><mi>a</mi><annotation encoding=application/x-tex>a &lt; b * c_1</annotation></semantics>"
        "</math></span><span class=katex-html>abc</span></span></span>",
        ["$$a < b * c_1$$"],
        ["abc"],
    ),
    "github maths": (f"<p>{S} <math-renderer class=js-inline-math>$a_1 + b_1$</math-renderer>{T}", ["$a_1 + b_1$"], []),
    "arithmatex": ("<div class=arithmatex>\\[\n\\frac{a}{b}\n\\]</div>", ["$$\\frac{a}{b}$$"], []),
    "quill formula": (
        f"<p>{S} <span class=ql-formula data-value='e^x'><span class=katex><span class=katex-html>ex</span>"
        f"</span></span>{T}",
        ["$e^x$"],
        [],
    ),
    "prefixed mathml": (
        f"<p>{S} <mml:math><mml:msqrt><mml:mn>18</mml:mn></mml:msqrt></mml:math>{T}",
        ["$\\sqrt{18}$"],
        [],
    ),
    "quicklatex": (
        "<p class=ql-center-displayed-equation><img class='ql-img-displayed-equation"
        " quicklatex-auto-format' src=q.png alt='\\[x^2\\]'>",
        ["$$x^2$$"],
        ["q.png"],
    ),
    "latexml equation": (
        "<table class='ltx_equation ltx_eqn_table'><tr><td class=ltx_eqn_cell></td><td>"
        "<math display=block alttext='E=mc^{2}'><mi>E</mi></math></td><td>(1)</td></table>",
        ["$$E=mc^{2}$$"],
        ["|"],
    ),
    "tex beside emphasis": (f"<p>{S} <em>so</em> $$a_1 * b_1 * c$$ holds{T}", ["$$a_1 * b_1 * c$$"], []),
    "pandoc code": (
        "<div class=sourceCode><pre class='sourceCode numberSource python numberLines'>"
        "<code class='sourceCode python'><span id=a><a href=#a aria-hidden=true></a>"
        "for sack in store:</span>\n<span id=b><a href=#b></a>    weigh(sack)</span></code></pre></div>",
        [f"```python\n{CODE}\n```"],
        [],
    ),
    "crayon": (
        "<div class=crayon-syntax><div class=crayon-toolbar><span class=crayon-language>Python</span></div>"
        "<div class=crayon-plain-wrap><textarea class=crayon-plain>"
        + CODE
        + "</textarea></div><div class=crayon-main><table class=crayon-table><tr><td class=crayon-nums><div>"
        "<div class=crayon-num>1</div><div class=crayon-num>2</div></div><td class=crayon-code>"
        "<div class=crayon-pre><div class=crayon-line>for sack in store:</div>"
        "<div class=crayon-line>&nbsp;&nbsp;&nbsp;&nbsp;weigh(sack)</div></div></table></div></div>",
        [f"```python\n{CODE}\n```"],
        ["Python", "store: weigh"],
    ),
    "mdn": (
        f"<div class=code-example><div class=example-header><span class=language-name>python</span><button>"
        f"Copy to Clipboard</button></div><pre class='brush: python notranslate'>{CODE}</pre></div>",
        [f"```python\n{CODE}"],
        ["Copy", "\npython"],
    ),
    "utility classes": (
        f"<div class='rounded border'><div class='flex px-4'><span class=text-xs>python</span>"
        f"<button class=p-1><svg></svg>Copy code</button></div><div class=p-4>"
        f"<code class='whitespace-pre language-python'>{CODE}</code></div></div>",
        [f"```python\n{CODE}"],
        ["Copy", "\npython"],
    ),
    "monaco": (
        "<div class=view-lines><div class=view-line><span>for&nbsp;sack&nbsp;in&nbsp;store:</span></div>"
        "<div class=view-line><span>&nbsp;&nbsp;&nbsp;&nbsp;weigh(sack)</span></div></div>",
        [CODE],
        [],
    ),
    "unknown line classes": (
        "<div class=snippet-body><div class=code-line>for sack in store:</div>"
        "<div class=code-line>    weigh(sack)</div></div>",
        [f"```\n{CODE}"],
        [],
    ),
    "code with breaks": (
        "<div style='font-family:monospace'>for sack in store:<br>&nbsp;&nbsp;&nbsp;&nbsp;weigh(sack)</div>",
        [CODE],
        [],
    ),
    "bare code element": (
        f"<div class=highlight><code class=language-python>{CODE}</code></div>",
        [f"```python\n{CODE}"],
        [],
    ),
    "react highlighter": (
        "<pre><code class=language-python><span class='comment linenumber"
        " react-syntax-highlighter-line-number'>1</span>"
        "for sack in store:\n<span class='comment linenumber react-syntax-highlighter-line-number'>"
        "2</span>    weigh(sack)</code></pre>",
        [CODE],
        [],
    ),
    "row numbers in th": (
        "<table class=code><tr><th id=L1>1<td><pre>for sack in store:</pre><tr><th id=L2>2<td>"
        "<pre>    weigh(sack)</pre></table>",
        [CODE],
        ["|"],
    ),
    "org mode": (f"<div class=org-src-container><pre class='src src-python'>{CODE}</pre></div>", ["```python"], []),
    "github readme": (
        f"<div class='highlight highlight-source-python'><pre>{CODE}</pre><div>"
        f"<clipboard-copy aria-label=Copy></clipboard-copy></div></div>",
        ["```python"],
        [],
    ),
    "caption as label": (
        f"<figure class=code><figcaption>Python</figcaption><pre>{CODE}</pre></figure>",
        ["```python"],
        ["Python"],
    ),
    "permalink in a span": (
        f"<h2 id=a>Stones<span class=anchor-sign aria-hidden=true>#</span></h2><p>{S}{T}",
        ["## Stones\n"],
        [],
    ),
    "permalink as a button": (
        f"<h2 id=a>Stones<button class=copy-anchor>Copy link</button></h2><p>{S}{T}",
        ["## Stones\n"],
        [],
    ),
    "permalink with hidden words": (
        f"<h2 id=a>Stones <a href=#a><span aria-hidden=true>#</span><span class=visually-hidden>"
        f"Permalink to Stones</span></a></h2><p>{S}{T}",
        ["## Stones\n"],
        [],
    ),
    "heading that links to itself": (f"<h2 id=a><a href=#a>Stones</a></h2><p>{S}{T}", ["## Stones\n"], []),
    "edit beside a heading": (
        f"<div class=heading><h2>Stones</h2><a class=edit-link href='/w?action=edit&section=2'>Edit</a></div><p>{S}{T}",
        ["## Stones\n"],
        ["Edit"],
    ),
    "two edit links": (
        f"<h2>Stones<span>[<a href='?veaction=edit'>edit</a> | <a href='?action=edit'>edit source</a>]</span>"
        f"</h2><p>{S}{T}",
        ["## Stones\n"],
        [],
    ),
    "sphinx admonition": (
        "<div class='admonition warning'><p class=admonition-title>Warning<p>Mind the belt.</div>",
        ["> **Warning**\n>\n> Mind the belt."],
        [],
    ),
    "docusaurus admonition": (
        "<div class='theme-admonition alert alert--info'><div class=admonitionHeading_x><span><svg></svg>"
        "</span>info</div><div><p>Mind the belt.</div></div>",
        ["> **info**\n>\n> Mind the belt."],
        [],
    ),
    "asciidoctor admonition": (
        "<div class='admonitionblock tip'><table><tr><td class=icon><i class='fa icon-tip' title=Tip></i>"
        "<td class=content>Mind the belt.</table></div>",
        ["> **Tip**\n>\n> Mind the belt."],
        [],
    ),
    "alert": ("<div class='alert alert-warning' role=alert>Mind the belt.</div>", ["> Mind the belt."], []),
    "aside as a note": ("<aside class=note><b>Note:</b> Mind the belt.</aside>", ["> **Note:** Mind the belt."], []),
    "definitions": (
        "<dl><dt>Bill<dd>A pick.<dt>Eye<dd>The hole.</dl>",
        ["**Bill**\n\nA pick.\n\n**Eye**\n\nThe hole."],
        [],
    ),
    "accordion": (
        "<div><h3><button aria-expanded=false aria-controls=p1>Is it open?</button></h3><div id=p1 hidden><p>"
        "On Sundays only.</div></div>",
        ["Is it open?", "On Sundays only."],
        [],
    ),
    "tabs by class": (
        "<div class=code-tabs><ul class=tab-list><li class=active>Rye<li>Oats</ul><div class=tab-content>"
        "<pre>sift</pre></div><div class=tab-content style=display:none><pre>roll</pre></div></div>",
        ["**Oats**\n\n```\nroll"],
        [],
    ),
    "material checklist": (
        "<ul class=task-list><li class=task-list-item><label><input type=checkbox checked><span></span>"
        "</label> Dress the stones<li class=task-list-item><label><input type=checkbox><span></span>"
        "</label> Oil the gears</ul>",
        ["- [x] Dress the stones\n- [ ] Oil the gears"],
        [],
    ),
    "comments as a subject": (
        "<div class=section id=comments><h2>Comments</h2><div class=paragraph><p>"
        "Start a line with a semicolon.</p></div><div class=listingblock><pre>; like this</pre></div></div>",
        ["## Comments", "semicolon", "; like this"],
        [],
    ),
    "comments by a class": (
        "<section class='section comments'><h2>Writing comments</h2><p>"
        "Everything after two dashes is ignored, up to the end of the line.<pre>-- like this</pre></section>",
        ["two dashes", "-- like this"],
        [],
    ),
    "wordpress footnote": (
        f"<p>{S}<sup data-fn=u1 class=fn><a href=#u1 id=u1-link>1</a></sup>{T}<ol class=wp-block-footnotes>"
        f"<li id=u1>By the heirs. <a href=#u1-link><img class=emoji alt=↩ src=e.svg>︎</a></ol>",
        ["1962[^1] and", "[^1]: By the heirs.\n"],
        ["↩"],
    ),
    "footnote as a button": (
        f"<p>{S}<button class=footnote-button aria-describedby=n1>1</button>{T}<div id=n1 role=doc-footnote>"
        f"By the heirs.</div>",
        ["1962[^1] and", "[^1]: By the heirs."],
        [],
    ),
    "unlinked mark": (f"<p>{S}<sup class=footnote-ref>2</sup>{T}", [], ["19622", "1962²"]),
    "distill note": (f"<p>{S}<d-footnote>By the heirs.</d-footnote>{T}", ["1962[^1] and", "[^1]: By the heirs."], []),
    "aside in a sentence": (f"<div>{S}<span class=aside-note>By the heirs.</span>{T}</div>", ["1962[^1] and"], []),
    "sidenote in a wrapper": (
        f"<p>{S}<span class=sidenote><label class=sidenote-label>*</label><span class=sidenote-content>"
        f"<span class=sidenote-paren>(</span>By the heirs.<span class=sidenote-paren>)</span></span></span>{T}",
        ["1962[^1] and"],
        [],
    ),
    "tooltip by description": (
        f"<p>{S} <span aria-describedby=t>by hand</span><span id=t class=hint-bubble>With a crane.</span>{T}",
        ["by hand[^1] and"],
        [],
    ),
    "tooltip in camel case": (
        f"<p>{S} <span class=glossaryTerm>by hand<span class=glossaryTooltip>With a crane.</span></span>{T}",
        ["by hand[^1] and"],
        [],
    ),
    "a list that counts down": (
        "<ol reversed><li>Sift the flour well<li>Grind the grain slowly</ol>",
        ["2. Sift", "1. Grind"],
        [],
    ),
    "a list that jumps": (
        "<ol><li>Sift the flour well<li value=7>Grind the grain slowly<li>Rest a while</ol>",
        ["1. Sift", "7. Grind the grain slowly\n8. Rest"],
        [],
    ),
    "lists in wrappers": (
        "<div><ul><li>Sift the flour well</ul></div><div><ul><li>Grind the grain slowly</ul></div>",
        ["<!-- -->"],
        [],
    ),
    "bold beside cjk": (f"<p>{S}这是<b>「重点」</b>内容{T}", ["<strong>「重点」</strong>"], []),
    "icon font by style": (
        f"<p><span style=\"font-family:'Material Icons'\">check_circle</span>{S}{T}",
        [],
        ["check_circle"],
    ),
    "emoji element": (
        f"<p>{S} <img class=wp-smiley src=s.png alt=':)'> <g-emoji>🌾</g-emoji>{T}",
        [":) 🌾"],
        ["s.png"],
    ),
    "rows by a style sheet": (
        "<style>.fact{display:flex}.k{display:inline-block}</style><div class=fact><span>"
        "Weight of a stone</span><span>900 kilograms</span></div>",
        ["stone 900"],
        [],
    ),
    "cells by role": (
        "<div role=row><span role=cell>Weight of a stone</span><span role=cell>900 kilograms</span></div>",
        ["Weight of a stone", "900 kilograms"],
        ["stone900"],
    ),
    "icon of a library": (f"<p><i class='material-icons-outlined md-18'>info</i>{S}{T}", [], ["info"]),
    "icon by a hidden word": (f"<p><span class='icon' aria-hidden=true>warning</span> {S}{T}", [], ["warning"]),
    "emoji of a forum": (f"<p>{S} <img src=/e/tada.png title=:tada: class=emoji alt=🎉 width=20>{T}", ["🎉 and"], []),
    "cells with pictures": (
        "<table><tr><th>Stone<th>Dressed<tr><td>Upper<td><img src=/i/a.png alt=Yes><tr><td>Lower<td>"
        "<img src=/i/b.png alt=No></table>",
        ["| Upper | Yes |"],
        [],
    ),
    "cells with a labelled span": (
        "<table><tr><th>Stone<th>Dressed<tr><td>Upper<td><span role=img aria-label=Yes class=ok></span><tr>"
        "<td>Lower<td><div title=No class=bad></div></table>",
        ["| Upper | Yes |", "| Lower | No |"],
        [],
    ),
    "boxes by inline style": (
        "<p><span style='display:inline-block;width:9em'>Weight of a stone</span><span>900 kilograms</span>",
        ["stone 900"],
        [],
    ),
    "grid of words": (
        f"<div style='display:inline-flex'><span>grade</span><span>a</span></div><p>{S}{T}",
        [],
        ["gradea"],
    ),
    "drop capital in a box": (
        "<p><span style='display:inline-block;float:left'>Th</span>"
        "e stones were last replaced in the year of the flood.",
        ["The stones were"],
        [],
    ),
    "tabs hidden by a class": (
        "<div><div role=tablist><button role=tab id=t1>Rye</button><button role=tab id=t2>Oats</button></div>"
        "<div role=tabpanel aria-labelledby=t1><p>Sift it twice.</div>"
        "<div role=tabpanel aria-labelledby=t2 class=hidden aria-hidden=true><p>Roll them flat.</div></div>",
        ["**Oats**\n\nRoll them flat."],
        [],
    ),
    "tabs with no roles": (
        "<div class=switcher><div><button data-tab=rye>Rye</button><button data-tab=oats>Oats</button></div>"
        "<div data-panel=rye><pre>sift</pre></div><div data-panel=oats hidden><pre>roll</pre></div></div>",
        ["sift", "roll"],
        [],
    ),
    "tab labels by data": (
        "<div class=tabs><div class=tab data-title=Rye><pre>sift</pre></div>"
        "<div class=tab data-title=Oats style='display:none'><pre>roll</pre></div></div>",
        ["sift", "roll"],
        [],
    ),
    "vitepress container": (
        "<div class='danger custom-block'><p class=custom-block-title>STOP<p>Mind the belt.</div>",
        ["> **STOP**"],
        [],
    ),
    "github alert": (
        "<div class='markdown-alert markdown-alert-note'><p class=markdown-alert-title><svg></svg>Note<p>"
        "Mind the belt.</div>",
        ["> **Note**"],
        [],
    ),
    "aside as a callout": (
        "<aside class='callout callout--warning'><strong>Warning</strong><p>Mind the belt.</aside>",
        ["> Mind the belt."],
        [],
    ),
    "aside with a label": ("<aside aria-label=Warning><p>Mind the belt.</aside>", ["> Mind the belt."], []),
    "docbook note": (
        "<div class=note style='margin-left:1em'><h3 class=title>Note</h3><p>Mind the belt.</div>",
        ["> Mind the belt."],
        [],
    ),
    "callout by data": (
        "<div class='callout flex' data-callout=tip><div class=callout-title>Tip</div><div><p>"
        "Mind the belt.</div></div>",
        ["> Mind the belt."],
        [],
    ),
    "heading named comments": (
        "<h2 id=comments>Comments</h2><p>Use a semicolon.<pre>; like this</pre>",
        ["## Comments", "Use a semicolon."],
        [],
    ),
    "definition named comment": (
        "<dl><dt id=comment>comment<dd>Free text.<dt id=rank>rank<dd>"
        "A whole number that decides the order of the jobs.</dl>",
        ["**comment**\n\nFree text."],
        [],
    ),
    "section with a list": (
        "<section id=comment><h3>comment</h3><ul><li>Type: text<li>Default: none</ul><p>"
        "Free text that is shown beside the job, and that has no effect.</section>",
        ["### comment", "Free text"],
        [],
    ),
    "row named comment": (
        "<table><tr><th>Field<th>Meaning<tr id=comment><td>comment<td>Free text beside the job<tr id=rank>"
        "<td>rank<td>The order of jobs</table>",
        ["| comment | Free text"],
        [],
    ),
    "comment in code": (
        "<pre><div class=line>a = 1</div><div class='line comment'># the first</div></pre>",
        ["a = 1\n# the first"],
        [],
    ),
    "language by data": (
        f"<figure data-rehype-pretty-code-figure><pre data-language=python><code>{CODE}</code></pre></figure>",
        ["```python"],
        [],
    ),
    "language of hljs": (f"<pre><code class='hljs python'>{CODE}</code></pre>", ["```python"], []),
    "language by lang": (f"<pre lang=python>{CODE}</pre>", ["```python"], []),
    "copy link after the code": (
        f"<div class=listing><pre>{CODE}</pre><a href=# class=copy>Copy to clipboard</a>"
        f"<span class=lang-label>Shell session</span></div>",
        [CODE],
        ["Copy", "Shell"],
    ),
    "caption in a paragraph": (
        "<div class=figure><img src=a.jpg width=800><p class=caption><span>Figure 2.1: </span>The bill.</div>",
        ["The bill."],
        [],
    ),
    "mathjax by asciimath": (f"<p>{S} <script type='math/tex; mode=inline'>a_1</script>{T}", ["$a_1$"], []),
    "picture beside a source": (f"<p>{S} <span class=math><img src=f.svg alt='r^2'></span>{T}", ["$r^2$"], []),
    "svg with its source": (
        f"<p>{S} <span class=math><svg role=img aria-label='r^2'><title>r^2</title></svg></span>{T}",
        ["$r^2$"],
        [],
    ),
    "hidden mathml and a picture": (
        f"<p>{S} <span><span hidden><math><msup><mi>r</mi><mn>2</mn></msup></math></span>"
        f"<img src=f.png alt=''></span>{T}",
        ["$r^{2}$"],
        [],
    ),
    "single dollars": (f"<p>{S} at $x_i + y_i$ and $\\alpha * \\beta$ {T}", ["$x_i + y_i$", "$\\alpha * \\beta$"], []),
    "prices and emphasis": (f"<p>It costs $5 for *one_two* and US$12 for both{T}", ["\\*one"], []),
    "stacked fraction": (
        f"<p>{S} at <span class=fraction><span class=top>3</span><span class=bottom>12</span></span>{T}",
        ["3/12"],
        [],
    ),
    "bare endnotes": (
        f"<p>{S}<a href=#e1 id=r1><sup>1</sup></a>{T}<footer class=notes><h2>Notes</h2><p id=e1><sup>"
        f"1</sup> By the heirs. <a href=#r1>Back</a></footer>",
        ["1962[^1]", "[^1]: By the heirs."],
        [],
    ),
    "notes with no links": (
        f"<p>{S}{T}<section role=doc-endnotes><ol><li>By the heirs.<li>Or not.</ol></section>",
        ["By the heirs."],
        [],
    ),
    "mark by a class alone": (f"<p>{S}<a class=fn href=#n2>2</a>{T}<p id=n2>By the heirs.", ["1962[^1]"], []),
    "mark with no class": (f"<p>{S}<a href=#note2>2</a>{T}<p id=note2>By the heirs.", ["1962[^1]"], []),
    "sidenote as an aside": (
        f"<div>{S}<sup>1</sup><aside class=sidenote>By the heirs.</aside>{T}</div>",
        ["By the heirs."],
        ["1962By", "19621"],
    ),
    "margin note by another name": (
        f"<p>{S}<span class=note-margin role=complementary>By the heirs.</span>{T}",
        ["1962[^1] and"],
        [],
    ),
    "tooltip in a button": (
        f"<p>{S} <button class=term>by hand<span role=tooltip>With a crane.</span></button>{T}",
        ["by hand[^1] and"],
        [],
    ),
    "tooltip as a popover": (
        f"<p>{S} <dfn>by hand</dfn><span popover id=p>With a crane.</span>{T}",
        ["by hand"],
        ["handWith"],
    ),
    "tooltip with a short name": (
        f"<p>{S} <span class=has-tip>by hand<span class=tip>With a crane.</span></span>{T}",
        ["by hand[^1] and"],
        [],
    ),
    "checklist by aria": (
        "<ul><li role=checkbox aria-checked=true>Dress the stones<li role=checkbox aria-checked=false>"
        "Oil the gears</ul>",
        ["[x] Dress", "[ ] Oil"],
        [],
    ),
    "list under a heading": (
        f"<h2>The books</h2><p>Every apprentice at the mill is asked to read these books in the first"
        f" year.<ol>{LINKS}</ol>",
        ["volume 6"],
        [],
    ),
    "list in a wrapper": (
        f"<p>Every apprentice at the mill is asked to read the following in the first year:<div class=list>"
        f"<ul>{LINKS}</ul></div>",
        ["volume 6"],
        [],
    ),
    "struck beside cjk": (f"<p>{S}時間は<s>「六時」</s>五時です{T}", ["<del>「六時」</del>"], []),
    "embedded drawing": (
        "<figure><embed src=/plan.svg type=image/svg+xml><figcaption>The plan.</figcaption></figure>",
        ["plan.svg"],
        [],
    ),
}


@pytest.mark.parametrize("name", KINDS)
def test_the_markdown_says_what_the_page_says(name):
    markup, wanted, unwanted = KINDS[name]
    page = article(markup)
    assert [part for part in wanted if part not in page["markdown"]] == [], page["markdown"][460:-220]
    assert [part for part in unwanted if part in page["text"] + page["markdown"].replace("[^", "")] == []
