"""Tells a scanned page from one that has text, and reads its words with OCR."""

import re
from html import unescape
from statistics import median

from crawler.core.documents.ocr import recognise
from crawler.core.documents.pdf.pdfium import PdfPage
from crawler.core.documents.pdf.shapes import ASCENT, Drawing, Sheet, Style, Word

# Tesseract reads best at this resolution. A poster is drawn with no more pixels on its longer side than this.
_DPI, _MAX_PIXELS = 300, 5000
# Text that was turned into outlines has a curve for each letter, or at least for each line.
_OUTLINES = 10
_UNREADABLE = re.compile("[\0-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd]")
_LINE = re.compile(r"""title=.bbox \d+ \d+ \d+ (\d+);(?: baseline \S+ (-?[\d.]+);| textangle \d+;)? x_size ([\d.]+)""")
_WORD = re.compile(r"class=.ocrx_word[^>]*bbox (\d+) \d+ (\d+) \d+[^>]*>([^<]+)")


def is_garbled(words: list[Word]) -> bool:
    """Some fonts do not say which characters their shapes stand for."""
    text = "".join([word.text for word in words])
    return len(_UNREADABLE.findall(text)) > max(20, 0.3 * len(text))


def is_scan(sheet: Sheet, words: list[Word], drawing: Drawing) -> bool:
    """A blank page is none. A scan may have a stamp or a page number as text."""
    if not words:
        return bool(drawing.pictures) or len(drawing.curves) > _OUTLINES
    is_covered = any(box.width * box.height > 0.85 * sheet.width * sheet.height for box in drawing.pictures)
    return is_covered and not any(0.1 < word.y / sheet.height < 0.9 for word in words)


def recognised_words(page: PdfPage, languages: str) -> list[Word]:
    dpi = max(1, int(min(_DPI, 72 * _MAX_PIXELS / max(page.sheet.width, page.sheet.height, 1))))
    parts, scale = _LINE.split(recognise(page.picture(dpi), dpi, languages))[1:], 72 / dpi
    usual = median([float(size) for size in parts[2::4]] or [0])
    words = []
    for bottom, offset, height, rest in zip(parts[::4], parts[1::4], parts[2::4], parts[3::4], strict=True):
        # The height of a line hangs on the letters that it happens to have.
        size = scale * (usual if 0.75 * usual < float(height) < 1.25 * usual else float(height))
        base, style = scale * (int(bottom) + float(offset or 0)), Style(max(1, round(size, 1)))
        top = base - ASCENT * size
        for left, right, text in _WORD.findall(rest):
            if text := unescape(text).strip():
                # Boxes that touch would make one word of two.
                start, end = scale * int(left), scale * int(right) - 0.1 * size
                words.append(Word(start, top, max(start, end), top + size, text, base, style))
    return words
