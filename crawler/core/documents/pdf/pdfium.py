"""All calls to PDFium, which gives each character's place and font, and what else a page draws."""

import ctypes
import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from ctypes import c_double, c_float, c_int, c_uint, c_void_p
from itertools import pairwise
from typing import Any

import numpy as np
import pypdfium2
from numpy.typing import NDArray
from pypdfium2 import raw

from crawler.core.documents.draft import Properties
from crawler.core.documents.pdf.direction import RIGHT_TO_LEFT, from_the_right
from crawler.core.documents.pdf.shapes import ASCENT, DESCENT, Bookmark, Box, Drawing, Sheet, Style, Word, bounds
from crawler.core.errors import PageError

Matrix = tuple[float, float, float, float, float, float]
#: A text object's style and baseline, and the widths of that style's characters.
_Piece = tuple[Style, float, dict[str, float]]

# PDFium writes a hyphen at a line's end as one of these, and no line break after it.
_HYPHENS = "\ufffe\x02"
_PLAIN = str.maketrans(_HYPHENS, "--")
_TOKEN = re.compile(f"[^\\s{_HYPHENS}]+[{_HYPHENS}]?")
_BOLD = re.compile(r"bold|black|heavy|demi|-medi(?!um)|[-.](?:bd|bi?$)|^(?:cm|ec|sf)\w*bx|^cmb\d", re.I)
_ITALIC = re.compile(r"ital|obli|slant|[-.](?:\w*it|b?i)$|^(?:cm|ec|sf)\w*(?:ti|sl)\d", re.I)
_MONO = re.compile(r"mono(?!type)|courier|consol|menlo|typewriter|nimbusmon|code|^(?:cm|ec|sf|tx|t1x)\w*tt", re.I)
_DATE = re.compile(r"(?:D:)?(\d{4})(\d\d)(\d\d)(?:(\d\d)(\d\d)(\d\d)(?:(Z)|([+-]\d\d)'?(\d\d))?)?")
_ITALIC_FLAG, _BOLD_FLAG = 1 << 6, 1 << 18
# In ems. No space is narrower than this, and letters are not kerned as far apart.
_GAP = 0.13
# A filled shape that is no thicker than this is a line.
_THIN = 3.0
# A page with more shapes is a map or a plot. No table needs them, and each costs time.
_MAX_SHAPES, _MAX_SEGMENTS, _MAX_CORNERS = 6000, 4000, 12
_IDENTITY = 1, 0, 0, 1, 0, 0
_MAX_DEPTH = 40
_UNPAINTED = (raw.FPDF_TEXTRENDERMODE_INVISIBLE, raw.FPDF_TEXTRENDERMODE_CLIP)
_UNSHOWN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_PASSWORD_FLAG = 1 << 13
# A drawing may be in a layer as a whole, which PDFium does not tell. The keys of a stream are never compressed.
_LAYERED = re.compile(rb"/OC\s*(?:\d+\s+\d+\s+R|<<)")
# PDFium searches all of a file's tags for each page. After so many, headings are known by looking like the tagged ones.
_TAGGED_PAGES = 120


def _bare(function: Any, result: Any, *arguments: Any) -> Any:
    """Take pointers as numbers. With several calls for each word, the wrappers would take most of the time."""
    return ctypes.PYFUNCTYPE(result, *arguments)(_address(function))


def _address(pointer: Any) -> int:
    return ctypes.cast(pointer, c_void_p).value or 0


