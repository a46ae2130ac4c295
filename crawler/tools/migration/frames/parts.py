"""Names the parts into which an element divides the page. They are the tokens of every signature."""

import re
from dataclasses import dataclass

from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Element

#: The label of a run of anything but containers: paragraphs, headings, lists and loose text.
TEXT = "text"
LANDMARKS = frozenset({"aside", "footer", "header", "nav"})
CONTAINERS = LANDMARKS | {"article", "div", "frameset", "main", "section", "table", "td", "th", "tr"}

# Editors put these around a layout, or leave them open, without changing it. So do frameworks with their own tags.
_WRAPPERS = frozenset({"a", "b", "center", "font", "form", "i", "span", "tbody", "tfoot", "thead"})
# A name with a digit, such as "post-17", is that of one page. A long one is a heading's.
_NAME = re.compile(r"[A-Za-z_][A-Za-z_-]{0,29}")
# A table's first row is among this many of its elements.
_REACH = 12


@dataclass(slots=True)
class Part:
    """A container, or a run of text. It holds ``texts[first_text:end_text]``."""

    label: str
    element: Element | None
    first_text: int
    end_text: int


def parts_of(document: Document, parent: Element, limit: int | None = None) -> list[Part]:
    """List what is directly in ``parent``, looking through wrappers. Stop when there are more than ``limit``."""
    elements, parts = document.elements, list[Part]()
    index, done = parent.index + 1, parent.first_text
    while index < parent.end:
        child = elements[index]
        if child.tag in CONTAINERS and not _is_spacer(child):
            if child.first_text > done:
                parts.append(Part(TEXT, None, done, child.first_text))
            parts.append(Part(label_of(document, child), child, child.first_text, child.end_text))
            if limit is not None and len(parts) > limit:
                return parts
            done = child.end_text
        elif (child.tag in _WRAPPERS or "-" in child.tag) and child.end > index + 1:
            index += 1
            continue
        index = child.end
    if parent.end_text > done:
        parts.append(Part(TEXT, None, done, parent.end_text))
    return parts


def _is_spacer(element: Element) -> bool:
    """An empty ``<div>`` with no id clears floats or waits for a script. It comes and goes within one layout."""
    is_empty = element.tag == "div" and element.first_text == element.end_text and not element.get("id")
    return is_empty and not element.holds("img")


def label_of(document: Document, element: Element) -> str:
    """Give ``div#main``, ``td.menu`` or ``tr``. A table without a name has the cells of its first row: ``table:3``."""
    if _NAME.fullmatch(name := element.get("id")):
        return f"{element.tag}#{name}"
    if element.classes and (name := next(filter(_NAME.fullmatch, element.classes.split()), "")):
        return f"{element.tag}.{name}"
    if element.tag == "table":
        near = document.elements[element.index : min(element.end, element.index + _REACH)]
        if row := next((e for e in near if e.tag == "tr"), None):
            return f"table:{sum(cell.tag in ('td', 'th') for cell in document.children(row))}"
    return element.tag


def tag_of(label: str) -> str:
    return label.partition("#")[0].partition(".")[0].partition(":")[0]


def body_of(document: Document) -> Element:
    return next((e for e in document.children(document.root) if e.tag in ("body", "frameset")), document.root)
