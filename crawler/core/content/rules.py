"""A profile's own selectors, which overrule any engine."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from crawler.core.content.selection import KEPT
from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Block, Element
from crawler.core.dom.selectors import SelectorTree
from crawler.core.validation import Strings


class LayoutRules(Struct, frozen=True):
    """Selectors for the pages that match all of ``when`` and none of ``unless``. The names are for the reader."""

    name: str = ""
    examples: Strings = ()
    when: Strings = ()
    unless: Strings = ()
    keep: Strings = ()
    drop: Strings = ()

    @property
    def selectors(self) -> tuple[str, ...]:
        return *self.when, *self.unless, *self.keep, *self.drop


def apply_rules(
    document: Document, reasons: list[str], layouts: Sequence[LayoutRules], keep: Sequence[str], drop: Sequence[str]
) -> None:
    """Apply the rules of each layout that the page has, and then the selectors that hold for all pages."""
    tree = SelectorTree(document)
    for layout in layouts:
        if all(map(tree.select, layout.when)) and not any(map(tree.select, layout.unless)):
            for index, reason in _ruled(document, tree, layout.keep, layout.drop):
                # A layout's rules say what the text is. A reader's comment that they drop is still a comment.
                if reason in KEPT or reasons[index] in KEPT:
                    reasons[index] = reason
    for index, reason in _ruled(document, tree, keep, drop) if keep or drop else ():
        reasons[index] = reason


def _ruled(
    document: Document, tree: SelectorTree, keep: Sequence[str], drop: Sequence[str]
) -> Iterator[tuple[int, str]]:
    """Judge the blocks that are wholly inside a match. The innermost match decides, and on a tie ``drop``."""
    rules = {element: "keep-rule" for selector in keep for element in tree.select(selector)}
    rules |= {element: "drop-rule" for selector in drop for element in tree.select(selector)}
    nearest: dict[Element | None, Element | None] = {None: None}
    for element in document.elements:
        nearest[element] = element if element in rules else nearest[element.parent]
    for block in document.blocks:
        match, last = nearest[block.texts[0].parent], block.texts[-1].parent
        while match is not None and not match.contains(last):
            match = nearest[match.parent]
        if match is not None and not (block.hidden and match.index < hider_of(document, block)):
            yield block.index, rules[match]


def hider_of(document: Document, block: Block) -> int:
    """Give the index of the innermost element that hides a block. A rule for one around that does not reveal it."""
    return next((e.index for e in (block.element, *block.element.ancestors()) if document.hides(e)), 0)
