"""An office file gives what its reader sees. LibreOffice saved draft.doc and slides.ppt.gz, from texts of ours."""

import gzip
import io
from pathlib import Path
from zipfile import ZipFile

import pytest

import crawler
from crawler.core.errors import PageError
from tests import documents
from tests.documents import OPENING, relations, zipped

HERE = Path(__file__).parent
RENT, POND = "The rent is twenty pounds. It is due in May.", "The pond holds 4 × 10⁵ litres of H₂O"


def changed(body, name, start, end, inner, parts=()):
    """Put ``inner`` between two marks of a part."""
    archive = ZipFile(io.BytesIO(body))
    found = {name: archive.read(name).decode() for name in archive.namelist()}
    before, after = found[name].partition(start)[0], found[name].rpartition(end)[2]
    return zipped(found | {name: before + start + inner + end + after} | dict(parts))


def docx():
    def run(text, look=""):
        return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'

    up, down = (f'<w:vertAlign w:val="{way}script"/>' for way in ("super", "sub"))
    note = '<w:r><w:rPr><w:vanish/></w:rPr><w:footnoteReference w:id="2"/></w:r>'
    box = f"<w:r><w:pict><w:txbxContent><w:p>{run('Mind the step.')}</w:p></w:txbxContent></w:pict></w:r>"
    drafting = '<w:pPr><w:pStyle w:val="Later"/></w:pPr>'
    paragraphs = [
        run("The rent is twenty pounds.") + run(" SECRET", "<w:vanish/>") + note
        + run(" SECRET", '<w:rStyle w:val="Aside"/>') + run(" It is due in May.", '<w:vanish w:val="0"/>'),
        drafting + run("SECRET"),
        run("The pond holds 4 × 10") + run("5", up) + run(" litres of H") + run("2", down) + run("O"),
        run("The gate is ") + box + run("narrow."),
    ]  # fmt: skip
    styles = "".join(f'<w:style w:styleId="{name}"><w:rPr><w:vanish/></w:rPr></w:style>' for name in ("Aside", "Draft"))
    styles += '<w:style w:styleId="Later"><w:basedOn w:val="Draft"/></w:style>'
    parts = {
        "word/styles.xml": f'<w:styles xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">{styles}</w:styles>',
        "word/_rels/document.xml.rels": relations(("styles", "styles.xml"), ("footnotes", "footnotes.xml")),
    }
    inner = "".join(f"<w:p>{paragraph}</w:p>" for paragraph in paragraphs)
    return changed(documents.docx(), "word/document.xml", "<w:body>", "</w:body>", inner, parts)


def odf(kind, styles, body):
    names = {n: n for n in ("office", "style", "text", "table", "presentation")} | {"draw": "drawing"}
    names = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{full}:1.0"' for n, full in names.items())
    names += ' xmlns:svg="urn:oasis:names:tc:opendocument:xmlns:svg-compatible:1.0"'
    styles = "".join(
        f'<style:style style:name="{name}" style:family="{family}"><style:{family}-properties {look}/></style:style>'
        for name, family, look in styles
    )
    content = f"<office:automatic-styles>{styles}</office:automatic-styles>"
    content += f"<office:body><office:{kind}>{body}</office:{kind}></office:body>"
    content = f"<office:document-content {names}>{content}</office:document-content>"
    return zipped({"mimetype": f"application/vnd.oasis.opendocument.{kind}", "content.xml": content})


def odt():
    span = '<text:span text:style-name="{}">{}</text:span>'.format
    styles = [("off", "text", 'text:display="none"'), ("up", "text", 'style:text-position="33% 58%"')]
    styles += [("down", "text", 'style:text-position="sub"')]
    box = "<draw:frame><draw:text-box><text:p>Mind the step.</text:p></draw:text-box></draw:frame>"
    comment = "<office:annotation><text:p>SECRET</text:p></office:annotation>"
    body = f"<text:p>The rent is twenty pounds.{span('off', ' SECRET')} It is due{comment} in May.</text:p>"
    body += '<text:section text:display="none"><text:p>SECRET</text:p></text:section>'
    body += f"<text:p>The pond holds 4 × 10{span('up', 5)} litres of H{span('down', 2)}O</text:p>"
    return odf("text", styles, body + f"<text:p>The gate is {box}narrow.</text:p>")


