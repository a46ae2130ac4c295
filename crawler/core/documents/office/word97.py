"""Prepares DOC for anydoc. The names and offsets are those of Microsoft's specification, MS-DOC."""

import re
from bisect import bisect
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from crawler.core.documents.office.compound import number, stream_of, with_stream
from crawler.core.documents.office.raised import DOWN, SIGNS, UP

_STREAM = "WordDocument"
_WORD_97, _ENCRYPTED, _SECOND_TABLE, _COMPRESSED = 0xA5EC, 0x100, 0x200, 1 << 30
# Where the FIB says where these are in the table stream.
_STSH, _BTE_CHPX, _BTE_PAPX, _CLX = 0xA2, 0xFA, 0x102, 0x1A2
_CCP_TEXT, _CCP_BOXES = 0x4C, 0x64
_FIELD_CODE = re.compile("\x13[^\x13-\x15]*")
_DELETED, _HIDDEN, _ISS, _ISTD = 0x0800, 0x083C, 0x2A48, 0x4A30
_AS_STYLE, _UNLIKE_STYLE = 0x80, 0x81
_OPERAND_SIZES = (1, 1, 2, 4, 2, 2, 0, 3)
_PAGE, _MAX_BASES = 512, 20
# An optional hyphen takes a character's room, and gives no text.
_NOTHING = 0x1F
_SIGNS = {1: ord(SIGNS[UP]), 2: ord(SIGNS[DOWN])}

_Look = dict[int, int]


class Prepared(NamedTuple):
    body: bytes
    #: A file that has no room for marks has a twin, with a sign in place of each raised character.
    twin: bytes | None = None
    #: The paragraphs that anydoc does not read.
    rest: tuple[str, ...] = ()


def prepared(body: bytes) -> Prepared:
    """Give the file without its hidden and deleted text, and the paragraphs of its text boxes."""
    main = stream_of(body, _STREAM)
    if number(main, 0, 2) != _WORD_97 or number(main, 10, 2) & _ENCRYPTED:
        return Prepared(body)
    table = stream_of(body, "1Table" if number(main, 10, 2) & _SECOND_TABLE else "0Table")

    def part(at: int) -> bytes:
        return table[number(main, at) :][: number(main, at + 4)]

    shown, twin, pieces = bytearray(main), bytearray(main), list(_pieces(part(_CLX)))
    for start, end, look in _looks(main, part(_STSH), part(_BTE_CHPX), part(_BTE_PAPX)):
        is_hidden, sign = look.get(_HIDDEN) or look.get(_DELETED), _SIGNS.get(look.get(_ISS, 0))
        for first, last, size in pieces if is_hidden or sign else ():
            for at in range(max(first, start), min(last, end, len(main) - size + 1), size):
                # The characters below the space end paragraphs and cells, and hold fields and notes.
                if is_hidden and (code := number(main, at, size)) >= ord(" "):
                    shown[at : at + size] = twin[at : at + size] = _NOTHING.to_bytes(size, "little")
                elif sign and (chr(code := number(main, at, size)).isalnum() or chr(code) in "+-−–=().,"):
                    twin[at : at + size] = sign.to_bytes(size, "little")
    with_signs = with_stream(body, _STREAM, twin) if twin != shown else None
    return Prepared(with_stream(body, _STREAM, shown) if shown != main else body, with_signs, _boxes(shown, pieces))


def _boxes(main: bytearray, pieces: list[tuple[int, int, int]]) -> tuple[str, ...]:
    """Their text follows that of the body, the notes, the heads and the comments."""
    skipped, wanted, text = (
        sum(number(main, at) for at in range(_CCP_TEXT, _CCP_BOXES, 4)),
        number(main, _CCP_BOXES),
        "",
    )
    for start, end, size in pieces:
        data = main[start:end][size * max(0, skipped) : size * max(0, skipped + wanted)]
        text += data.decode("cp1252" if size == 1 else "utf-16-le", "replace")
        skipped -= (end - start) // size
    paragraphs = re.split("[\r\a]", _FIELD_CODE.sub("", text).replace("\v", " ").replace("\x1e", "-"))
    return tuple(filter(None, (re.sub("[\0-\b\n-\x1f]", "", paragraph).strip() for paragraph in paragraphs)))


