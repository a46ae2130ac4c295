"""A profile's own selectors, which overrule any engine."""

from collections.abc import Sequence

from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Element
from crawler.core.extract.selectors import SelectorTree


def apply_rules(document: Document, reasons: list[str], keep: Sequence[str], drop: Sequence[str]) -> None:
    """Keep or drop the blocks that are wholly inside a match. The innermost match decides, and on a tie ``drop``."""
    tree = SelectorTree(document)
    rules = {element: "keep-rule" for selector in keep for element in tree.select(selector)}
    rules |= {element: "drop-rule" for selector in drop for element in tree.select(selector)}
    nearest: dict[Element | None, Element | None] = {None: None}
    for element in document.elements:
        nearest[element] = element if element in rules else nearest[element.parent]
    for block in document.blocks:
        match, last = nearest[block.texts[0].parent], block.texts[-1].parent
        while match is not None and not match.contains(last):
            match = nearest[match.parent]
        if match is not None and not (block.hidden and _hidden_below(document, match, block.element)):
            reasons[block.index] = rules[match]


def _hidden_below(document: Document, match: Element, element: Element) -> bool:
    """A rule for an article does not reveal what is hidden in it. A rule for the hidden element itself does."""
    return any(e.index > match.index and document.hides(e) for e in (element, *element.ancestors()))