RTF = (
    rb"{\rtf1\ansi{\stylesheet{\*\cs15\v Aside;}}\pard The rent is twenty pounds.{\v  SECRET\'e9\u233?} It is"
    rb"\deleted  SECRET\deleted0  due\v SECRET\plain  in May.\par The pond holds 4 \'d7 10\super 5\nosupersub  litres "
    rb"of H{\sub 2}O\par The gate is {\shp{\*\shpinst{\shptxt Mind the step.\par}}}narrow.\par}"
)


@pytest.mark.parametrize("body", [docx(), odt(), RTF, HERE / "draft.doc"], ids=["docx", "odt", "rtf", "doc"])
def test_hidden_text_stays_out_and_an_exponent_keeps_its_value(body):
    page = crawler.distill(body)
    assert ("SECRET" in page.source, "storm" in page.source) == (False, False)
    assert all(words in page["text"] for words in (RENT, POND, "The gate is narrow.", "Mind the step."))


def test_an_e_book_keeps_its_exponents_and_hides_what_it_hides():
    inner = (
        f'<p>{OPENING}</p><p>10<sup>5</sup> litres<span style="display: none">SECRET</span></p><p hidden="">SECRET</p>'
    )
    page = crawler.distill(changed(documents.epub(), "a.xhtml", "<body>", "</body>", inner))
    assert page["text"] == f"{OPENING}\n\n10⁵ litres"


# In the order in which they were made, each with its place in centimetres.
BOXES = [("Wages rose", 14, 8), ("Rents fell", 2, 8), ("Costs", 14, 5), ("Income", 2, 5), ("The year", 2, 1)]
BOXES += [("That is all", 2, 12, 21)]
READ = "The year\n\nIncome\n\nRents fell\n\nCosts\n\nWages rose\n\nThat is all"


def pptx(boxes):
    def box(text, x, y, width=9, keys=""):
        place = f'<a:off x="{x * 360000}" y="{y * 360000}"/><a:ext cx="{width * 360000}" cy="720000"/>'
        return (
            f'<p:sp><p:nvSpPr><p:cNvPr id="1" {keys}/><p:nvPr/></p:nvSpPr><p:spPr><a:xfrm>{place}</a:xfrm></p:spPr>'
            f"<p:txBody><a:p><a:r><a:t>{text}</a:t></a:r></a:p></p:txBody></p:sp>"
        )

    first, name = documents.pptx(), "ppt/slides/slide1.xml"
    other = ZipFile(io.BytesIO(first)).read(name).decode().replace("<p:sld ", '<p:sld show="0" ')
    parts = {"ppt/slides/slide2.xml": other}
    parts["ppt/_rels/presentation.xml.rels"] = relations(*(("slide", f"slides/slide{n}.xml") for n in (1, 2)))
    deck = changed(first, name, "<p:spTree>", "</p:spTree>", "".join(box(*one) for one in boxes), parts)
    slides = '<p:sldId r:id="r0"/><p:sldId r:id="r1"/></p:sldIdLst><p:sldSz cx="9144000" cy="6858000"/>'
    return changed(deck, "ppt/presentation.xml", "<p:sldIdLst>", "</p:presentation>", slides)


def odp():
    box = '<draw:frame svg:x="{1}cm" svg:y="{2}cm" svg:width="{3}cm" svg:height="2cm"><draw:text-box><text:p>{0}'
    box += "</text:p></draw:text-box></draw:frame>"
    body = f"<draw:page>{''.join(box.format(*one, 9) for one in BOXES)}</draw:page>"
    body += f'<draw:page draw:style-name="off">{box.format("SECRET", 1, 1, 9)}</draw:page>'
    return odf("presentation", [("off", "drawing-page", 'presentation:visibility="hidden"')], body)


def test_slides_are_read_as_they_are_shown():
    unseen = [("SECRET", 2, 15, 9, 'hidden="1"'), ("SECRET", 30, 1)]
    assert [shown(deck) for deck in (pptx(BOXES + unseen), odp())] == [READ, READ]
    years = [("Bought", 6, 5, 15), ("Built", 6, 2, 15), ("1990", 2, 5, 3), ("1850", 2, 2, 3)]
    assert shown(pptx(years)) == "1850\n\nBuilt\n\n1990\n\nBought"


def shown(body):
    return "\n\n".join(block.text for block in crawler.distill(body).document.blocks)


