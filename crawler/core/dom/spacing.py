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
# A line end in the source is no space in a Chinese or Japanese sentence. Between a byline's fields it is one.
_WIDE = "[\u3001-\u30ff\u3400-\u9fff\uff01-\uff60]"
_WIDE_BREAK = re.compile(rf"(?<={_WIDE})[ \t]*+\n[ \t\n]*+(?={_WIDE})")
_WIDE_STOP = re.compile("[。，、！？]")
_BOX_STYLE = re.compile(
    r"display\s*:\s*(?:block|flex|grid|table|list-item|inline-(?:block|flex|grid))|float\s*:\s*(?:left|right)"
    r"|(?:margin|padding)-(?:left|right|inline\S*?)\s*:\s*(?:[3-9]|[1-9]\d|0?\.[2-9]\d*r?em|[12][.\d]*r?em)"
)
_BOX_CLASS = re.compile(
    r"(?:^|\s)(?:(?:d-)?(?:block|flex|inline-block|inline-flex|table-cell)|badge|chip|pill|[mp][lrsex]-[1-9])(?:\s|$)"
)
_BOX_ROLES = frozenset({"cell", "columnheader", "definition", "gridcell", "listitem", "rowheader", "tab", "term"})
_STRUCK = frozenset({"del", "s", "strike"})
# Each of these holds a whole value, so a digit beside it belongs to another.
_VALUES = _STRUCK | {"data", "ins", "label", "output", "time"}
_NUMBER_END = re.compile(r"\d\s?[$€£¥%]?$")
_NUMBER_START = re.compile(r"[$€£¥]?\s?\d")
_PRICE = re.compile(r"[$€£¥] ?\d[\d.,]{0,12}$")
_CENTS = re.compile(r"\d\d")
_CAPITAL = re.compile(r"\W?[A-Z]h?")
_ROW_STYLE = re.compile(r"display\s*:\s*(?:inline-)?(?:flex|grid)")
_ROW_CLASS = re.compile(r"(?:^|\s)(?:d-|is-)?(?:inline-)?(?:flex|grid)(?:\s|$)")
# Scripts from here on write no spaces between words.
_UNSPACED = "\u0e00"
# Boxes lie within so many inline elements of their text.
_REACH = 4


def without_hints(text: str, keeps_lines: bool = False) -> str:
    """Collapse white space, and take out the characters that only say where a line may break."""
    if not text.isascii():
        text = _HINT.sub("", text)
        if "\n" in text and not keeps_lines and _WIDE_STOP.search(text):
            text = _WIDE_BREAK.sub("", text)
    if keeps_lines:
        return "\n".join([" ".join(words) for line in text.split("\n") if (words := line.split())])
    return " ".join(text.split())


def are_apart(before: Text, parent: Element, piece: str, sheet: Sheet) -> bool:
    """Tell whether ``piece``, which is in ``parent`` and touches ``before``, starts a new word."""
    previous, last, first = before.parent, before.data[-1], piece[0]
    if not (first.isalnum() or first in "$€£¥(") or not (last.isalnum() or last in ":%)!?$€£"):
        return False
    if not before.role and _are_two_values(before, parent, piece, sheet):
        return True
    if last in "$€£":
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


def _between(before: Text, parent: Element) -> tuple[list[Element], list[Element]]:
    """List the elements that end between two pieces of text, and those that start there, from the innermost."""
    closed, opened, ended, started = before.parent, parent, list[Element](), list[Element]()
    while closed.end and closed.parent is not None and len(ended) < _REACH:
        ended.append(closed)
        closed = closed.parent
    while opened.index > before.anchor and opened.parent is not None and len(started) < _REACH:
        started.append(opened)
        opened = opened.parent
    return ended, started


def _are_two_values(before: Text, parent: Element, piece: str, sheet: Sheet) -> bool:
    """An old price runs into the new one, and a version into its date. An editor cuts one number into like spans."""
    if not (_NUMBER_START.match(piece) and _NUMBER_END.search(before.data[-3:])):
        one, other, edges = before.parent.tag, parent.tag, before.data[-1] + piece[0]
        is_whole = (one == "time") != (other == "time") or (other == "ins" and one in _STRUCK)
        return is_whole and edges.isalnum() and max(edges) < _UNSPACED
    ended, started = _between(before, parent)
    left, right = ({element.tag for element in side} for side in (ended, started))
    if not _VALUES.isdisjoint(left ^ right) or not (piece[0] + before.data[-1]).isdigit():
        return True
    if ended and started:
        # A link that ends a digit too soon has the same emphasis on both sides, and a last digit the number's class.
        own, others = (set(side[-1].classes.split()) for side in (ended, started))
        are_unlike = own and others and own != others and (len(piece) > 1 or own.isdisjoint(others))
        if are_unlike or ("a" in left ^ right and left.isdisjoint(right)):
            return True
    return any("line-through" in element.classes + sheet.style_of(element) for element in (*ended, *started))


def _are_boxes(before: Text, parent: Element, sheet: Sheet) -> bool:
    ended, started = _between(before, parent)
    around = [*ended, *started]
    closed, opened = ended[-1].parent if ended else before.parent, started[-1].parent if started else parent
    if around and closed and closed is opened and _is_row(closed.classes, sheet.style_of(closed)):
        return True
    return any(_is_box(e.classes, sheet.style_of(e)) or e.get("role") in _BOX_ROLES for e in around)


@lru_cache(maxsize=1024)
def _is_row(classes: str, style: str) -> bool:
    return bool(_ROW_CLASS.search(classes) or _ROW_STYLE.search(style.lower()))


@lru_cache(maxsize=1024)
def _is_box(classes: str, style: str) -> bool:
    return bool(_BOX_CLASS.search(classes) or _BOX_STYLE.search(style.lower()))
