"""A small PDF, and what comes out of it."""

import os
import random
import shutil
import textwrap

import pytest

import crawler
from crawler.core.errors import PageError, SitemillError
from tests.documents import HEIGHT, WIDTH, lines, locked, paragraph, pdf, report, rule, scan, shade, table, text
from tests.web import prose

A, B, C = (prose(name) for name in "abc")
ROWS = [
    ["Ward", "Voters", "Share"],
    ["North end", "1,204", "41%"],
    ["Harbour", "980", "33%"],
    ["Old mill", "771", "26%"],
]


def read(*pages, **options):
    return crawler.distill(pdf(*pages, **options))


def texts(page):
    return [page["text"][block["start"] : block["end"]] for block in page["blocks"]]


def headings(page):
    return [line for line in page["markdown"].split("\n") if line.startswith("#")]


def cells(page):
    return [[found["headers"], *found["rows"]] for found in page["tables"]]


def test_a_pdf_is_read_like_a_page():
    info = {"Title": "The mill", "Author": "Zoë Marsh; Tom Reed", "CreationDate": "D:20240305100000+01'00'"}
    page = read(text(70, 100, "The mill", 20, "bold") + paragraph(70, 130, A) + paragraph(70, 220, B), info=info)
    assert (page["title"], page["language"], page["text"]) == ("The mill", "en", f"{A}\n\n{B}")
    assert page["markdown"] == f"# The mill\n\n{A}\n\n{B}"
    assert page["metadata"]["authors"] == ["Zoë Marsh", "Tom Reed"]
    assert page["metadata"]["published"] == "2024-03-05T10:00:00+01:00"
    assert page.source[slice(*page["sentences"][0]["source"])] == A[: A.index(".") + 1]
    assert (page["origin"]["content_type"], page["origin"]["file"], page["warnings"]) == ("application/pdf", None, [])


def test_a_title_that_a_program_made_up_gives_way_to_the_one_shown():
    info = {"Title": "Microsoft Word - final_v2.doc", "Author": "admin"}
    page = read(text(70, 100, "Draft") + text(70, 140, "The mill", 20) + paragraph(70, 170, A), info=info)
    assert (page["title"], page["metadata"]["authors"]) == ("The mill", [])
    assert page["markdown"] == f"Draft\n\n# The mill\n\n{A}"


@pytest.mark.parametrize(
    ("keys", "box"),
    [
        ("", [100, 192, 160, 202]),
        ("/CropBox [50 0 600 750]", [50, 142, 110, 152]),
        ("/Rotate 90", [HEIGHT - 202, 100, HEIGHT - 192, 160]),
        ("/Rotate 180", [WIDTH - 160, HEIGHT - 202, WIDTH - 100, HEIGHT - 192]),
    ],
)
def test_a_block_has_its_page_and_its_box_as_a_viewer_shows_it(keys, box):
    block = read(paragraph(70, 300, A), text(100, 200, "Ten signs.", 10, "mono"), page_keys=keys)["blocks"][-1]
    assert (block["page"], block["box"]) == (2, pytest.approx(box, abs=0.5))


@pytest.mark.parametrize("matrix", ["0 1 -1 0 800 0", "-1 0 0 -1 600 800", "0 -1 1 0 -300 800", "0.5 0 0 0.5 9 9"])
def test_a_page_that_is_drawn_turned_or_scaled_reads_the_same(matrix):
    page = read(f"{matrix} cm " + paragraph(70, 230, A) + table(320, ROWS))
    assert (texts(page)[0], cells(page)) == (A, [ROWS])


def test_heads_feet_and_page_numbers_are_template():
    page = crawler.distill(report(4))
    assert len(texts(page)) == 16 and "parish" not in page["text"] and "Page" not in page["text"]
    assert page.selection.reasons.count("template") == 8
    assert [block["page"] for block in page["blocks"]] == [number for number in (1, 2, 3, 4) for _ in range(4)]
    assert "Page 2 of 4" in crawler.distill(report(4), profile="verbatim")["text"]


def test_heads_may_alternate_and_name_their_section():
    names = ["Mills", "Wheels", "Mills", "Wheels", "Mills", "Sluices"]
    pages = [
        text(70, 40, name, 9) + paragraph(70, 200, prose(number)) + text(290, 770, roman, 9)
        for number, (name, roman) in enumerate(zip(names, ["i", "ii", "iii", "iv", "v", "vi"], strict=True))
    ]
    assert texts(read(*pages)) == [prose(number) for number in range(6)]