_P = c_void_p
_object_at = _bare(raw.FPDFText_GetTextObject, _P, _P, c_int)
_box_at = _bare(raw.FPDFText_GetLooseCharBox, c_int, _P, c_int, _P)
_origin_at = _bare(raw.FPDFText_GetCharOrigin, c_int, _P, c_int, _P, _P)
_matrix_at = _bare(raw.FPDFText_GetMatrix, c_int, _P, c_int, _P)
_size_at = _bare(raw.FPDFText_GetFontSize, c_double, _P, c_int)
_font_of = _bare(raw.FPDFTextObj_GetFont, _P, _P)
_mode_of = _bare(raw.FPDFTextObj_GetTextRenderMode, c_int, _P)
_fill_of = _bare(raw.FPDFPageObj_GetFillColor, c_int, _P, _P, _P, _P, _P)
_mark_of = _bare(raw.FPDFPageObj_GetMarkedContentID, c_int, _P)
_marks_of = _bare(raw.FPDFPageObj_CountMarks, c_int, _P)
_set_active = _bare(raw.FPDFPageObj_SetIsActive, c_int, _P, c_int)
_page_object = _bare(raw.FPDFPage_GetObject, _P, _P, c_int)
_form_object = _bare(raw.FPDFFormObj_GetObject, _P, _P, ctypes.c_ulong)
_form_size = _bare(raw.FPDFFormObj_CountObjects, c_int, _P)
_type_of = _bare(raw.FPDFPageObj_GetType, c_int, _P)
_matrix_of = _bare(raw.FPDFPageObj_GetMatrix, c_int, _P, _P)
_bounds_of = _bare(raw.FPDFPageObj_GetBounds, c_int, _P, _P, _P, _P, _P)
_draw_mode = _bare(raw.FPDFPath_GetDrawMode, c_int, _P, _P, _P)
_path_size = _bare(raw.FPDFPath_CountSegments, c_int, _P)
_segment = _bare(raw.FPDFPath_GetPathSegment, _P, _P, c_int)
_segment_type = _bare(raw.FPDFPathSegment_GetType, c_int, _P)
_segment_point = _bare(raw.FPDFPathSegment_GetPoint, c_int, _P, _P, _P)


class PdfFile:
    def __init__(self, body: bytes) -> None:
        try:
            self._document = pypdfium2.PdfDocument(body)
        except pypdfium2.PdfiumError as error:
            if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
                raise PageError("encrypted", "it needs a password") from None
            raise PageError("damaged", "it is no valid PDF") from None
        self.length = len(self._document)
        self._has_layered_drawings = bool(_LAYERED.search(body))
        if self._document.get_formtype() in (raw.FORMTYPE_ACRO_FORM, raw.FORMTYPE_XFA_FOREGROUND):
            self._document.init_forms()

    def close(self) -> None:
        self._document.close()

    def page(self, number: int) -> "PdfPage | None":
        """Give a page by its number from 1, unless it is broken."""
        try:
            return PdfPage(self._document, number, self._has_layered_drawings)
        except pypdfium2.PdfiumError:
            return None

    def properties(self) -> Properties:
        def value(key: str) -> str:
            return _wide(raw.FPDF_GetMetaText, self._document, key.encode())

        dates = _iso(value("CreationDate")), _iso(value("ModDate"))
        return Properties(value("Title"), value("Author").split(";"), *dates, value("Subject"))

    def bookmarks(self) -> list[Bookmark]:
        found = []
        for entry in self._document.get_toc():
            if (target := entry.get_dest()) and (index := target.get_index()) is not None:
                found.append(Bookmark(_wide(raw.FPDFBookmark_GetTitle, entry), entry.level + 1, index + 1))
        return found


