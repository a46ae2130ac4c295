"""Leaves out the words that a reader of the page does not see. PDFium's text has them all.

Drawing a page costs more than reading it, so that is done only where something casts doubt on a word.
"""

from collections import defaultdict
from statistics import median

import numpy as np
from numpy.typing import NDArray

from crawler.core.documents.pdf.pdfium import PdfPage
from crawler.core.documents.pdf.shapes import Box, Drawing, Word

# Colours that differ by no more than this in each channel, out of 255, look the same.
_CONTRAST = 20
# In points: text of the first size is a speck beside text of the second.
_SPECK, _LEGIBLE = 1.5, 6
# A pixel to a point shows whether a word is there. A poster is drawn with no more pixels on its longer side than this.
_MAX_PIXELS = 2000
# Layers may lie over each other, so each is drawn apart, up to so many.
_MAX_LAYERS = 6
_WHITE = 0xFFFFFF


def seen(page: PdfPage, words: list[Word], drawing: Drawing) -> list[Word]:
    if words and median(word.style.size for word in words) >= _LEGIBLE:
        words = [word for word in words if word.style.size > _SPECK]
    if not (doubts := _doubts(page, words, drawing)):
        return words
    scale = min(1, _MAX_PIXELS / max(page.sheet.width, page.sheet.height, 1))
    ground = page.pixels(scale, without={word.shape for word in words})
    layers = defaultdict[object, list[Word]](list)
    for word, cause in doubts.items():
        # An unpainted word over a scan, or over letters that are drawn as curves, says what those show.
        is_transcript = _has_ink(below := _part(ground, word, scale)) and _is_over_picture(word, drawing)
        if not (is_transcript if cause == "unpainted" else cause == "pale" and _differs(below, word.style.colour)):
            layers[cause if cause in layers or len(layers) < _MAX_LAYERS else "others"].append(word)
    unseen = set(layers.pop("unpainted", ()))
    whole = page.pixels(scale) if layers else ground
    for layer in layers.values():
        change = np.abs(whole.astype(np.int16) - page.pixels(scale, without={word.shape for word in layer}))
        unseen.update(word for word in layer if _part(change, word, scale).max(initial=0) <= _CONTRAST / 2)
    # Some programs put a scan's text below it, or in a layer of its own.
    scans = [box for box in drawing.pictures if 2 * box.width * box.height > page.sheet.width * page.sheet.height]
    if 2 * len(unseen) > len(words) and scans:
        unseen = {w for w in unseen if not (any(box.holds(w) for box in scans) and _has_ink(_part(ground, w, scale)))}
    return [word for word in words if word not in unseen]


def _doubts(page: PdfPage, words: list[Word], drawing: Drawing) -> dict[Word, object]:
    """Give each word that may be unseen, with the cause: it is unpainted, pale or covered, or in this layer."""
    doubts: dict[Word, object] = {word: "pale" for word in words if _look_alike(word.style.colour, _WHITE)}
    if words and drawing.fills:
        x, y, order, colours = np.array([(w.x, w.y, page.order.get(w.shape, 0), w.style.colour) for w in words]).T
        for (box, colour), position in zip(drawing.fills, drawing.fill_order, strict=True):
            inside = (box.left <= x) & (x <= box.right) & (box.top <= y) & (y <= box.bottom)
            for index in np.flatnonzero(inside).tolist():
                if order[index] < position:
                    doubts[words[index]] = "covered"
                elif _look_alike(int(colours[index]), colour):
                    doubts.setdefault(words[index], "pale")
    causes = {shape: page.veil(shape) for shape in {word.shape for word in words}}
    return doubts | {word: causes[word.shape] for word in words if causes[word.shape]}


def _look_alike(one: int, other: int) -> bool:
    return all(abs((one >> shift & 255) - (other >> shift & 255)) <= _CONTRAST for shift in (16, 8, 0))


def _part(pixels: NDArray[np.integer], box: Box, scale: float) -> NDArray[np.int16]:
    """The box of a letter that is narrow, or low like a comma, still has a pixel or two."""
    left, top, right, bottom = (max(0, int(scale * edge)) for edge in (box.left, box.top, box.right, box.bottom))
    return pixels[top : bottom + 1, left : right + 1].astype(np.int16)


def _has_ink(pixels: NDArray[np.int16]) -> bool:
    return bool(pixels.size and np.ptp(pixels, (0, 1)).max() > _CONTRAST)


def _differs(pixels: NDArray[np.int16], colour: int) -> bool:
    """A rule through a word, or the edge of a box beside it, is not what it stands on."""
    return bool(pixels.size and (np.abs(pixels - list(colour.to_bytes(3))).max(2) > _CONTRAST).mean() > 0.5)


def _is_over_picture(word: Word, drawing: Drawing) -> bool:
    return any(box.shared_width(word) > 0 < box.shared_height(word) for box in (*drawing.pictures, *drawing.curves))
