"""A PDF gives what its reader sees."""

import os
import shutil
import textwrap
import zlib

import pytest

import crawler
from crawler.core.documents.pdf.xmp import xmp_properties
from tests.core.documents.test_pdf import A, B, cells, read, texts
from tests.documents import HEIGHT, LEADING, WIDTH, lines, paragraph, pdf, rule, scan, shade, table, text

SECRET = text(70, 300, "SECRET words")
FORM = "/Subtype /Form /BBox [0 0 600 800]"
LAYERS = {
    "extra": ["<</Type /OCG /Name (Draft)>>", "<</Type /OCG /Name (Final)>>"],
    "catalog": "/OCProperties <</OCGs [3 0 R 4 0 R] /D <</OFF [3 0 R]>>>>",
    "resource_keys": "/Properties <</off 3 0 R /on 4 0 R>> /ExtGState <</clear <</ca 0>>>>",
}


@pytest.mark.parametrize(
    "drawn",
    [
        f"3 Tr {SECRET}",
        f"1 g {SECRET}",
        f"0 0 0 0.02 k {SECRET}" + rule(60, 297, 300, 297),
        f"/clear gs {SECRET}",
        shade(60, 280, 200, 30, 0.3) + f"0.3 g {SECRET}",
        SECRET + shade(60, 280, 200, 30, 0),
        SECRET + shade(60, 280, 200, 30, 1),
        f"/OC /off BDC {SECRET} EMC",
        f"/OC /off BDC {text(70, 100, 'SECRET words')} EMC",
        "/OC /off BDC /x0 Do EMC",
        "/x1 Do",
        text(70, 300, "SECRET words", 0.5),
    ],
    ids=range(12),
)
def test_text_that_no_reader_sees_stays_out(drawn):
    resources = [(FORM, SECRET.encode()), (f"{FORM} /OC 3 0 R", SECRET.encode())]
    assert read(f"/OC /on BDC {paragraph(70, 100, A)} EMC {drawn}", resources=resources, **LAYERS)["text"] == A


@pytest.mark.parametrize("keys", ["", "/Rotate 90", "/CropBox [30 40 580 780]"])
def test_white_text_on_a_dark_ground_and_outlined_text_stay(keys):
    drawn = shade(60, 280, 200, 30, 0.2) + "1 g " + text(70, 300, "On the dark, a word.") + text(70, 500, "SECRET")
    page = read(paragraph(70, 100, A) + drawn + "2 Tr " + text(70, 400, "In outline."), page_keys=keys)
    assert texts(page) == [A, "On the dark, a word.", "In outline."]


@pytest.mark.parametrize("order", ["{picture} 3 Tr {words}", "{words} {picture}", "{picture} /clear gs {words}"])
def test_the_text_of_a_scan_stays_but_not_what_stands_beside_it(order):
    words = paragraph(70, 150, A)
    drawn = order.format(picture=f"q {WIDTH} 0 0 {HEIGHT} 0 0 cm /x0 Do Q", words=words) + " 3 Tr " + SECRET
    page = crawler.distill(scan(pdf(words), drawn, **LAYERS))
    assert (page["text"], page["warnings"]) == (A, [])


def test_the_values_of_a_form_follow_their_labels():
    fields = {
        "Boat: ________": "/FT /Tx /V (Grey Heron)",
        "Insured:": "/FT /Btn /V /Yes /AS /Yes /AP <</N <</Yes 2 0 R>>>>",
        "Berth:": "/FT /Ch /Ff 131072 /V (n) /Opt [[(s) (South)] [(n) (North)]]",
        "Code:": "/FT /Tx /Ff 8192 /V (SECRET)",
        "Clerk:": "/FT /Tx /F 2 /V (SECRET)",
    }
    extra = [
        f"<</Type /Annot /Subtype /Widget /T (f{n}) /Rect [110 {495 - 40 * n} 300 {511 - 40 * n}] {keys}>>"
        for n, keys in enumerate(fields.values())
    ]
    named = " ".join(f"{3 + n} 0 R" for n in range(len(fields)))
    labels = "".join(text(70, 300 + 40 * n, label) for n, label in enumerate(fields))
    page = read(
        paragraph(70, 100, A) + labels, extra=extra, annotations=named, catalog=f"/AcroForm <</Fields [{named}]>>"
    )
    assert " ".join(page["text"].split()) == f"{A} Boat: Grey Heron Insured: ☒ Berth: North Code: Clerk:"


