"""Puts Arabic and Hebrew in the order in which they are read. Files draw them in either."""

import re
from itertools import groupby, pairwise

from crawler.core.documents.pdf.shapes import Word

RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")

_MIRRORED = str.maketrans("()[]", ")(][")
# Brackets are drawn mirrored, and only some files say so.
_WRONG_WAY = re.compile(r"^[)\]](?=\w)|(?<=\w)[(\[](?=\W*$)")


def from_the_right(pieces: list[Word]) -> list[Word]:
    """Order words, or the letters of one. Numbers and Latin words keep their own order."""
    ordered = sorted(pieces, key=lambda piece: -round(piece.x, 1))
    groups = groupby(
        ordered, lambda piece: piece.text.isdecimal() or (piece.text.isascii() and any(map(str.isalnum, piece.text)))
    )
    return [piece for is_latin, group in groups for piece in list(group)[:: -1 if is_latin else 1]]


def line_from_the_right(words: list[Word]) -> list[Word]:
    words = from_the_right(words)
    for before, word in pairwise(words):
        word.attached = abs(before.left - word.right) < 0.1 * word.style.size
        if word.attached and before.text in ")]" and word.text[0].isalpha() and not before.attached:
            before.text = before.text.translate(_MIRRORED)
    for word in words:
        if word.text.isascii() and word.text[0] in ".,:;!?":
            word.text = word.text[1:] + word.text[0]
        word.text = _WRONG_WAY.sub(lambda bracket: bracket[0].translate(_MIRRORED), word.text)
    return words
