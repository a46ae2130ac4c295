"""Tells a scanned page from one that has text, and reads its words with OCR."""

import re
from html import unescape
from statistics import mean, median

from crawler.core.documents.ocr import recognise
from crawler.core.documents.pdf.pdfium import PdfPage
from crawler.core.documents.pdf.shapes import ASCENT, Drawing, Sheet, Style, Word

# Tesseract reads best at this resolution. A poster is drawn with no more pixels on its longer side than this.
_DPI, _MAX_PIXELS = 300, 5000
# Text that was turned into outlines has a curve for each letter, or at least for each line.
_OUTLINES = 10
# Tesseract's mean confidence, of 100: about 40 on a page that is upside down, and over 90 on a clean one.
_LEGIBLE, _UPRIGHT = 55, 70
# An upright word of so many letters is wider than it is high.
_WIDE = 3
_SCORE = re.compile(r"bbox (\d+) (\d+) (\d+) (\d+); x_wconf (\d+)[^>]*>([^<]+)")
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


def recognised_words(page: PdfPage, languages: str) -> tuple[list[Word], bool]:
    """Turn the page's sheet to where it reads best. Give its words, and whether they can be trusted."""
    sheet, readings = page.sheet, dict[int, str]()
    dpi, shown = max(1, int(min(_DPI, 72 * _MAX_PIXELS / max(sheet.width, sheet.height, 1)))), sheet.turns
    for quarters in 0, 2, 1, 3:
        sheet.turns = (shown - quarters) % 4
        readings[quarters] = reading = recognise(page.picture(dpi), dpi, languages)
        if _confidence(reading) >= _UPRIGHT or not _WORD.search(readings[0]):
            break
    best = max(readings, key=lambda quarters: _confidence(readings[quarters]))
    sheet.turns = (shown - best) % 4
    sheet.width, sheet.height = (sheet.width, sheet.height)[:: -1 if best % 2 else 1]
    words = _words(readings[best], 72 / dpi)
    return words, not words or _confidence(readings[best]) >= _LEGIBLE


def _confidence(reading: str) -> float:
    """Tesseract reads some lines that stand on end, but their words would be out of order."""
    words = [(list(map(int, found[:5])), found[5]) for found in _SCORE.findall(reading)]
    scores = [
        score * (len(text) < _WIDE or right - left > bottom - top) for (left, top, right, bottom, score), text in words
    ]
    return mean(scores or [0])


def _words(reading: str, scale: float) -> list[Word]:
    parts = _LINE.split(reading)[1:]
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
