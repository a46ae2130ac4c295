"""Writes small PDFs and office files for the tests."""

import io
import textwrap
import zipfile
import zlib

from tests.web import prose

FONTS = {"roman": "Times-Roman", "bold": "Times-Bold", "italic": "Times-Italic", "mono": "Courier"}
WIDTH, HEIGHT, LEADING = 600, 800, 14


def text(x, y, words, size=11, font="roman", tag=None):
    """``y`` is the baseline, from the top of the page. ``tag`` is the number of marked content."""
    shown = f"BT /{font} {size} Tf {x} {HEIGHT - y} Td <{words.encode('cp1252').hex()}> Tj ET\n"
    return shown if tag is None else f"/Span <</MCID {tag}>> BDC {shown} EMC\n"


def lines(x, y, rows, **style):
    return "".join(text(x, y + LEADING * number, row, **style) for number, row in enumerate(rows))


def paragraph(x, y, words, width=90, **style):
    return lines(x, y, textwrap.wrap(words, width), **style)


def rule(x, y, to_x, to_y):
    return f"{x} {HEIGHT - y} m {to_x} {HEIGHT - to_y} l S\n"


def shade(x, y, width, height, grey=0.9):
    return f"q {grey} g {x} {HEIGHT - y - height} {width} {height} re f Q\n"


def table(y, rows, design="grid", xs=(70, 220, 370, 520)):
    """Each row is 20 points high, and its first starts at ``y``."""
    tops, drawn = range(y, y + 20 * len(rows) + 1, 20), ""
    if design == "stripes":
        drawn += "".join(shade(xs[0], top, xs[-1] - xs[0], 20) for top in tops[:-1:2])
    ruled = {"grid": tops, "rules": tops, "book": (tops[0], tops[1], tops[-1])}.get(design, ())
    drawn += "".join(rule(xs[0], top, xs[-1], top) for top in ruled)
    drawn += "".join(rule(x, y, x, tops[-1]) for x in xs if design == "grid")
    for top, row in zip(tops, rows, strict=False):
        drawn += "".join(text(x + 5, top + 14, cell) for x, cell in zip(xs, row, strict=False) if cell)
    return drawn


