import re
import shutil
from itertools import pairwise

import pytest
from markdown_it import MarkdownIt
from parsel import Selector

import crawler
from crawler.core.render.chunks.pieces import Size
from crawler.core.render.recorded import RecordedPassage
from crawler.tools.export.chunks import Chunker, read_size
from crawler.tools.export.exporting import Request, export
from tests.conftest import ROOT
from tests.web import Output, prose

URL = "https://example.org/guide"
TABLE = (
    "<table><tr><th>Grain<th>Yield" + "".join(f"<tr><td>grain {n}<td>{n} <b>tons</b>" for n in range(30)) + "</table>"
)


def rendered(markdown):
    return Selector(MarkdownIt("commonmark").enable("table").render(markdown))


@pytest.fixture(scope="module")
def chunks(tmp_path_factory):
    profile = tmp_path_factory.mktemp("profile") / "all.toml"
    profile.write_text('extends = "verbatim"\nadd = ["tables"]')

    def chunks(html, size=1000, archived=True, change=lambda record: record):
        page = crawler.distill(html, URL, profile=profile)

        class Passages:
            def read(self, record):
                return RecordedPassage(record, page.document if archived else None), None

        size = Size(size) if isinstance(size, int) else size
        return list(Chunker(Passages(), size).chunks(change(page.to_dict())))

    return chunks


def test_a_section_is_a_chunk_with_its_headings_markdown_and_source(chunks):
    html = (
        '<h1>Grain</h1><p>Intro.<h2 id="rye">Rye</h2><h3>Soil</h3><p>Very <b>poor</b>.<h2>Oats</h2><p>Wet &amp; cool.'
    )
    assert [(c["url"], c["headings"], c["markdown"], html[slice(*c["source"])]) for c in chunks(html)] == [
        (URL, ["Grain"], "# Grain\n\nIntro.", "Grain</h1><p>Intro."),
        (f"{URL}#rye", ["Grain", "Rye", "Soil"], "## Rye\n\n### Soil\n\nVery **poor**.", html[html.index("Rye") : -31]),
        (URL, ["Grain", "Oats"], "## Oats\n\nWet & cool.", "Oats</h2><p>Wet &amp; cool."),
    ]


@pytest.mark.parametrize(
    ("heading", "fragment"),
    [
        ('<section id="rye"><span id="id7"></span><h2>Rye<a href="#rye"></a></h2>', "#rye"),
        ('<h2 id="s1"><span id="rye"></span>Rye<a href="#rye"></a></h2>', "#rye"),
        ('<a name="rye"></a><h2>Rye</h2>', "#rye"),
        ('<h2><a name="seigle d\'été">Rye</a></h2>', "#seigle%20d'%C3%A9t%C3%A9"),
        ('<div id="content"><h2>Rye</h2>', ""),
        ('<p id="twice">Before.<h2 id="twice">Rye</h2>', ""),
    ],
)
def test_the_fragment_leads_to_the_heading(chunks, heading, fragment):
    assert chunks(f"<p>Intro.</p>{heading}<p>Poor soil.")[-1]["url"] == URL + fragment