class PdfPage:
    def __init__(self, document: Any, number: int, has_layered_drawings: bool) -> None:
        self._has_layered_drawings = has_layered_drawings
        #: Once ``drawing`` has run: each text object's place in the order of drawing, and the drawing that holds it.
        self.order: dict[int, int] = {}
        self._holders: dict[int, int] = {}
        self._document, self._page = document, document[number - 1]
        self._text_page = self._page.get_textpage()
        self._text, self._characters = _address(self._text_page.raw), self._read_characters()
        self._floats, self._numbers = (c_float * 6)(), (c_uint * 4)()
        self._at_floats, at = ctypes.addressof(self._floats), ctypes.addressof(self._numbers)
        self._at_numbers = at, at + 4, at + 8, at + 12
        self._origin = (c_double * 2)()
        self._at_origin = ctypes.addressof(self._origin)
        self._widths = defaultdict[Style, dict[str, float]](dict)
        self._pieces: dict[int, _Piece] = {}
        self._fonts: dict[int, tuple[str, bool, bool, bool]] = {}
        self._levels = dict(self._tagged_headings() if number <= _TAGGED_PAGES else ())
        left, bottom, right, top = self._page.get_bbox()
        shown = self._page.get_rotation() // 90
        turns = self._direction(shown)
        self._upright: Matrix = (
            (1, 0, 0, -1, -left, top),
            (0, 1, 1, 0, -bottom, -left),
            (-1, 0, 0, 1, right, -bottom),
            (0, -1, -1, 0, top, right),
        )[turns]
        # Which of a box's left, top, right and bottom start and end it along a line, and how they are placed.
        self._along = ((0, 2, 1, -left), (3, 1, 1, -bottom), (2, 0, -1, right), (1, 3, -1, top))[turns]
        size = (right - left, top - bottom)[:: -1 if turns % 2 else 1]
        self.sheet = Sheet(number, size[0], size[1], (shown - turns) % 4)

    def close(self) -> None:
        self._page.close()

    def words(self) -> list[Word]:
        """List the words on the page in the order in which they are drawn."""
        words, is_mixed = list[Word](), RIGHT_TO_LEFT.search(self._characters)
        for token in _TOKEN.finditer(self._characters):
            start, end = token.span()
            if is_mixed and RIGHT_TO_LEFT.search(token[0]):
                words += _joined(from_the_right(self._letters(start, end)), 2 * _GAP)
            elif word := self._whole(token[0], start, end - 1):
                words.append(word)
            else:
                words += _joined(self._letters(start, end), _GAP)
        self._add_links(words)
        width, height = self.sheet.width, self.sheet.height
        return [
            word for word in words if word.right > 0 and word.left < width and word.bottom > 0 and word.top < height
        ]

    def drawing(self) -> Drawing:
        found, page = Drawing(), _address(self._page.raw)
        objects = (_page_object(page, index) for index in range(raw.FPDFPage_CountObjects(self._page)))
        for count, (shape, kind, outer, matrix) in enumerate(self._shapes(objects, self._upright, 0)):
            if kind == raw.FPDF_PAGEOBJ_IMAGE:
                found.pictures.append(_placed(matrix, 0, 0, 1, 1))
            elif count < _MAX_SHAPES:
                self._add_path(shape, outer, matrix, found)
                found.fill_order += [len(self.order)] * (len(found.fills) - len(found.fill_order))
            else:
                break
        return found

    def veil(self, shape: int) -> object:
        """Name what may keep a text object from being seen: it is ``unpainted`` or ``faint``, or in a layer."""
        opacity = self._colour(shape)[1]
        if (mode := _mode_of(shape)) in _UNPAINTED or (not opacity and mode == raw.FPDF_TEXTRENDERMODE_FILL):
            return "unpainted"
        holder: int | None = shape
        while holder:
            for index in range(_marks_of(holder)):
                mark = raw.FPDFPageObj_GetMark(ctypes.cast(holder, raw.FPDF_PAGEOBJECT), index)
                if _mark_text(raw.FPDFPageObjMark_GetName, mark) == "OC":
                    return "layer", _mark_text(raw.FPDFPageObjMark_GetParamStringValue, mark, b"Name") or _address(mark)
            holder = self._holders.get(holder)
        if self._has_layered_drawings and shape in self._holders:
            return self._holders[shape]
        return "faint" if opacity < 32 else None

    def pixels(self, scale: float, without: Collection[int] = ()) -> NDArray[np.uint8]:
        """Draw the page upright, in red, green and blue, without some of its text objects."""
        for shape in without:
            _set_active(shape, False)
        try:
            return np.array(self._render(scale, rev_byteorder=True, draw_annots=False).to_numpy()[:, :, :3])
        finally:
            for shape in without:
                _set_active(shape, True)

    def fields(self) -> list[tuple[Box, str]]:
        """List the place and the value of each field of a form that shows one."""
        found, area = [], raw.FS_RECTF()
        for index in range(raw.FPDFPage_GetAnnotCount(self._page) if self._document.formenv else 0):
            if not (widget := raw.FPDFPage_GetAnnot(self._page, index)):
                continue
            is_shown = not raw.FPDFAnnot_GetFlags(widget) & _UNSHOWN and raw.FPDFAnnot_GetRect(widget, area)
            if is_shown and (value := _value_of(self._document.formenv, widget).strip()):
                box = _placed(self._upright, area.left, area.bottom, area.right, area.top)
                found += [(box, value)] if min(box.width, box.height) > 1 else []
            raw.FPDFPage_CloseAnnot(widget)
        return found

    def _render(self, scale: float, **options: bool) -> Any:
        return self._page.render(scale=scale, rotation=-self.sheet.turns % 4 * 90, may_draw_forms=False, **options)

    def picture(self, dpi: float) -> bytes:
        """Draw the page in grey, as a PGM file."""
        bitmap = self._render(dpi / 72, grayscale=True)
        data, width = bytes(bitmap.buffer), bitmap.width
        rows = (data[start : start + width] for start in range(0, bitmap.height * bitmap.stride, bitmap.stride))
        return b"P5 %d %d 255\n" % (width, bitmap.height) + b"".join(rows)

    def _read_characters(self) -> str:
        """Give one character for each of PDFium's indices. Its own text leaves some out."""
        count = max(0, raw.FPDFText_CountChars(self._text_page))
        buffer = (ctypes.c_ushort * (2 * count + 1))()
        length = raw.FPDFText_GetText(self._text_page, 0, count, buffer) - 1
        text = bytes(buffer)[: 2 * max(0, length)].decode("utf-16-le", "surrogatepass")
        if len(text) == length == count:
            return text
        return "".join([chr(min(raw.FPDFText_GetUnicode(self._text_page, i), 0x10FFFF)) for i in range(count)])

    def _direction(self, shown: int) -> int:
        """Tell by how many quarters most of the text is turned to the left."""
        votes, step = Counter({shown: 0}), len(self._characters) // 25 + 1
        for index in range(0, len(self._characters), step):
            if not self._characters[index].isspace() and _matrix_at(self._text, index, self._at_floats):
                votes[round(math.atan2(self._floats[1], self._floats[0]) / (math.pi / 2)) % 4] += 1
        return votes.most_common(1)[0][0]

    def _piece(self, shape: int, index: int) -> _Piece:
        """Read the object that draws a character."""
        _matrix_at(self._text, index, self._at_floats)
        (a, b, c, d), (g, h, i, j, _, shift) = self._floats[:4], self._upright
        size = abs(_size_at(self._text, index) * (a * d - b * c)) / (math.hypot(a, b) or 1)
        name, bold, italic, mono = self._font(_font_of(shape))
        style = Style(
            round(size if size > 2 else self._drawn_size(index), 1),
            name,
            bold or _mode_of(shape) == raw.FPDF_TEXTRENDERMODE_FILL_STROKE,
            italic,
            mono,
            self._colour(shape)[0],
            self._levels.get(_mark_of(shape), 0) if self._levels else 0,
            abs(a * h + b * j) > 0.2 * (a * g + b * i),
        )
        _origin_at(self._text, index, self._at_origin, self._at_origin + 8)
        base = h * self._origin[0] + j * self._origin[1] + shift
        piece = self._pieces[shape] = style, base, self._widths[style]
        return piece

    def _drawn_size(self, index: int) -> float:
        """A font that is made of drawings has a scale of its own."""
        return max(1, self._box(index).height)

    def _font(self, font: int) -> tuple[str, bool, bool, bool]:
        if font not in self._fonts:
            buffer, handle = ctypes.create_string_buffer(256), ctypes.cast(font, raw.FPDF_FONT)
            raw.FPDFFont_GetBaseFontName(handle, buffer, len(buffer))
            name, flags = buffer.value.decode("latin-1").rpartition("+")[2], max(0, raw.FPDFFont_GetFlags(handle))
            bold, italic = _BOLD.search(name) or flags & _BOLD_FLAG, _ITALIC.search(name) or flags & _ITALIC_FLAG
            self._fonts[font] = name, bool(bold), bool(italic), bool(_MONO.search(name))
        return self._fonts[font]

    def _colour(self, shape: int) -> tuple[int, int]:
        """Give the colour that a shape is filled with, and how opaque it is."""
        red, green, blue, alpha = self._numbers if _fill_of(shape, *self._at_numbers) else (0, 0, 0, 255)
        return red << 16 | green << 8 | blue, alpha

    def _letters(self, start: int, end: int) -> list[Word]:
        letters = []
        for index in range(start, end):
            shape = _object_at(self._text, index)
            style, base, _ = self._pieces.get(shape) or self._piece(shape, index)
            box, text = self._box(index), self._characters[index].translate(_PLAIN)
            # Fonts state their own heights too loosely to go by.
            top, bottom = (
                (box.top, box.bottom) if style.turned else (base - ASCENT * style.size, base + DESCENT * style.size)
            )
            letters.append(Word(box.left, top, box.right, bottom, text, base, style, shape=shape))
        return letters

    def _whole(self, text: str, first: int, last: int) -> Word | None:
        """Give a word from its ends alone, if it is as wide as its letters. PDFium misses some spaces."""
        page, pieces, floats, (near, far, sign, shift) = self._text, self._pieces, self._floats, self._along
        shape, other = _object_at(page, first), _object_at(page, last)
        style, base, widths = pieces.get(shape) or self._piece(shape, first)
        if style.turned or (other != shape and (pieces.get(other) or self._piece(other, last))[:2] != (style, base)):
            return None
        try:
            expected = sum(map(widths.__getitem__, text))
        except KeyError:
            for index, character in enumerate(text, first):
                if character not in widths:
                    _box_at(page, index, self._at_floats)
                    widths[character] = sign * (floats[far] - floats[near])
            expected = sum(map(widths.__getitem__, text))
        _box_at(page, first, self._at_floats)
        left, size = sign * floats[near] + shift, style.size
        _box_at(page, last, self._at_floats)
        right = sign * floats[far] + shift
        if right < left or right - left - expected > _GAP * size:
            return None
        text = text.translate(_PLAIN) if text[-1] in _HYPHENS else text
        return Word(left, base - ASCENT * size, right, base + DESCENT * size, text, base, style, shape=shape)

    def _box(self, index: int) -> Box:
        _box_at(self._text, index, self._at_floats)
        return _placed(self._upright, *self._floats[:4])

    def _add_links(self, words: list[Word]) -> None:
        position, link, area = c_int(), raw.FPDF_LINK(), raw.FS_RECTF()
        while raw.FPDFLink_Enumerate(self._page, position, link):
            action = raw.FPDFLink_GetAction(link)
            size = raw.FPDFAction_GetURIPath(self._document, action, None, 0) if action else 0
            if size > 1 and raw.FPDFLink_GetAnnotRect(link, area):
                raw.FPDFAction_GetURIPath(self._document, action, buffer := ctypes.create_string_buffer(size), size)
                box = _placed(self._upright, area.left, area.bottom, area.right, area.top)
                address = buffer.value.decode(errors="replace").strip()
                under = [w for w in words if box.top <= w.y <= box.bottom and box.shared_width(w) > 0]
                for word in [word for word in under if box.holds(word)] or under:
                    word.link = address

    def _tagged_headings(self) -> Iterator[tuple[int, int]]:
        """Yield the id of each piece of content that is tagged as a heading, with its level."""
        if not raw.FPDFCatalog_IsTagged(self._document) or not (tree := raw.FPDF_StructTree_GetForPage(self._page)):
            return
        roots = (raw.FPDF_StructTree_GetChildAtIndex(tree, i) for i in range(raw.FPDF_StructTree_CountChildren(tree)))
        waiting = [(root, 0, 0) for root in roots if root]
        while waiting:
            element, level, depth = waiting.pop()
            if heading := re.fullmatch(r"H([1-9]?)|Title()", _wide(raw.FPDF_StructElement_GetType, element)):
                level = int(heading[1] or 1)
            for index in range(raw.FPDF_StructElement_CountChildren(element) if depth < _MAX_DEPTH else 0):
                if child := raw.FPDF_StructElement_GetChildAtIndex(element, index):
                    waiting.append((child, level, depth + 1))
                elif level and (mark := raw.FPDF_StructElement_GetChildMarkedContentID(element, index)) >= 0:
                    yield mark, level
        raw.FPDF_StructTree_Close(tree)

    def _shapes(self, objects: Iterator[int], outer: Matrix, depth: int) -> Iterator[tuple[int, int, Matrix, Matrix]]:
        """Yield each path and picture, its type, the matrix of what holds it, and its own."""
        for shape in objects:
            if (kind := _type_of(shape)) == raw.FPDF_PAGEOBJ_TEXT:
                self.order[shape] = len(self.order)
            if kind == raw.FPDF_PAGEOBJ_TEXT or not _matrix_of(shape, self._at_floats):
                continue
            (a, b, c, d, e, f), (g, h, i, j, k, m) = self._floats, outer
            matrix = a * g + b * i, a * h + b * j, c * g + d * i, c * h + d * j, e * g + f * i + k, e * h + f * j + m
            if kind == raw.FPDF_PAGEOBJ_FORM and depth < _MAX_DEPTH:
                inner = [_form_object(shape, index) for index in range(_form_size(shape))]
                self._holders |= dict.fromkeys(inner, shape)
                yield from self._shapes(iter(inner), matrix, depth + 1)
            elif kind in (raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_IMAGE):
                yield shape, kind, outer, matrix

    def _add_path(self, path: int, outer: Matrix, matrix: Matrix, found: Drawing) -> None:
        if (outlines := self._outlines(path, matrix)) is None:
            _bounds_of(path, *range(self._at_floats, self._at_floats + 16, 4))
            box = _placed(outer, *self._floats[:4])
            (found.rules if min(box.width, box.height) <= _THIN else found.curves).append(box)
            return
        _draw_mode(path, *self._at_numbers[:2])
        is_filled, is_stroked = self._numbers[:2]
        colour, alpha = self._colour(path)
        for points in (points for points in outlines if len(points) > 1):
            xs, ys = zip(*points, strict=True)
            box = Box(min(xs), min(ys), max(xs), max(ys))
            if min(box.width, box.height) <= _THIN:
                found.rules += [box] if is_stroked or (is_filled and alpha) else []
            elif any(abs(x - u) > 1 and abs(y - v) > 1 for (x, y), (u, v) in pairwise(points)):
                found.curves.append(box)
            else:
                found.rules += [_placed(_IDENTITY, *a, *b) for a, b in pairwise(points)] if is_stroked else []
                found.fills += [(box, colour)] if is_filled and alpha else []

    def _outlines(self, path: int, matrix: Matrix) -> list[list[tuple[float, float]]] | None:
        """Give the corners of each part of a path, unless it has a curve."""
        (a, b, c, d, e, f), outlines = matrix, [list[tuple[float, float]]()]
        for index in range(min(_path_size(path), _MAX_SEGMENTS)):
            kind = _segment_type(segment := _segment(path, index))
            if kind == raw.FPDF_SEGMENT_BEZIERTO or len(outlines[-1]) > _MAX_CORNERS:
                return None
            outlines += [[]] if kind == raw.FPDF_SEGMENT_MOVETO else []
            _segment_point(segment, self._at_floats, self._at_floats + 4)
            x, y = self._floats[:2]
            outlines[-1].append((a * x + c * y + e, b * x + d * y + f))
        return outlines