def pdf(*pages, info=(), bookmarks=(), links=(), tags=(), page_keys="", trailer="", resources=(), font="", **more):
    """``links`` are ``(box, URL)`` and ``tags`` the types of the marked contents, both on the first page.

    ``bookmarks`` are ``(title, page)``. ``resources`` are ``(keys, data)``, and are drawn as ``/x0 Do`` and so on.
    ``font`` has the keys of the font ``own``. ``extra`` are objects, from number 3 on, which ``catalog``,
    ``resource_keys`` and the first page's ``annotations`` may name.
    """
    objects = [b"", b""]

    def add(body, stream=None):
        if stream is not None:
            body = b"<<%s /Filter /FlateDecode /Length %d>>\nstream\n%s\nendstream" % (
                body.encode(), len(packed := zlib.compress(stream)), packed
            )  # fmt: skip
        objects.append(body if isinstance(body, bytes) else body.encode())
        return f"{len(objects)} 0 R"

    def string(value):
        return f"<feff{value.encode('utf-16-be').hex()}>"

    for one in more.get("extra", ()):
        add(*one) if isinstance(one, tuple) else add(one)
    fonts = (
        f"/{key} <</Type /Font /Subtype /Type1 /BaseFont /{name} /Encoding /WinAnsiEncoding>>"
        for key, name in FONTS.items()
    )
    drawings = " ".join(f"/x{number} {add(keys, data)}" for number, (keys, data) in enumerate(resources))
    own_keys = more.get("resource_keys", "")
    shared = add(f"<</Font <<{' '.join(fonts)} /own <<{font}>>>> /XObject <<{drawings}>> {own_keys}>>")
    first = " ".join(
        f"<</Subtype /Link /Rect [{left} {HEIGHT - bottom} {right} {HEIGHT - top}] /A <</S /URI /URI ({url})>>>>"
        for (left, top, right, bottom), url in links
    )
    kids, catalog = [], more.get("catalog", "")
    for content in pages:
        own = "" if kids else f"/Annots [{first} {more.get('annotations', '')}] /StructParents 0"
        keys = f"/MediaBox [0 0 {WIDTH} {HEIGHT}] /Resources {shared} /Contents {add('', content.encode())}"
        kids.append(add(f"<</Type /Page /Parent 2 0 R {keys} {own} {page_keys}>>"))
    if bookmarks:
        following = ""
        for title, page in reversed(bookmarks):
            following = "/Next " + add(f"<</Title {string(title)} /Dest [{kids[page - 1]} /Fit] {following}>>")
        catalog += f"/Outlines <</First {following[6:]}>>"
    if tags:
        root = f"{len(objects) + len(tags) + 1} 0 R"
        elements = " ".join(add(f"<</S /{tag} /P {root} /Pg {kids[0]} /K {n}>>") for n, tag in enumerate(tags))
        add(f"<</Type /StructTreeRoot /K [{elements}] /ParentTree <</Nums [0 [{elements}]]>>>>")
        catalog += f"/MarkInfo <</Marked true>> /StructTreeRoot {root}"
    trailer += f" /Info {add('<<' + ' '.join(f'/{key} {string(value)}' for key, value in dict(info).items()) + '>>')}"
    objects[0] = f"<</Type /Catalog /Pages 2 0 R {catalog}>>".encode()
    objects[1] = f"<</Type /Pages /Kids [{' '.join(kids)}] /Count {len(kids)}>>".encode()
    file, places = io.BytesIO(), ""
    file.write(b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n")
    for number, body in enumerate(objects, 1):
        places += f"{file.tell():010} 00000 n \n"
        file.write(b"%d 0 obj\n%s\nendobj\n" % (number, body))
    size, start = len(objects) + 1, file.tell()
    end = f"xref\n0 {size}\n{0:010} 65535 f \n{places}trailer\n<</Size {size} /Root 1 0 R {trailer}>>\n"
    return file.getvalue() + f"{end}startxref\n{start}\n%%EOF\n".encode()


def report(count, name="Mill report", **options):
    """Each page has a head, a heading, three paragraphs and a foot."""

    def page(number):
        body = "".join(paragraph(70, 140 + 180 * part, prose((name, number, part), 9)) for part in range(3))
        heading = text(70, 110, f"{number} The {prose(number).split()[1]}", 16, "bold")
        return (
            text(70, 40, f"{name} for the parish", 9) + heading + body + text(280, 770, f"Page {number} of {count}", 9)
        )

    return pdf(*map(page, range(1, count + 1)), info={"Title": name}, **options)


def scan(source, drawn=f"{WIDTH} 0 0 {HEIGHT} 0 0 cm /x0 Do", **options):
    """Make a picture of a PDF's first page, and a PDF of that."""
    import pypdfium2

    bitmap = pypdfium2.PdfDocument(source)[0].render(scale=2, grayscale=True)
    keys = f"/Subtype /Image /Width {bitmap.width} /Height {bitmap.height} /ColorSpace /DeviceGray /BitsPerComponent 8"
    return pdf(drawn, resources=[(keys, bytes(bitmap.buffer))], **options)


def locked():
    keys = f"/Filter /Standard /V 1 /R 2 /P -4 /O <{'ab' * 32}> /U <{'cd' * 32}>"
    return pdf(text(70, 100, "Secret"), trailer=f"/Encrypt <<{keys}>> /ID [<00> <00>]")


def endless():
    """Two kilobytes, in which each drawing is made of ten of the next."""
    drawings = [f"/x{number + 1} Do " * 10 for number in range(9)] + [rule(0, 0, 9, 9)]
    return pdf("/x0 Do", resources=[("/Subtype /Form /BBox [0 0 9 9]", drawing.encode()) for drawing in drawings])


def zipped(parts):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in parts.items():
            archive.writestr(zipfile.ZipInfo(name), content, None if name == "mimetype" else zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


# All the office files, and report.doc, have this title, author and day.
TITLE, AUTHOR, DAY = "Allotment report", "Zoë Marsh", "2024-03-05"
OPENING = "The committee met in the café on the green, and agreed to repair the north fence before the spring."
RENTS = [["Plot", "Rent"], ["Small", "20"], ["Large", "35"]]
RULES = "https://example.org/rules"
_OOXML = "http://schemas.openxmlformats.org"
_DC = 'xmlns:dc="http://purl.org/dc/elements/1.1/"'
_R = f'xmlns:r="{_OOXML}/officeDocument/2006/relationships"'


def _grid(row, cell):
    return "".join(row.format("".join(map(cell.format, cells))) for cells in RENTS)


def relations(*targets):
    listed = "".join(
        f'<Relationship Id="r{number}" Type="{_OOXML}/officeDocument/2006/relationships/{kind}" Target="{target}"'
        + ' TargetMode="External"' * (kind == "hyperlink")
        + "/>"
        for number, (kind, target) in enumerate(targets)
    )
    return f'<Relationships xmlns="{_OOXML}/package/2006/relationships">{listed}</Relationships>'


def _ooxml(main, media_type, parts):
    media_type = f"application/vnd.openxmlformats-officedocument.{media_type}.main+xml"
    override = f'<Override PartName="/{main}" ContentType="{media_type}"/>'
    core = f"<dc:title>{TITLE}</dc:title><dc:creator>{AUTHOR}</dc:creator><t:created>{DAY}T10:00:00Z</t:created>"
    frame = {
        "[Content_Types].xml": f'<Types xmlns="{_OOXML}/package/2006/content-types">{override}</Types>',
        "_rels/.rels": relations(("officeDocument", main)),
        "docProps/core.xml": f'<coreProperties {_DC} xmlns:t="http://purl.org/dc/terms/">{core}</coreProperties>',
    }
    return zipped(frame | parts)


def docx(words=OPENING, link=RULES):
    run = '<w:r><w:t xml:space="preserve">{}</w:t></w:r>'.format
    body = (
        f'<w:p>{run(words)}<w:r><w:footnoteReference w:id="2"/></w:r></w:p>'
        f'<w:p><w:pPr><w:outlineLvl w:val="0"/></w:pPr>{run("Rents")}</w:p>'
        f'<w:p>{run("Write &lt;b&gt; &amp; see ")}<w:hyperlink r:id="r0">{run("the rules")}</w:hyperlink></w:p>'
        f"<w:tbl>{_grid('<w:tr>{}</w:tr>', '<w:tc><w:p>' + run('{}') + '</w:p></w:tc>')}</w:tbl>"
    )
    names = f'xmlns:w="{_OOXML}/wordprocessingml/2006/main" {_R}'
    note = f'<w:footnote w:id="2"><w:p>{run("The storm broke it.")}</w:p></w:footnote>'
    parts = {
        "word/document.xml": f"<w:document {names}><w:body>{body}</w:body></w:document>",
        "word/footnotes.xml": f"<w:footnotes {names}>{note}</w:footnotes>",
        "word/_rels/document.xml.rels": relations(("hyperlink", link), ("footnotes", "footnotes.xml")),
    }
    return _ooxml("word/document.xml", "wordprocessingml.document", parts)


def pptx():
    names = f'xmlns:p="{_OOXML}/presentationml/2006/main" xmlns:a="{_OOXML}/drawingml/2006/main" {_R}'
    shape = (
        "<p:sp><p:nvSpPr><p:nvPr>{}</p:nvPr></p:nvSpPr><p:txBody><a:p><a:r><a:t>{}</a:t></a:r></a:p></p:txBody></p:sp>"
    )
    cells = _grid("<a:tr>{}</a:tr>", "<a:tc><a:txBody><a:p><a:r><a:t>{}</a:t></a:r></a:p></a:txBody></a:tc>")
    shapes = shape.format('<p:ph type="title"/>', "Rents") + shape.format("", OPENING)
    shapes += (
        f"<p:graphicFrame><a:graphic><a:graphicData><a:tbl>{cells}</a:tbl></a:graphicData></a:graphic></p:graphicFrame>"
    )
    slides = '<p:sldIdLst><p:sldId r:id="r0"/></p:sldIdLst>'
    parts = {
        "ppt/presentation.xml": f"<p:presentation {names}>{slides}</p:presentation>",
        "ppt/_rels/presentation.xml.rels": relations(("slide", "slides/slide1.xml")),
        "ppt/slides/slide1.xml": f"<p:sld {names}><p:cSld><p:spTree>{shapes}</p:spTree></p:cSld></p:sld>",
    }
    return _ooxml("ppt/presentation.xml", "presentationml.presentation", parts)


def xlsx():
    names, cell = f'xmlns="{_OOXML}/spreadsheetml/2006/main" {_R}', '<c t="inlineStr"><is><t>{}</t></is></c>'
    sheet = f"<worksheet {names}><sheetData>{{}}</sheetData></worksheet>".format
    sheets = '<sheet name="Rents" sheetId="1" r:id="r0"/><sheet name="Notes" sheetId="2" r:id="r1"/>'
    parts = {
        "xl/workbook.xml": f"<workbook {names}><sheets>{sheets}</sheets></workbook>",
        "xl/_rels/workbook.xml.rels": relations(("worksheet", "a.xml"), ("worksheet", "b.xml")),
        "xl/a.xml": sheet(_grid("<row>{}</row>", cell)),
        "xl/b.xml": sheet(f"<row>{cell.format(OPENING)}</row>"),
    }
    return _ooxml("xl/workbook.xml", "spreadsheetml.sheet", parts)


def odt():
    names = " ".join(
        f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "text", "table", "meta")
    )
    cells = _grid("<table:table-row>{}</table:table-row>", "<table:table-cell><text:p>{}</text:p></table:table-cell>")
    body = f'<text:p>{OPENING}</text:p><text:h text:outline-level="1">Rents</text:h><table:table>{cells}</table:table>'
    meta = f"<dc:title>{TITLE}</dc:title><meta:initial-creator>{AUTHOR}</meta:initial-creator>"
    meta += f"<dc:creator>Last Editor</dc:creator><meta:creation-date>{DAY}T10:00:00</meta:creation-date>"
    content = f"<office:body><office:text>{body}</office:text></office:body>"
    parts = {
        "mimetype": "application/vnd.oasis.opendocument.text",
        "content.xml": f"<office:document-content {names}>{content}</office:document-content>",
        "meta.xml": f"<office:document-meta {names} {_DC}><office:meta>{meta}</office:meta></office:document-meta>",
    }
    return zipped(parts)


def epub(more=""):
    meta = f"{more}<dc:title>{TITLE}</dc:title><dc:creator>{AUTHOR}</dc:creator><dc:date>{DAY}</dc:date>"
    spine = '<manifest><item id="a" href="a.xhtml" media-type="application/xhtml+xml"/></manifest>'
    spine += '<spine><itemref idref="a"/></spine>'
    body = f"<p>{OPENING}</p><h2>Rents</h2><table>{_grid('<tr>{}</tr>', '<td>{}</td>')}</table>"
    root = '<rootfiles><rootfile full-path="book.opf" media-type="application/oebps-package+xml"/></rootfiles>'
    container = f'<container xmlns="urn:oasis:names:tc:opendocument:xmlns:container">{root}</container>'
    parts = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": container,
        "book.opf": f'<package xmlns="http://www.idpf.org/2007/opf" {_DC}><metadata>{meta}</metadata>{spine}</package>',
        "a.xhtml": f'<html xmlns="http://www.w3.org/1999/xhtml"><body>{body}</body></html>',
    }
    return zipped(parts)


def rtf():
    info = r"{\info{\title Allotment report}{\author Zo\'eb Marsh}{\creatim\yr2024\mo3\dy5}}"
    rows = "".join(rf"\trowd\cellx2000\cellx4000\pard\intbl {a}\cell {b}\cell\row" for a, b in RENTS)
    body = OPENING.replace("é", r"\'e9") + r"\par\pard\outlinelevel0 Rents\par\pard" + rows
    return (r"{\rtf1\ansi\ansicpg1252" + info + r"\pard " + body + "}").encode()


def markdown():
    rows = "".join(f"| {a} | {b} |\n" for a, b in [RENTS[0], ("---", "---"), *RENTS[1:]])
    return f'---\ntitle: "{TITLE}"\nauthor: {AUTHOR}\ndate: {DAY}\n---\n\n{OPENING}\n\n## Rents\n\n{rows}'.encode()
