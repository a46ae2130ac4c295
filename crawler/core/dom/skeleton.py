"""Tells layouts apart by their named containers. It needs no walk, so a page's layout is known before its blocks."""

from array import array

from crawler.core.dom import tags
from crawler.core.dom.caching import per_document
from crawler.core.dom.naming import COLUMNS, NAMED_BY_ID, ROOTS, joined, name_of
from crawler.core.dom.parsed import Parsed
from crawler.core.dom.parser import ElementNode, TextNode

# The ledger keeps a skeleton for each page of a pool. Few pages have more parts than this.
_MAX_PARTS = 256
# A box with this many paragraphs as its children is the author's, and so is all that lies in it.
_FLOW = 2
_PROSE = 80
# The first items of a list show what its others are made of.
_ITEMS = 4
# No layout is nested deeper.
_MAX_DEPTH = 60

_STRUCTURAL = frozenset({"article", "aside", "body", "div", "footer", "header", "main", "nav"})
_ASIDES = frozenset({"aside", "footer", "nav"})
_FLOW_TAGS = frozenset({"blockquote", "h2", "h3", "h4", "p", "pre"})
_ITEM_TAGS = frozenset({"li", "tr"})
_PARAGRAPHS = tags.HEADINGS | {"p", "pre"}
_TEXTLESS = tags.OPAQUE | tags.UNRENDERED | tags.VOID | {"svg"}

#: The hashes of the named containers of a page, each with the one around it. Ledgers store it for one round.
Skeleton = bytes


@per_document
def skeleton_of(parsed: Parsed) -> Skeleton:
    parts = [0]
    _add_parts(parsed.root, "html", 0, 0, parts, _MAX_DEPTH)
    return array("I", sorted(set(parts))[:_MAX_PARTS]).tobytes()


def _add_parts(node: ElementNode, tag: str, column: int, outer: int, parts: list[int], depth: int) -> tuple[int, bool]:
    """Add a box that is named and has more than one block, and such boxes in it.

    Give the blocks inside it, roughly counted, and whether it has text outside them.
    """
    label = "" if tag in ROOTS else node.attr("class") or (tag in NAMED_BY_ID and node.attr("id")) or ""
    is_named = label or tag in _STRUCTURAL
    name = name_of(tag, label, 0 if label else column) if is_named else outer
    first, blocks, has_text, paragraphs, cells, items = len(parts), 0, False, 0, 0, 0
    for child in node if depth and tag not in _ASIDES else ():
        if type(child) is TextNode:
            has_text = has_text or not child.data.isspace()
        elif type(child) is ElementNode and (inner := child.tag) not in _TEXTLESS:
            if inner in _PARAGRAPHS:
                blocks += (length := len(child.text.strip())) > 0
                paragraphs += length > _PROSE or (length > 0 and inner in _FLOW_TAGS and not child.attr("class"))
            elif inner not in _ITEM_TAGS or (items := items + 1) <= _ITEMS or blocks < _FLOW:
                at = min(cells := cells + 1, COLUMNS) if inner == "td" else 0
                held, is_loose = _add_parts(child, inner, at, name, parts, depth - 1)
                if held or inner in tags.BLOCK:
                    blocks += held + is_loose
                else:
                    has_text = has_text or is_loose
    if tag in _ASIDES:
        blocks = len(node.text.split(None, 1))
    if paragraphs >= _FLOW and tag not in ROOTS:
        del parts[first:]
    if is_named and blocks + has_text > 1:
        parts.append(joined(outer, name))
    return blocks, has_text
