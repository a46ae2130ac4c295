"""Tells how a list labels its items, since the text around it refers to them by those labels."""

import re
from itertools import islice

from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Element

_STYLE = re.compile(r"(lower|upper)-?(alpha|latin|roman)|list-(?:style(?:-type)?\s*:\s*)?decimal")
_NO_MARKER = re.compile(r"list-style(?:-type)?\s*:\s*none|list-unstyled|list-none")
_LABEL = re.compile(r"(?:\(\w{1,4}\)|\[\d{1,3}\]|\d{1,3}[A-Za-z]?(?:\.\d{1,2})*[.)]|(?:[a-z]|[ivx]{2,4})[.)])(?=\s)")
# These could be amounts, unless the list says that it has no markers.
_BARE_LABEL = re.compile(r"(?:§ ?)?\d{1,3}[A-Za-z]?(?:\.\d{1,2})*(?=\s)")
# A foreword or an appendix among them has no number.
_MOST = 0.6
_ROMAN = (1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"), (50, "l"), (40, "xl"), (10, "x")
_UNITS = (9, "ix"), (5, "v"), (4, "iv"), (1, "i")
# As in a browser, other numbers stay as they are.
_MAX_ROMAN = 3999


def counter_of(document: Document, items: Element) -> str:
    """Give the ``type`` that a list's first item or the list itself has or is styled with. Bullets have none."""
    for element in (*islice(document.children(items), 1), items):
        if styled := _STYLE.search(element.get("style").lower()) or _STYLE.search(element.classes):
            letter = "1" if not styled[1] else "i" if styled[2] == "roman" else "a"
            return letter.upper() if styled[1] == "upper" else letter
        if (kind := element.get("type")) in ("1", "a", "A", "i", "I"):
            return kind
    return "1" if items.tag == "ol" else ""


def label(number: int, counter: str) -> str:
    written, rest = "", number
    if counter in "aA":
        while rest > 0:
            rest, letter = divmod(rest - 1, 26)
            written = chr(ord("a") + letter) + written
    elif 0 < number <= _MAX_ROMAN:
        for worth, letters in *_ROMAN, *_UNITS:
            count, rest = divmod(rest, worth)
            written += letters * count
    return (written.upper() if counter.isupper() else written) or str(number)


def has_own_labels(document: Document, items: Element) -> bool:
    """Tell whether the items start with numbers of their own, beside which the list's would be second ones."""
    is_bare, labels = _NO_MARKER.search(f"{items.get('style')} {items.classes}") is not None, set[str]()
    texts = [document.blocks[i.first_block].text for i in document.children(items) if i.end_block > i.first_block]
    for text in texts:
        if found := _LABEL.match(text) or (_BARE_LABEL.match(text) if is_bare else None):
            labels.add(found[0])
    return len(labels) > (not is_bare) and len(labels) >= _MOST * len(texts)