def _joined(letters: list[Word], space: float) -> Iterator[Word]:
    """Make a word of letters. Cut it where its style or its line changes, and where it has a gap."""
    gaps = [max(b.left - a.right, a.left - b.right) for a, b in pairwise(letters)]
    spacing, last = max(0, min(gaps)) if len(gaps) > 1 else 0, letters[0]
    for letter, gap in zip(letters[1:], gaps, strict=True):
        size = max(letter.style.size, last.style.size)
        letter.attached = gap < spacing + space * size or letter.style.turned
        if (
            letter.attached
            and last.style == letter.style
            and (last.style.turned or abs(last.base - letter.base) < size / 2)
        ):
            last.text += letter.text
            last.left, last.top, last.right, last.bottom = bounds([last, letter])
        else:
            yield last
            last = letter
    yield last


def _placed(matrix: Matrix, x0: float, y0: float, x1: float, y1: float) -> Box:
    a, b, c, d, e, f = matrix
    x0, y0, x1, y1 = a * x0 + c * y0 + e, b * x0 + d * y0 + f, a * x1 + c * y1 + e, b * x1 + d * y1 + f
    return Box(x0 if x0 < x1 else x1, y0 if y0 < y1 else y1, x1 if x0 < x1 else x0, y1 if y0 < y1 else y0)


