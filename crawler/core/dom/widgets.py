"""Recognises the boxes that manuals set text in: admonitions and their titles, notes, and the items of checklists."""

import re
from functools import lru_cache

from crawler.core.dom import tags
from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Block, Element

_KINDS = "note|tip|hint|info|important|warning|caution|danger|attention"
_ADMONITION = re.compile(
    r"admonition(?:block)?|theme-admonition|markdown-alert|custom-block|notecard"
    rf"|starlight-aside|(?:alert|notice|hint|box|message|macro|aside|(?:[a-z]+-)?callout)[-_]+(?:{_KINDS})|(?:{_KINDS})[-_]?(?:box|block)"
)
_BARE_KIND = re.compile(rf"(?:(?:notices?|hint|alert|section|callout) )?(?:{_KINDS})|(?:[a-z]+-)?callout")
_HINT = re.compile(f"{_KINDS}|admonition|alert|aside|callout|custom-block")
_ROLES = frozenset({"note", "doc-tip", "doc-notice"})
_NOTES = re.compile(r"(?:^|\s)(?:foot|end|side|margin)-?notes?(?:\s|$)")
_NOTE_ROLES = frozenset({"doc-endnotes", "doc-footnote"})
_BOXES = frozenset({"aside", "blockquote", "details", "div", "dl", "section"})
_TITLE = re.compile(r"title|heading|header|label|icon", re.I)
_TICKED = re.compile(r"(?<![a-z])(?:checked|checkbox-on|is-done|check-square)")
_CHECKBOX = re.compile(r"(?<![a-z])(?:task-list-item|checkbox-o(?:n|ff)|(?:un)?checked|(?:check-)?square-o)(?![a-z])")
# A title is a few words, in at most so many wrappers.
_TITLE_LENGTH = 80
_WRAPPERS = 3


def boxes_set_apart(document: Document) -> set[Element]:
    """Find all admonitions and notes, and ask only the few boxes that could be one."""
    boxes = [box for box in document.boxes if box.tag in _BOXES]
    suspects = [box for box in boxes if _may_set_apart(box.classes) or box.tag == "aside" or box._node.attr("role")]
    return {box for box in suspects if is_admonition(box) or holds_notes(box)}


@lru_cache(maxsize=4096)
def _may_set_apart(classes: str) -> bool:
    return _HINT.search(classes.lower()) is not None


def is_admonition(element: Element) -> bool:
    """Tell whether this is a box that sets a note or a warning apart from the text."""
    if element.tag not in _BOXES:
        return False
    if _is_named_admonition(element.classes) or element.get("role") in _ROLES:
        return True
    if element.tag == "aside":
        return _BARE_KIND.fullmatch(element.get("aria-label").lower()) is not None
    return "callout" in element.classes and element.attr("data-callout") is not None


def holds_notes(element: Element) -> bool:
    """Tell whether this is a footnote or a sidenote, or a list of them, even if no link leads to it."""
    if element.tag not in _BOXES:
        return False
    return ("note" in element.classes and bool(_NOTES.search(element.classes))) or element.get("role") in _NOTE_ROLES


@lru_cache(maxsize=1024)
def _is_named_admonition(classes: str) -> bool:
    names = classes.lower()
    # "info" alone is as often a byline.
    return any(map(_ADMONITION.fullmatch, names.split())) or (names != "info" and bool(_BARE_KIND.fullmatch(names)))


def is_title(document: Document, block: Block) -> bool:
    """Tell whether a block that is no heading names what follows it: a tab's panel, a definition, an admonition."""
    element = block.element
    if block.kind in ("code", "heading") or len(block.text) > _TITLE_LENGTH:
        return False
    if element.tag in ("summary", "dt") or document.role_of(element) == "label":
        return True
    is_named = False
    for _ in range(_WRAPPERS + 2):
        if element.parent is None or element.first_block != block.index:
            return False
        if element.end_block > block.index + 1:
            if is_named and is_admonition(element):
                return True
        else:
            is_named = is_named or _TITLE.search(element.classes) is not None
        element = element.parent
    return False


def tick_of(document: Document, item: Element) -> bool | None:
    """Tell whether a checklist's item is ticked. Any other item gives ``None``."""
    for element in document.elements[item.index : min(item.end, item.index + _WRAPPERS + 2)]:
        if element.first_text > item.first_text or (element is not item and element.tag in ("li", *tags.HEADINGS)):
            break
        if element.tag == "input" and element.get("type").lower() == "checkbox":
            return element.attr("checked") is not None
        if (state := element.get("aria-checked") or element.get("data-checked")) in ("true", "false"):
            return state == "true"
        if _CHECKBOX.search(element.classes) and not element.holds("input"):
            return _TICKED.search(element.classes) is not None
    return None