@pytest.mark.parametrize(("x", "first", "step"), [(44, 1, 1), (44, 98, 1), (540, 1, 1), (44, 5, 5)])
def test_line_numbers_stay_out(x, first, step):
    rows = textwrap.wrap(words := " ".join([A, B] * 2), 80)
    numbers = (text(x, 100 + LEADING * n, str(n + first), 8) for n in range(0, len(rows), step))
    assert read("".join(numbers) + lines(70, 100, rows))["text"] == words


def test_the_numbers_of_rows_and_of_items_stay():
    rows = [["No", "Ward", "Share"], *([str(n), f"north end {n}", f"{n}0%"] for n in range(1, 7))]
    assert cells(read(table(100, rows, "bare"))) == [rows]
    items = [f"To hear the report of the clerk on the repair of bridge {name}" for name in "ABCDEF"]
    assert "6" in read(lines(50, 100, list("123456")) + lines(80, 100, items))["text"]


XMP = """<?xpacket begin="" id="W5M0MpCehiHzreSzNTczkc9d"?><x:xmpmeta xmlns:x="adobe:ns:meta/">
<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:dc="http://purl.org/dc/elements/1.1/">
<r:Description xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmp:CreateDate="2024-03-05T10:00:00Z">
<dc:title><r:Alt><r:li xml:lang="de">Mühle</r:li><r:li xml:lang="x-default">{}</r:li></r:Alt></dc:title>
<dc:creator><r:Seq><r:li>Zoë Marsh</r:li><r:li>Tom Reed</r:li></r:Seq></dc:creator>
</r:Description></r:RDF></x:xmpmeta><?xpacket end="w"?>"""


def test_xmp_gives_what_the_other_properties_lack():
    extra = [("/Type /Metadata /Subtype /XML", XMP.format(title).encode()) for title in ("A picture", "Mill report")]
    page = read(paragraph(70, 100, A), extra=extra, catalog="/Metadata 4 0 R", info={"Title": "final.doc"})
    found = page["title"], page["metadata"]["authors"], page["metadata"]["published"][:10]
    assert found == ("Mill report", ["Zoë Marsh", "Tom Reed"], "2024-03-05")

    packed = zlib.compress(b"1 0 2 20 <</Metadata 3 0 R>> <</Metadata 4 0 R /Type /Catalog>>")
    body = pdf("", extra=extra).replace(b"/Catalog", b"/Old")
    body += b"9 0 obj <</Type /ObjStm /N 2 /First 9 /Filter /FlateDecode>> stream\n%b\nendstream" % packed
    assert xmp_properties(body).title == "Mill report"


@pytest.mark.skipif(not shutil.which("tesseract") and not os.environ.get("CI"), reason="there is no tesseract")
def test_a_turned_scan_is_read_upright_and_an_illegible_one_has_a_warning():
    def read_scan(matrix):
        small = pdf(paragraph(20, 620, A, 50), page_keys="/CropBox [0 0 300 200]")
        return crawler.distill(scan(small, f"{matrix} cm /x0 Do", page_keys="/CropBox [0 0 300 300]"), ocr="eng")

    for matrix in "-300 0 0 -200 300 200", "0 300 -200 0 200 0":
        page = read_scan(matrix)
        assert (page["text"], page["warnings"]) == (A, [])
    assert read_scan("-300 0 0 200 300 0")["warnings"] == ["ocr-uncertain"]