def test_a_hidden_slide_of_a_ppt_stays_out_with_its_notes():
    text = shown(gzip.decompress((HERE / "slides.ppt.gz").read_bytes()))
    assert [words in text for words in ("Speaker note", "Thanks", "SECRET slide", "SECRET note")] == [1, 1, 0, 0]


def sheet(*rows):
    def cell(column, number, text):
        return f'<c r="{"ABCDEF"[column]}{number}" t="inlineStr"><is><t>{text}</t></is></c>' if text else ""

    cells = ("".join(cell(x, y, text) for x, text in enumerate(row.split("|"))) for y, row in enumerate(rows, 1))
    inner = "".join(f'<row r="{number}">{row}</row>' for number, row in enumerate(cells, 1))
    return crawler.distill(changed(documents.xlsx(), "xl/a.xml", "<sheetData>", "</sheetData>", inner))


@pytest.mark.parametrize(
    ("rows", "tables"),
    [
        (["Table 1", "In pounds", "", "Plot|2023", "Small|20", "", "Source: the clerk"], [["Plot|2023", "Small|20"]]),
        (
            ["Plot|Rent", "Small|20", "", "Tools", "Tool|Price", "Hoe|5"],
            [["Plot|Rent", "Small|20"], ["Tool|Price", "Hoe|5"]],
        ),
        (
            ["Plot|Rent||Tool|Price", "Small|20||Hoe|5", "Large|35"],
            [["Plot|Rent", "Small|20", "Large|35"], ["Tool|Price", "Hoe|5"]],
        ),
        (
            ["Plot|Rent", "Small|20", "", "North", "Large|35", "Huge|50"],
            [["Plot|Rent", "Small|20", "North|", "Large|35", "Huge|50"]],
        ),
        (["Plot|May||June|July", "Small|20||21|22"], [["Plot|May|June|July", "Small|20|21|22"]]),
    ],
    ids=["titles", "one below another", "side by side", "groups of rows", "groups of columns"],
)
def test_a_sheet_gives_each_of_its_tables_with_its_header(rows, tables):
    page = sheet(*rows)
    found = [["|".join(row) for row in (table["headers"], *table["rows"])] for table in page["tables"]]
    assert found[: len(tables)] == tables
    assert all(text in page["text"] for row in rows for text in row.split("|"))


def test_hidden_rows_columns_and_sheets_of_an_ods_stay_out():
    def row(*cells, keys=""):
        cells = "".join(f"<table:table-cell><text:p>{cell}</text:p></table:table-cell>" for cell in cells)
        return f"<table:table-row {keys}>{cells}</table:table-row>"

    hidden = 'table:visibility="collapse"'
    rows = row("Plot", "SECRET", "SECRET", "Rent") + row("SECRET", 1, 2, 3, keys=hidden) + row("Small", 1, 2, 20)
    body = f'<table:table><table:table-column/><table:table-column table:number-columns-repeated="2" {hidden}/>{rows}'
    body += f'</table:table><table:table table:style-name="off">{row("SECRET", 1)}</table:table>'
    assert shown(odf("spreadsheet", [("off", "table", 'table:display="false"')], body)).split() == [
        *("Plot", "Rent", "Small", "20")
    ]


@pytest.mark.parametrize(
    ("source", "kept"),
    [
        ("".join(f"{'  ' * level}- level {level}\n" for level in range(30)), "level 29"),
        ("Give the page a <title> first.", "a <title> first"),
        ("Between <script> and </script> goes a List<String>.", "<script> and </script> goes a List<String>"),
        ("Put the\n<style> tag in the head.", "Put the <style> tag"),
        ("<textarea> takes several lines.", "<textarea> takes"),
        ("<div>\nA <title> is needed.\n</div>", "A <title> is needed."),
        ("<script>\nSECRET()\n</script>\n\nOne<br>two <b>loaves</b>", "One\ntwo loaves"),
    ],
    ids=range(7),
)
def test_nothing_in_markdown_swallows_what_follows(source, kept):
    text = crawler.distill(f"# Notes\n\n{source}\n\n{OPENING}\n".encode(), "https://example.org/a.md")["text"]
    assert (kept in text, text.endswith(OPENING), "SECRET" in text) == (True, True, False)


def test_markdown_that_is_nested_too_deeply_is_refused():
    with pytest.raises(PageError, match="nested too deeply"):
        crawler.distill(f"# Notes\n\n{'> ' * 300}Rye\n\nOats\n".encode(), "https://example.org/a.md")
