import pytest

from crawler.core.dom.document import Document
from tests.reading import article, shown

START, END, NOTE = "The wheel of the old mill was built in 1887", " and has turned ever since.", "Or so they say."
FOOTNOTES = {
    "pandoc": (
        "<a href=#fn1 class=footnote-ref id=r><sup>1</sup></a>",
        f"<ol><li id=fn1><p>{NOTE}<a href=#r class=footnote-back>↩︎</a></ol>",
    ),
    "mediawiki": (
        "<sup id=r><a href=#cite_note-1><span>[</span>1<span>]</span></a></sup>",
        f"<ol><li id=cite_note-1><span class=mw-cite-backlink><b><a href=#r>^</a></b></span> <span>{NOTE}</span></ol>",
    ),
    "asciidoctor": (
        "<sup class=footnote>[<a id=r href=#_footnotedef_1>1</a>]</sup>",
        f"<div class=footnote id=_footnotedef_1><a href=#r>1</a>. {NOTE}</div>",
    ),
    "substack": (
        "<a class=footnote-anchor id=r href=#footnote-1>1</a>",
        f"<div class=footnote><a id=footnote-1 href=#r>1</a><div><p>{NOTE}</div></div>",
    ),
    "word": ("<a href=#_ftn1 name=r>[1]</a>", f"<p><a href=#r name=_ftn1>[1]</a> {NOTE}"),
    "docutils": (
        "<a class=footnote-reference href=#f id=r>[1]</a>",
        f"<table class=footnote id=f><tr><td class=label><a href=#r>[1]</a><td>{NOTE}</table>",
    ),
    "sphinx": ("<a class=footnote-reference href=#f id=r>1</a>", f"<dl><dt id=f><a href=#r>1</a><dd><p>{NOTE}</dl>"),
    "mdbook": ("<sup><a href=#a>1</a></sup>", f"<div id=a><sup>1</sup><p>{NOTE}</div>"),
    "a star": ("<a href=#star>*</a>", f"<p id=star>{NOTE}"),
    "tufte": (
        f"<label for=a class=margin-toggle>⊕</label><input id=a type=checkbox><span class=marginnote>{NOTE}</span>",
        "",
    ),
    "latexml": (
        f"<span class=ltx_note><sup class=ltx_note_mark>1</sup><span class=ltx_note_outer>"
        f"<span class=ltx_note_content><sup class=ltx_note_mark>1</sup><span class=ltx_note_type>"
        f"footnote: </span>{NOTE}</span></span></span>",
        "",
    ),
    "a numbered sidenote": (
        f"<sup>1</sup><small class=sidenote><span class=sidenote-number>1</span> {NOTE}</small>",
        "",
    ),
    "a tooltip": (f"<span role=tooltip hidden>{NOTE}</span>", ""),
    "a popover": (f"<span class=term><span class=tooltip-content>{NOTE}</span></span>", ""),
}


@pytest.mark.parametrize("name", FOOTNOTES)
def test_a_note_is_a_block_of_its_own_and_a_footnote_in_markdown(name):
    mark, notes = FOOTNOTES[name]
    page = article(f"<p>{START}{mark}{END}</p>", notes)
    assert {START + END, NOTE} <= set(page["text"].splitlines())
    assert {f"{START}[^1]{END}", f"[^1]: {NOTE}"} <= set(page["markdown"].splitlines())
    for block in page["blocks"]:
        text, source = page["text"][block["start"] : block["end"]], page.source[slice(*block["source"])]
        assert (source[:3], source[-3:]) == (text[:3], text[-3:])


def test_marks_side_by_side_leave_nothing_behind():
    marks = "<sup><a href=#a>1</a>,<a href=#b>2</a></sup><sup>,</sup><sup><a href=#a>1</a></sup>"
    assert shown(f"<p>Rye {marks}.</p><p id=a>One<p id=b>Two") == ["Rye.", "One", "Two"]


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("<p>See step <a href=#s>2</a>.<p id=s>Sift it.", "See step 2."),
        ("<p>As [<a href=#b>3</a>] shows.<p id=b>A book.", "As [3] shows."),
        ("<p>In 1887<a class=footnote-ref href=#fn9>9</a>.", "In 1887[9]."),
        ("<p>The <span class=tooltip title=Tip>sluice</span> is shut.", "The sluice is shut."),
        ("<p><span class=footnote>Prices may change.</span>", "Prices may change."),
    ],
)
def test_what_calls_no_note_stays_in_its_sentence(source, text):
    block = Document(source).blocks[0]
    assert (block.text, block.calls) == (text, ())
