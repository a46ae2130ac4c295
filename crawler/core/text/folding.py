"""Compares texts without minding quotes, case, accents or white space. Ledgers hold hashes of the result."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate

from crawler.core.dom.nodes import Range

_QUOTES = "\"'`´‘’‚‛“”„‟«»‹›′″ʼ「」『』"
# Unicode does not take these for a letter with an accent.
_PLAIN = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "−": "-"})
# The combining classes of marks that make another letter: nukta, voicing in kana, virama.
_NO_ACCENTS = (0, 7, 8, 9)
_ASCII, _LOWER = bytes(range(128)), bytes(range(256)).lower()
# Up to so many kinds of character are replaced faster one by one.
_FEW = 30


class _Folds(dict[int, str]):
    """What each character counts as. No character depends on its neighbours, so offsets can be mapped back."""

    def __missing__(self, code: int) -> str:
        parts = "" if chr(code) in _QUOTES else unicodedata.normalize("NFKD", chr(code)).casefold()
        self[code] = "".join(map(_plain, unicodedata.normalize("NFKD", parts))).translate(_PLAIN)
        return self[code]


def _plain(char: str) -> str:
    kind = unicodedata.category(char)
    if char.isspace() or char in _QUOTES or kind in ("Cf", "Cs") or unicodedata.combining(char) not in _NO_ACCENTS:
        return ""
    return "-" if kind == "Pd" else char


_FOLDS = _Folds()
_ASCII_DROPPED = bytes(code for code in range(128) if not _FOLDS[code])


def fold(text: str) -> str:
    """Drop quotes, case, accents and white space."""
    data = text.encode(errors="ignore").translate(_LOWER, _ASCII_DROPPED)
    others = () if data.isascii() else set(data.translate(None, _ASCII).decode())
    changed = [char for char in others if _FOLDS[ord(char)] != char]
    if len(changed) > _FEW:
        return data.decode().translate(_FOLDS)
    for char in changed:
        data = data.replace(char.encode(), _FOLDS[ord(char)].encode())
    return data.decode()


def find_folded(wanted: str, text: str) -> Iterator[Range]:
    """Yield the ranges of a text that fold to ``wanted``."""
    folded = fold(text)
    ends = list(accumulate(len(_FOLDS[ord(char)]) for char in text)) if wanted in folded else []
    for match in re.finditer(re.escape(wanted), folded):
        end = bisect_left(ends, match.end()) + 1
        while end < len(text) and unicodedata.combining(text[end]):
            end += 1
        yield bisect_right(ends, match.start()), end