def _pieces(clx: bytes) -> Iterator[tuple[int, int, int]]:
    """Yield where each piece of the text starts and ends in the stream, and how many bytes a character has."""
    at = 0
    while clx[at : at + 1] == b"\1":
        at += 3 + number(clx, at + 1, 2)
    count = (len(plc := clx[at + 5 :]) - 4) // 12
    for index in range(count):
        length, place = number(plc, 4 * index + 4) - number(plc, 4 * index), number(plc, 4 * count + 8 * index + 6)
        start, size = ((place - _COMPRESSED) // 2, 1) if place & _COMPRESSED else (place, 2)
        yield start, start + size * length, size


def _looks(main: bytes, stsh: bytes, chpx: bytes, papx: bytes) -> Iterator[tuple[int, int, _Look]]:
    """Yield each stretch of the stream, with what its paragraph's style, its own style and itself say of it."""
    styles, paragraphs = dict(_styles(stsh)), dict[int, int]()

    @cache
    def styled(istd: int, depth: int = 0) -> _Look:
        base, own = styles.get(istd, (0, b""))
        return _applied(styled(base, depth + 1), own) if istd in styles and depth < _MAX_BASES else {}

    for start, _, page, at in _runs(main, papx, 13):
        paragraphs[start] = number(page, at + (1 if page[at] else 2), 2) if at else 0
    starts = sorted(paragraphs)
    for start, end, page, at in _runs(main, chpx, 1):
        own = page[at + 1 : at + 1 + page[at]] if at else b""
        first = bisect(starts, start)
        for index, stretch in enumerate(pairwise([start, *starts[first : bisect(starts, end - 1)], end]), first - 1):
            around = styled(paragraphs[starts[index]]) if index >= 0 else {}
            yield *stretch, _applied(around | styled(_applied({}, own).get(_ISTD, -1)), own)


def _runs(main: bytes, plc: bytes, entry_size: int) -> Iterator[tuple[int, int, bytes, int]]:
    """Yield each stretch of an FKP, with the page and the place in it of its properties, which is 0 for none."""
    pages = (len(plc) - 4) // 8
    for index in range(pages):
        at = _PAGE * (number(plc, 4 * (pages + 1 + index)) & 0x3FFFFF)
        count = (page := main[at : at + _PAGE])[_PAGE - 1]
        for run in range(count):
            yield number(page, 4 * run), number(page, 4 * run + 4), page, 2 * page[4 * count + 4 + entry_size * run]


def _styles(stsh: bytes) -> Iterator[tuple[int, tuple[int, bytes]]]:
    """Yield the number of each style of paragraphs or characters, its base, and what it says of characters."""
    at, head = 2 + number(stsh, 0, 2), number(stsh, 4, 2)
    for istd in range(number(stsh, 2, 2)):
        std = stsh[at + 2 : (at := at + 2 + number(stsh, at, 2))]
        base, kind = divmod(number(std, 2, 2), 16)
        upx = head + 4 + 2 * number(std, head, 2)
        if kind == 1:
            upx += 2 + (size := number(std, upx, 2)) + size % 2
        if kind in (1, 2):
            yield istd, (base, std[upx + 2 : upx + 2 + number(std, upx, 2)])


def _applied(look: _Look, grpprl: bytes) -> _Look:
    look, at = dict(look), 0
    while at + 2 < len(grpprl):
        sprm = number(grpprl, at, 2)
        size = _OPERAND_SIZES[sprm >> 13] or 1 + grpprl[at + 2]
        operand, at = number(grpprl, at + 2, size), at + 2 + size
        if sprm in (_DELETED, _HIDDEN) and operand in (_AS_STYLE, _UNLIKE_STYLE):
            look[sprm] = look.get(sprm, 0) ^ (operand == _UNLIKE_STYLE)
        elif sprm in (_DELETED, _HIDDEN, _ISS, _ISTD):
            look[sprm] = operand
    return look
