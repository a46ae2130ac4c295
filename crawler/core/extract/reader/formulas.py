"""Finds the TeX source of formulas, as MathML, KaTeX, MathJax, MediaWiki and WordPress leave it in a page."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Element

_FORMULA_IMAGE = re.compile(r"(?:^|\s)(?:latex|tex|math|equation|mwe-math-\S+|ql-img-\S+)(?:\s|$)")
_MATHEMATICS = re.compile(r"math|tex(?!t)")
_DELIMITED = re.compile(r"\\\((.+)\\\)|\\\[(.+)\\\]|\$\$(.+)\$\$|\$(.+)\$|(\\begin\{.+\})", re.S)
_DISPLAY_GROUPS = (2, 3, 5)


@dataclass(frozen=True, slots=True)
class Formula:
    element: Element
    tex: str
    #: Whether it is set on a line of its own.
    display: bool


def find_formulas(document: Document, elements: Iterable[Element]) -> list[Formula]:
    """Read ``<math>``, ``<script>`` and ``<img>`` elements. A picture of the formula before it is no second formula."""
    formulas = list[Formula]()
    for element in elements:
        if formula := _read(document, element):
            last = formulas[-1] if formulas else None
            if not (last and last.tex == formula.tex and last.element.end_text == element.first_text):
                formulas.append(formula)
    return formulas


def is_formula_image(image: Element) -> bool:
    return _FORMULA_IMAGE.search(image.classes) is not None and bool(image.get("alt"))


def written_formula(element: Element, text: str) -> Formula | None:
    """Read TeX that stands as text in an element which is classed as mathematics, for a script to set."""
    match = _DELIMITED.fullmatch(text)
    if match is None or not _MATHEMATICS.search(element.classes):
        return None
    return _formula(element, match[match.lastindex or 0], match.lastindex in _DISPLAY_GROUPS)


def _read(document: Document, element: Element) -> Formula | None:
    if element.tag == "math":
        annotation = document.select_one('annotation[encoding*="tex" i]', element)
        tex = element.get("alttext") if annotation is None else annotation.raw_text
        return _formula(element, tex, element.get("display") == "block")
    if element.tag == "script":
        kind = element.get("type")
        return _formula(element, element.raw_text, "display" in kind) if kind.startswith("math/tex") else None
    if is_formula_image(element):
        names = element.classes
        return written_formula(element, element.get("alt")) or _formula(element, element.get("alt"), "display" in names)
    return None


def _formula(element: Element, tex: str, display: bool) -> Formula | None:
    return Formula(element, " ".join(tex.split()), display) if tex.strip() else None