def test_what_only_resembles_a_head_stays():
    pages = [text(70, 60, f"Step {n}", 18, "bold") + text(70, 90, f"Turn the wheel {n} times.") for n in (1, 2, 3)]
    assert read(*pages)["markdown"].split("\n\n")[2:] == [
        *("# Step 2", "Turn the wheel 2 times.", "# Step 3", "Turn the wheel 3 times.")
    ]


def test_a_watermark_goes():
    mark = "q 0.7 0.7 -0.7 0.7 600 -100 cm " + text(100, 300, "DRAFT COPY", 60) + "Q "
    assert texts(read(*(mark + paragraph(70, 400, words) for words in (A, B)))) == [A, B]


def test_a_paragraph_runs_over_a_page_and_past_its_notes():
    rows = textwrap.wrap(long := prose("long", 8), 90)
    first = lines(70, 650, rows[:3]) + text(70, 720, "1 A note at the foot.", 8) + text(290, 770, "1", 9)
    page = read(first, lines(70, 100, rows[3:]) + paragraph(70, 250, B) + text(290, 770, "2", 9))
    assert texts(page) == [long, "1 A note at the foot.", B]
    assert [block["page"] for block in page["blocks"]] == [1, 1, 2]


def test_a_paragraph_that_ends_with_its_page_is_not_joined():
    assert texts(read(paragraph(70, 650, A), paragraph(70, 100, B))) == [A, B]