def _wide(function: Any, *arguments: Any) -> str:
    """Call a function that first tells the size of its text, and then writes it in UTF-16."""
    buffer = ctypes.create_string_buffer(size := function(*arguments, None, 0))
    function(*arguments, buffer, size)
    return buffer.raw.decode("utf-16-le", "replace").rstrip("\0")


def _mark_text(function: Any, *arguments: Any) -> str:
    buffer, size = (ctypes.c_ushort * 128)(), ctypes.c_ulong()
    function(*arguments, buffer, ctypes.sizeof(buffer), size)
    return bytes(buffer).decode("utf-16-le", "replace").rstrip("\0")


def _value_of(form: Any, widget: Any) -> str:
    def text(function: Any, *arguments: int) -> str:
        buffer = (ctypes.c_ushort * (function(form, widget, *arguments, None, 0) // 2))()
        function(form, widget, *arguments, buffer, ctypes.sizeof(buffer))
        return bytes(buffer).decode("utf-16-le", "replace").rstrip("\0")

    kind = raw.FPDFAnnot_GetFormFieldType(form, widget)
    if kind in (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON):
        return "☒" if raw.FPDFAnnot_IsChecked(form, widget) else "☐"
    if kind in (raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX):
        options = range(raw.FPDFAnnot_GetOptionCount(form, widget))
        chosen = (index for index in options if raw.FPDFAnnot_IsOptionSelected(form, widget, index))
        labels = [text(raw.FPDFAnnot_GetOptionLabel, index) for index in chosen]
        return ", ".join(labels) or text(raw.FPDFAnnot_GetFormFieldValue)
    is_text = (
        kind == raw.FPDF_FORMFIELD_TEXTFIELD and not raw.FPDFAnnot_GetFormFieldFlags(form, widget) & _PASSWORD_FLAG
    )
    return text(raw.FPDFAnnot_GetFormFieldValue) if is_text else ""


def _iso(date: str) -> str:
    if not (parts := _DATE.match(date.strip())):
        return ""
    time = f"T{parts[4]}:{parts[5]}:{parts[6]}" if parts[4] else ""
    return f"{parts[1]}-{parts[2]}-{parts[3]}{time}{parts[7] or ''}" + (f"{parts[8]}:{parts[9]}" if parts[8] else "")
