"""The order of the work: each page is laid out by itself, and then the pages are compared and joined."""

from contextlib import closing
from threading import Lock

from crawler.core.documents.draft import Draft
from crawler.core.documents.pdf.flow import flowed
from crawler.core.documents.pdf.forms import with_fields
from crawler.core.documents.pdf.headings import body_style, mark_headings
from crawler.core.documents.pdf.line_numbers import without_line_numbers
from crawler.core.documents.pdf.lines import columns_of, lines_of, rows_of, runs_of, with_bullets
from crawler.core.documents.pdf.margins import mark_running
from crawler.core.documents.pdf.order import in_reading_order
from crawler.core.documents.pdf.paragraphs import paragraphs_of
from crawler.core.documents.pdf.pdfium import PdfFile, PdfPage
from crawler.core.documents.pdf.scans import is_garbled, is_scan, recognised_words
from crawler.core.documents.pdf.shapes import Block, Drawing, Sheet, Word, bounds
from crawler.core.documents.pdf.sight import seen
from crawler.core.documents.pdf.tables import take_tables
from crawler.core.documents.pdf.writing import Writer
from crawler.core.documents.pdf.xmp import xmp_properties
from crawler.core.dom.collector import collector_paused
from crawler.core.errors import PageError

# PDFium crashes if two threads call it at once.
_ONE_AT_A_TIME = Lock()


def read_pdf(body: bytes, ocr: str) -> Draft:
    body = body[body.index(b"%PDF-") :]
    # PDFium would make what it can of the first part, and say nothing.
    if max(body.rfind(b"%%EOF"), body.rfind(b"startxref")) <= body.rfind(b"endobj"):
        raise PageError("damaged", "it is cut short")
    with _ONE_AT_A_TIME, collector_paused(), closing(PdfFile(body)) as file:
        draft = Draft("", file.properties().completed(xmp_properties(body)))
        sheets = [_sheet(file, number, ocr, draft) for number in range(1, file.length + 1)]
        if not any(sheet.width for sheet in sheets):
            raise PageError("damaged", "none of its pages can be read")
        style = body_style(sheets)
        mark_running(sheets, style.size)
        mark_headings(sheets, file.bookmarks(), style)
        draft.headline = _headline(sheets[0])
        draft.body = Writer(sheets, flowed(sheets)).html()
    if not ocr and (draft.scans or not draft.body):
        draft.warnings.append("needs-ocr")
    return draft


def _sheet(file: PdfFile, number: int, ocr: str, draft: Draft) -> Sheet:
    if (page := file.page(number)) is None:
        draft.warnings += {"damaged-pages"}.difference(draft.warnings)
        return Sheet(number, 0, 0)
    with closing(page):
        words, drawing = _words(page, ocr, draft)
    page.sheet.blocks = _blocks(page.sheet, words, drawing)
    return page.sheet


def _words(page: PdfPage, ocr: str, draft: Draft) -> tuple[list[Word], Drawing]:
    words = seen(page, page.words(), drawing := page.drawing())
    fields, turns = page.fields(), page.sheet.turns
    if (garbled := is_garbled(words)) or is_scan(page.sheet, words, drawing):
        draft.scans += 1
        words, is_sure = recognised_words(page, ocr) if ocr else ([] if garbled else words, True)
        draft.warnings += [] if is_sure else {"ocr-uncertain"}.difference(draft.warnings)
    return (with_fields(words, fields), drawing) if page.sheet.turns == turns else (words, Drawing())


def _blocks(sheet: Sheet, words: list[Word], drawing: Drawing) -> list[Block]:
    if _is_typescript(words):
        for word in words:
            word.style = word.style._replace(mono=False)
    tables, runs = take_tables(without_line_numbers(runs_of(words)), drawing)
    lines = [line for part in columns_of([r for r in runs if not r.style.turned]) for line in lines_of(rows_of(part))]
    blocks = in_reading_order(tables + paragraphs_of(with_bullets(lines, drawing)), sheet)
    # Text that stands on end or at a slant is a label or a watermark, and no part of the flow.
    blocks += (Block(*bounds([run]), "paragraph", [run]) for run in runs if run.style.turned)
    for block in blocks:
        block.page = sheet.number
        for cell in (cell for row in block.rows for cell in row):
            cell.page = sheet.number
    return blocks


def _is_typescript(words: list[Word]) -> bool:
    """A page of plain words in a typewriter's font is no listing."""
    typed = [word.text.strip(".,") for word in words if word.style.mono]
    return len(typed) > 0.9 * len(words) and sum(map(str.isalpha, typed)) > 0.8 * len(typed)


def _headline(first: Sheet) -> str:
    """The largest heading of the first page is the title."""
    headings = [block for block in first.blocks if block.kind == "heading"]
    return max(headings, key=lambda block: block.style.size).text if headings else ""