@pytest.mark.parametrize("is_drawn_across", [False, True])
def test_columns_are_read_one_after_the_other(is_drawn_across):
    rows = textwrap.wrap(long := prose("long", 12), 48)
    half = next(n for n in range(len(rows) // 2, len(rows)) if not rows[n - 1].endswith("."))
    placed = [(60 + 250 * (n >= half), 200 + 14 * (n % half), row) for n, row in enumerate(rows)]
    placed.sort(key=lambda line: line[1] * is_drawn_across)
    assert texts(read(paragraph(60, 100, A, 105) + "".join(text(*line) for line in placed))) == [A, long]


def test_split_words_are_joined_and_compounds_keep_their_hyphen():
    rows = [
        "The water-wheel of the old mill by the river was turned by the stream for the har-",
        "vest, and all who came along the valley to the market stopped to see the water-",
        "wheel, which the miller had bought in the year of the flood from a builder in Anglo-",
        "Norman lands after a good harvest, and which was said to need less than any pre-",
        "and post-war wheel.",
    ]
    joined = read(lines(70, 200, rows))["text"]
    assert all(words in joined for words in ("the harvest,", "the water-wheel,", "Anglo-Norman", "pre- and post-war"))


def test_an_indent_starts_a_paragraph():
    first, second = textwrap.wrap(A, 90), textwrap.wrap(B, 85)
    drawn = (
        lines(70, 100, first)
        + text(90, 100 + 14 * len(first), second[0])
        + lines(70, 114 + 14 * len(first), second[1:])
    )
    assert texts(read(drawn)) == [A, B]


def test_a_space_is_where_the_page_has_a_gap():
    drawn = "BT /roman 11 Tf 70 600 Td (The mill tur) Tj 2.7 Tc (nb) Tj 0 Tc -2.7 Tw ( ) Tj ET"
    assert read(drawn.replace(" -2.7 Tw ( ) Tj", " [245 (y water.)] TJ"))["text"] == "The mill turn by water."


@pytest.mark.parametrize("design", ["grid", "rules", "book", "stripes", "bare"])
def test_a_table_is_found_in_each_design(design):
    page = read(paragraph(70, 100, A) + table(200, ROWS, design) + paragraph(70, 330, B))
    assert cells(page) == [ROWS]
    assert (texts(page)[0], texts(page)[-1]) == (A, B)
    assert page["blocks"][5]["box"][:2] == pytest.approx([225, 225], abs=1)


def test_cells_span_and_wrap():
    drawn = "".join(rule(70, y, 370, y) for y in (100, 140, 180)) + rule(170, 120, 370, 120)
    drawn += "".join(rule(x, 100, x, 180) for x in (70, 170, 370)) + rule(270, 120, 270, 180)
    drawn += text(75, 124, "Ward") + text(255, 114, "Voters") + text(175, 134, "Old") + text(275, 134, "New")
    drawn += lines(75, 154, ["North end and", "the harbour"]) + text(175, 154, "12") + text(275, 154, "15")
    assert cells(read(drawn)) == [[["Ward", "Voters / Old", "Voters / New"], ["North end and the harbour", "12", "15"]]]


@pytest.mark.parametrize("design", ["grid", "book", "bare"])
@pytest.mark.parametrize("head", [ROWS[:1], []])
def test_a_table_that_continues_is_one(design, head):
    more = [["Bridge", "60", "2%"], ["Orchard", "55", "1%"], ["Green", "9", "0%"]]
    page = read(table(640, ROWS, design) + text(290, 770, "1"), table(80, head + more, design) + text(290, 770, "2"))
    assert cells(page) == [ROWS + more]
    assert (page["blocks"][0]["page"], page["blocks"][-1]["page"]) == (1, 2)


def test_a_table_under_its_own_caption_is_another():
    assert cells(read(table(640, ROWS), text(70, 200, "Table 2: Last year") + table(210, ROWS))) == [ROWS, ROWS]


def test_contents_a_framed_note_and_a_chart_are_no_tables():
    contents = "".join(
        text(70, 100 + 14 * n, f"Chapter of the {n}th mill") + text(500, 100 + 14 * n, f"{3 * n + 1}") for n in range(5)
    )
    note = shade(65, 235, 450, 70) + paragraph(70, 250, A)
    chart = table(400, [["", "", "40"], ["", "30", "35"], ["10", "", ""], ["", "", "5"]])
    assert read(contents + note + chart)["tables"] == []


def test_headings_are_known_by_their_look():
    drawn = text(70, 100, "Mills", 20) + paragraph(70, 130, A) + text(70, 220, "1 Wheels", 14, "bold")
    drawn += paragraph(70, 245, B) + text(70, 330, "Paddles", font="bold") + paragraph(70, 344, C)
    drawn += text(70, 430, "Figure 1: A wheel", font="bold") + paragraph(70, 460, A)
    assert headings(read(drawn)) == ["# Mills", "## 1 Wheels", "### Paddles"]


def test_bookmarks_name_headings_that_look_like_text():
    drawn = paragraph(70, 100, A) + text(70, 200, "2. Sluice gates") + paragraph(70, 214, B)
    assert headings(read(drawn)) == []
    assert headings(read(drawn, bookmarks=[("Sluice gates", 1), ("Not on the page", 1)])) == ["# 2. Sluice gates"]


def test_tags_name_headings_and_their_levels():
    drawn = paragraph(70, 100, A, tag=0) + text(70, 200, "Sluice gates", tag=1) + paragraph(70, 214, B, tag=2)
    assert headings(read(drawn, tags=["P", "H3", "P"])) == ["### Sluice gates"]


def test_lists_listings_styles_and_links():
    drawn = paragraph(70, 100, A) + lines(80, 190, ["• Rye", "• Oats"]) + text(100, 218, "– Rolled")
    drawn += shade(80, 246, 3.5, 3.5, 0) + text(90, 251, "Barley")
    drawn += lines(70, 290, ["3. Grind", "4. Sift"]) + lines(70, 340, ["if a < b:", "    mill(a)"], font="mono")
    drawn += (
        text(70, 400, "See") + text(89, 400, "the", font="italic") + text(106, 400, "rules or https://example.org/a.")
    )
    page = read(drawn, links=[((105, 390, 128, 403), "/rules?a=1&b")])
    assert page["markdown"].split("\n\n")[1:] == [
        "- Rye\n- Oats\n  - Rolled\n- Barley",
        "3. Grind\n4. Sift",
        "```\nif a < b:\n    mill(a)\n```",
        "See *the* [rules](/rules?a=1&b) or [https://example.org/a](https://example.org/a).",
    ]


def test_text_stays_text():
    words = '<script>alert("x")</script> &amp; <p data-running>'
    page = read(paragraph(70, 100, A) + text(70, 300, words), info={"Title": "</title><b>Mill"})
    assert (page["title"], texts(page)[-1]) == ("</title><b>Mill", words)


@pytest.fixture(scope="module")
def scanned():
    return scan(pdf(text(70, 100, "The old mill", 22, "bold") + paragraph(70, 150, A)))


def test_a_scan_gets_a_warning_and_a_blank_page_does_not(scanned):
    assert (crawler.distill(scanned)["warnings"], crawler.distill(scanned)["text"]) == (["needs-ocr"], "")
    assert read(paragraph(70, 100, A), "")["warnings"] == []


@pytest.mark.skipif(not shutil.which("tesseract") and not os.environ.get("CI"), reason="there is no tesseract")
def test_tesseract_reads_a_scan(scanned):
    page = crawler.distill(scanned, ocr="eng")
    assert (page["title"], page["text"], page["warnings"]) == ("The old mill", A, [])
    assert page["blocks"][0]["box"][:2] == pytest.approx([70, 141], abs=3)
    with pytest.raises(SitemillError, match=r"Tesseract has no language 'xyz'; it has: .*eng"):
        crawler.distill(scanned, ocr="eng+xyz")


def test_ocr_without_tesseract_says_what_to_install(scanned, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(SitemillError, match="install Tesseract"):
        crawler.distill(scanned, ocr="eng")


@pytest.mark.parametrize(
    ("body", "error"),
    [
        (report(3)[:2500], "damaged: it is cut short"),
        (report(3)[:-300], "damaged: it is cut short"),
        (b"%PDF-1.7\nnothing\n%%EOF", "damaged: it is no valid PDF"),
        (locked(), "encrypted: it needs a password"),
    ],
    ids=["half", "no end", "empty", "locked"],
)
def test_a_bad_file_names_its_fault(body, error):
    with pytest.raises(PageError, match=error):
        crawler.distill(body)


@pytest.mark.parametrize("around", [(b"\r\n", b""), (b"<b>Warning</b>: line 3\n", b"<html></html>")])
def test_what_a_script_prints_around_the_file_is_passed_over(around):
    assert crawler.distill(pdf(paragraph(70, 100, A)).join(around))["text"] == A


def scattered(seed):
    """Give a page of words, rules and shades at random places on a coarse grid, and its words."""
    pick, drawn, words = random.Random(seed), "", []
    for x, y in pick.sample([(x, y) for x in range(60, 540, 60) for y in range(160, 400, 12)], pick.randint(1, 150)):
        words.append(pick.choice(["mill{}", "Mill{}.", "9{}7"]).format(len(words)))
        drawn += text(x, y, words[-1], pick.choice([8, 9, 9, 9, 11]), pick.choice(["roman"] * 5 + ["bold", "mono"]))
    for _ in range(pick.choice([0, 4, 30])):
        x, y, right = pick.randrange(55, 300, 60), pick.randrange(150, 400, 12), pick.choice([355, 535])
        drawn = pick.choice([rule(55, y, right, y), rule(x, 150, x, y), shade(x, y, right - x, 12)]) + drawn
    return drawn, words


@pytest.mark.parametrize("seed", range(40))
def test_no_layout_loses_or_repeats_a_word(seed):
    drawn, words = scattered(seed)
    assert sorted(crawler.distill(pdf(drawn), profile="verbatim")["text"].split()) == sorted(words)


def test_hebrew_is_read_from_the_right():
    font = "/Type /Font /Subtype /Type1 /BaseFont /Helvetica /FirstChar 32 /LastChar 99 /Widths [" + "500 " * 68 + "]"
    font += " /Encoding <</Differences [97 /uni05D0 /uni05D1 /uni05D2]>>"
    drawn = text(300, 200, "cb 2024 cba", font="own")
    assert read(drawn, font=font)["text"] == "אבג 2024 בג"


def test_pages_with_only_a_line_at_the_top_keep_it():
    assert texts(read(*(text(70, 40, f"Minutes {n}") for n in (1, 2, 3)))) == ["Minutes 1", "Minutes 2", "Minutes 3"]


def test_a_sentence_that_ends_in_its_pages_number_stays():
    pages = (text(70, 60, f"The miller has now ground the rye of sack {n}") + paragraph(70, 200, A) for n in (1, 2, 3))
    assert read(*pages)["text"].count("rye of sack") == 3


def test_a_bare_table_goes_on_in_the_next_column_beside_prose():
    rows = [["Sack", "Weight"], *([f"No. {n}", f"{n * 37 % 90} kg"] for n in range(36))]
    left, right = table(100, rows[:31], "bare", (60, 160, 260)), table(100, rows[31:], "bare", (320, 420, 520))
    page = read(left + right + paragraph(320, 260, long := prose("long", 12), 48))
    assert (cells(page), texts(page)[-1]) == ([rows], long)
