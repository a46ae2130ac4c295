"""Cuts a record, or an element of it, into the parts that could be fields."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from crawler.core.dom import tags
from crawler.core.dom.nodes import Element
from crawler.core.dom.visible_text import VisibleText
from crawler.core.layout.shapes import Shapes

#: The label of text that has no element of its own.
LOOSE = "#text"

# "Posted on" introduces a field. After more words than this, a link is part of a sentence.
_LEAD_WORDS = 3

_LINE = re.compile(r"[^\s|·•–—,;:/-](?:[^\n]*[^\s|·•–—,;/-])?")
_WORD = re.compile(r"\w")
CAPTION = re.compile(r"([^\W\d][^\n:：\d]{0,29}?) ?[:：](?:\s+|$)")


class RecordPart(NamedTuple):
    #: What must agree for two parts to be the same field.
    label: str
    element: Element | None
    start: int
    end: int


def parts_of(
    children: Iterable[Element], start: int, end: int, visible: VisibleText, shapes: Shapes
) -> list[RecordPart]:
    """List the children that lie in a range of the text, and the lines of loose text between them."""
    text, labels, parts, cursor = visible.text, shapes.labels, list[RecordPart](), start
    for child in children:
        first, last = visible.span(child)
        if first >= last:
            if image := _image(child, visible):
                parts.append(RecordPart("img", image, cursor, cursor))
            continue
        if first >= end:
            break
        if first - cursor > 1:
            if child.tag not in tags.BLOCK and _in_sentence(text, cursor, first):
                continue
            parts += _lines(text, cursor, first)
        elif first == cursor > start and text[first - 1].isalnum() and child.tag in ("sup", "sub"):
            continue
        if last > end:
            last = end
        parts.append(RecordPart(labels[child.index], child, first, last))
        cursor = last
    if end > cursor:
        parts += _lines(text, cursor, end)
    return parts


def _in_sentence(text: str, start: int, end: int) -> bool:
    line = text[max(start, end - 80) : end].rpartition("\n")[2]
    return len(line.split()) > _LEAD_WORDS and not line.rstrip().endswith(("|", "·", "•", ":"))


def _lines(text: str, start: int, end: int) -> list[RecordPart]:
    return [RecordPart(LOOSE, None, *line.span()) for line in _LINE.finditer(text, start, end) if _WORD.search(line[0])]


def _image(element: Element, visible: VisibleText) -> Element | None:
    if element.tag != "img" and (element.end - element.index == 1 or element.tag in ("svg", "noscript")):
        return None
    if visible.document.hides(element):
        return None
    return next((e for e in visible.document.elements[element.index : element.end] if e.tag == "img"), None)
