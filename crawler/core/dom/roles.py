"""Reads an element as the tag that it stands for: by its ARIA role, or by what a word processor has left on it."""

import re

from crawler.core.dom import tree
from crawler.core.dom.parser import ElementNode
from crawler.core.dom.readings import Reading, Readings

_TAGS = {
    **dict.fromkeys(("table", "grid", "treegrid"), "table"),
    **dict.fromkeys(("cell", "gridcell"), "td"),
    **dict.fromkeys(("columnheader", "rowheader"), "th"),
    "row": "tr",
    "list": "ul",
    "listitem": "li",
    "heading": "h2",
}
#: The roles that stand for a tag.
ROLES = frozenset(_TAGS)
# Any other tag has a meaning of its own.
_PLAIN = frozenset({"div", "span", "p", "section"})
_LEVEL = re.compile("[1-6]")
_BULLET_STYLE = re.compile(r"mso-list\s*:\s*ignore|font-family\s*:[^;]*(?:symbol|dings|courier)")
_SYMBOLS = re.compile("symbol|dings")
_SIGN = re.compile(r"\s*([^\s\d])\xa0\s+")

_BULLET = Reading("dropped", "bullet")


def read_role(node: ElementNode, role: str) -> Reading | None:
    if node.tag not in _PLAIN:
        return None
    return Reading("tag", heading_at(tree.attr(node, "aria-level")) if role == "heading" else _TAGS[role])


def heading_at(level: str) -> str:
    return f"h{level}" if _LEVEL.fullmatch(level) else _TAGS["heading"]


def read_pasted_item(node: ElementNode, style: str, readings: Readings) -> None:
    """Word writes an item as a paragraph, its bullet as a letter of a symbol font, and its indent as hard spaces."""
    if not (_BULLET_STYLE.search(style) and (found := _SIGN.fullmatch(node.text))):
        return
    sign, box = found[1], tree.box_of(node)
    is_label = sign.isalpha() and sign != "o" and not _SYMBOLS.search(style)
    if not is_label and box is not None and (text := box.text.strip()) != sign and text.startswith(sign):
        readings[node] = _BULLET
        if box.tag in _PLAIN:
            readings[box] = Reading("tag", "li")