def test_a_page_of_a_pdf_is_the_fragment(chunks):
    def paged(record):
        return record | {"blocks": [block | {"page": 1 + at // 2} for at, block in enumerate(record["blocks"])]}

    found = chunks('<h2 id="a">Rye</h2><p>Poor.<h2>Oats</h2><p>Wet.', change=paged)
    assert [chunk["url"] for chunk in found] == [f"{URL}#page=1", f"{URL}#page=2"]


@pytest.mark.parametrize("archived", [True, False])
def test_a_long_table_is_cut_between_rows_and_repeats_its_header(chunks, archived):
    found, rows = chunks(f"<h2>Yields</h2>{TABLE}<p>That is all.", 120, archived), []
    assert len(found) > 4
    for chunk in found:
        table = rendered(chunk["markdown"])
        assert table.css("th::text").getall() == ["Grain", "Yield"]
        assert "Grain\nYield\ngrain" in chunk["text"] and len(chunk["text"]) <= 120
        rows += [row.css("td").xpath("string()").getall() for row in table.css("tbody tr")]
    assert rows == [[f"grain {n}", f"{n} tons"] for n in range(30)]


def test_a_cell_that_spans_rows_is_in_each_chunk_of_them(chunks):
    rows = "".join(f"<tr><td>field number {n}" for n in range(1, 20))
    found = chunks(f"<table><tr><th>Grain<th>Field<tr><td rowspan=20>Rye<td>field number 0{rows}</table>", 100)
    assert [rendered(chunk["markdown"]).css("td::text").get() for chunk in found] == ["Rye"] * len(found) != ["Rye"]


@pytest.mark.parametrize("archived", [True, False])
def test_a_long_listing_reopens_its_fence_and_keeps_its_indents(chunks, archived):
    code = "\n".join(f"def mill{n}():\n    return '```' * {n}" for n in range(20))
    found = [
        rendered(chunk["markdown"]) for chunk in chunks(f'<pre class="language-python">{code}</pre>', 70, archived)
    ]
    assert "".join(part.css("pre code::text").get() for part in found) == code + "\n"
    assert {part.css("code::attr(class)").get() for part in found} == {"language-python" if archived else None}


def test_a_row_a_formula_and_a_short_listing_are_never_cut(chunks):
    tex, code = " + ".join(f"x_{n}. Y" for n in range(30)), "a = 1\nb = 2\n" * 7
    formula = f'<script type="math/tex">{tex}</script>'
    html = (
        f"<p>{prose(1)} We have {formula} here.<pre>{code}</pre><table><tr><th>A<th>B<tr><td>{prose(2)}<td>end</table>"
    )
    found = chunks(html, 100)
    assert [chunk["text"] for chunk in found if len(chunk["text"]) > 100] == [f"${tex}$", f"A\nB\n{prose(2)}\nend"]
    assert any(code.strip() in chunk["text"] for chunk in found)


def test_a_long_paragraph_is_cut_between_sentences_with_its_markup_closed(chunks):
    html = f'<h2>Mills</h2><p><a href="/m"><b>{prose(1, 12)}</b></a>'
    first, *rest = chunks(html, 200)
    assert first["text"].startswith("Mills\n\nThe")
    assert " ".join(chunk["text"] for chunk in [first, *rest]) == f"Mills\n\n{prose(1, 12)}"
    for chunk in rest:
        assert re.fullmatch(r"The .*\.", chunk["text"])
        assert rendered(chunk["markdown"]).css("a strong::text").get() == chunk["text"] == html[slice(*chunk["source"])]


def test_items_keep_their_numbers_and_small_ones_are_joined(chunks):
    found = chunks("<ol start=3>" + "".join(f"<li>Step {n} is short" for n in range(3, 63)), 200)
    assert all(50 <= len(chunk["text"]) <= 200 for chunk in found)
    for chunk in found:
        assert rendered(chunk["markdown"]).css("ol::attr(start)").get() == chunk["text"].split()[1]


def test_pictures_stay_with_their_section_and_notes_are_text(chunks):
    call = '<sup><a href="#fn1" role="doc-noteref">1</a></sup>'
    note = '<h2>Notes</h2><section role="doc-endnotes"><ol><li id="fn1">Mostly.</ol></section>'
    found = chunks(f'<article><h2>Rye</h2><p>Poor{call} soil.</p><img src="rye.jpg" alt="Rye">{note}</article>')
    assert [chunk["markdown"] for chunk in found] == [
        "## Rye\n\nPoor soil.\n\n![Rye](https://example.org/rye.jpg)",
        "## Notes\n\n1. Mostly.",
    ]


def test_equal_chunks_have_ids_of_their_own_which_other_sections_do_not_change(chunks):
    twice = "<h2>Note</h2><p>Mind the wheel." * 2
    ids = [chunk["id"] for chunk in chunks(twice)]
    assert len(set(ids)) == 2
    assert [chunk["id"] for chunk in chunks(f"<p>New.{twice}")][1:] == ids


def test_an_edit_of_any_paragraph_changes_one_or_two_chunks(chunks):
    paragraphs = [prose(number, 1 + number % 4) for number in range(30)]
    before = {chunk["id"] for chunk in chunks("<p>" + "<p>".join(paragraphs))}
    for at in range(30):
        edited = [
            text + " It has rained for a week, and the river is high." * (n == at) for n, text in enumerate(paragraphs)
        ]
        assert 1 <= len({chunk["id"] for chunk in chunks("<p>" + "<p>".join(edited))} - before) <= 2


@pytest.mark.parametrize("mask", ["XXX", "[a name]"])
def test_what_a_step_has_masked_does_not_come_back_from_the_archive(chunks, mask):
    found = chunks("<p>Ask <b>Ann</b>.<p>Or not.", change=lambda r: r | {"text": r["text"].replace("Ann", mask)})
    assert rendered(found[0]["markdown"]).css("p::text").getall() == [f"Ask {mask}.", "Or not."]


def test_a_size_in_tokens_ignores_the_file_s_own_limit(chunks, tmp_path):
    from tokenizers import Tokenizer, Truncation, models, pre_tokenizers

    tokenizer = Tokenizer(models.WordLevel({"?": 0}, unk_token="?"))
    tokenizer.pre_tokenizer, tokenizer.truncation = pre_tokenizers.WhitespaceSplit(), Truncation(max_length=8)
    (tmp_path / "tokenizer.json").write_text(tokenizer.to_str(), "utf-16")
    counts = [len(chunk["text"].split()) for chunk in chunks(f"<p>{prose(1, 20)}", read_size(50, tmp_path))]
    assert (max(counts), sum(counts)) == (44, 440)
    (tmp_path / "vocab.txt").write_text("rye\noats")
    with pytest.raises(crawler.SitemillError, match=r"vocab\.txt is not a tokenizer\.json"):
        read_size(50, tmp_path / "vocab.txt")


def test_a_folder_of_the_first_release_gives_chunks_even_without_its_archive(tmp_path, exported):
    shutil.unpack_archive(ROOT / "tests/stored/format-1/output.zip", out := tmp_path / "out")
    found = exported(out, form="chunks")
    assert [(c["text"], c["warc"], c["page_type"]) for c in found] == [
        (record["text"], record["warc"], None) for record in Output(out).records
    ]
    for archive in out.glob("*.warc.gz"):
        archive.unlink()
    assert exported(out, form="chunks") == found
    assert "could not be read from the archive" in export(out, Request(str(tmp_path / "c"), "chunks"))[-1]


@pytest.mark.xdist_group("manual")
def test_the_chunks_of_a_crawl_follow_one_another(manual, exported):
    found = [chunk for chunk in exported(manual.out, form="chunks") if chunk["url"].endswith("guide.html#mill")]
    assert len(found) > 4
    assert all(one["source"][1] < other["source"][0] for one, other in pairwise(found))
