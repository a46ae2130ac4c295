"""Tells where words part: not at a soft hyphen, but between pieces of text that are laid out apart."""

import re
from functools import lru_cache

from crawler.core.dom.nodes import Element, Text
from crawler.core.dom.sheet import Sheet

#: Characters that may be in the source of a word and not in its text.
INVISIBLE = "\u00ad\u200b\u2060\ufeff"
#: What may follow the label that a note starts with.
LABEL_END = ".:)] "

# Thai, Lao, Burmese and Khmer part their words with the zero-width space.
_HINT = re.compile("[\u00ad\u2060\ufeff]|(?<![\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff])\u200b")
_BOX_STYLE = re.compile(
    r"display\s*:\s*(?:block|flex|grid|table|list-item|inline-(?:block|flex|grid))|float\s*:\s*(?:left|right)"
    r"|(?:margin|padding)-(?:left|right|inline\S*?)\s*:\s*(?:[3-9]|[1-9]\d|0?\.[2-9]\d*r?em|[12][.\d]*r?em)"
)
_BOX_CLASS = re.compile(
    r"(?:^|\s)(?:(?:d-)?(?:block|flex|inline-block|inline-flex|table-cell)|badge|chip|pill|[mp][lrsex]-[1-9])(?:\s|$)"
)
_BOX_ROLES = frozenset({"cell", "columnheader", "definition", "gridcell", "listitem", "rowheader", "tab", "term"})
_PRICE = re.compile(r"[$€£¥] ?\d[\d.,]{0,12}$")
_CENTS = re.compile(r"\d\d")
_CAPITAL = re.compile(r"\W?[A-Z]h?")
_ROW_STYLE = re.compile(r"display\s*:\s*(?:inline-)?(?:flex|grid)")
_ROW_CLASS = re.compile(r"(?:^|\s)(?:d-|is-)?(?:inline-)?(?:flex|grid)(?:\s|$)")
# Scripts from here on write no spaces between words.
_UNSPACED = "\u0e00"
# Boxes lie within so many inline elements of their text.
_REACH = 4


def without_hints(text: str) -> str:
    """Collapse white space, and take out the characters that only say where a line may break."""
    if _HINT.search(text):
        text = _HINT.sub("", text)
    return " ".join(text.split())


def are_apart(before: Text, parent: Element, piece: str, sheet: Sheet) -> bool:
    """Tell whether ``piece``, which is in ``parent`` and touches ``before``, starts a new word."""
    previous, last, first = before.parent, before.data[-1], piece[0]
    if not (first.isalnum() or first in "$€£(") or not (last.isalnum() or last in ":%)!?"):
        return False
    # An element that is still open has no end yet.
    if previous.end and parent.index > previous.index and not before.role:
        if previous.tag == "a" == parent.tag and previous.get("href") != parent.get("href"):
            if last.isalnum() and first.isalnum() and first < _UNSPACED:
                return True
        elif first.isupper() and (last.islower() or last.isdigit()):
            return True
    # A drop capital is a box too, as is each letter of an animated word.
    if first.isalpha() and last.isalpha() and (len(word := before.data.strip()) == 1 or _CAPITAL.fullmatch(word)):
        return False
    if last.isdigit() and parent is not previous and _CENTS.fullmatch(piece) and _PRICE.search(before.data):
        return True
    return _are_boxes(before, parent, sheet)


def _are_boxes(before: Text, parent: Element, sheet: Sheet) -> bool:
    closed, opened, around = before.parent, parent, list[Element]()
    while closed.end and closed.parent is not None and len(around) < _REACH:
        around.append(closed)
        closed = closed.parent
    while opened.index > before.anchor and opened.parent is not None and len(around) < 2 * _REACH:
        around.append(opened)
        opened = opened.parent
    if around and closed is opened and _is_row(closed.classes, sheet.style_of(closed)):
        return True
    return any(_is_box(e.classes, sheet.style_of(e)) or e.get("role") in _BOX_ROLES for e in around)


@lru_cache(maxsize=1024)
def _is_row(classes: str, style: str) -> bool:
    return bool(_ROW_CLASS.search(classes) or _ROW_STYLE.search(style.lower()))


@lru_cache(maxsize=1024)
def _is_box(classes: str, style: str) -> bool:
    return bool(_BOX_CLASS.search(classes) or _BOX_STYLE.search(style.lower()))
