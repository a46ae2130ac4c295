"""The one pass over a parsed page that lists its elements and text nodes, and folds the text into blocks."""

from functools import cache

from crawler.core.dom import tags, visibility
from crawler.core.dom.nodes import Block, Element, Text
from crawler.core.dom.parser import ElementNode, TextNode
from crawler.core.errors import PageError

_INLINE, _BLOCK, _LINK, _BOXED, _BREAK, _CODE, _UNRENDERED, _OPAQUE = range(8)
_ROLES = {
    **dict.fromkeys(tags.BLOCK, _BLOCK),
    **dict.fromkeys(tags.BOXED, _BOXED),
    **dict.fromkeys(tags.CODE, _CODE),
    **dict.fromkeys(tags.UNRENDERED, _UNRENDERED),
    **dict.fromkeys(tags.OPAQUE, _OPAQUE),
    "a": _LINK,
    "br": _BREAK,
}
_ZERO_WIDTH = " \n\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff"
_INHERITED_KINDS = frozenset({"heading", "code", "quote", "caption"})
# Highlighters wrap each line of a listing in one of these.
_CODE_LINES = frozenset({"div", "p", "li"})


def walk(
    root: ElementNode, revealed: set[ElementNode], max_elements: int
) -> tuple[list[Element], list[Text], list[Block], dict[Element, str]]:
    """List the elements, text nodes and blocks under ``root``, each in document order, and what hides its content.

    ``revealed`` elements hide nothing. This is the hottest loop of a crawl, so its state is in local variables.
    """
    element = box = Element(0, root.tag, None, root, 0, 0, root.attr("class") or "")
    elements, texts, blocks = [element], list[Text](), list[Block]()
    # The block being built. `gap` is the white space owed before its next piece of text.
    parts, members, length, link_length, gap, indent = list[str](), list[Text](), 0, 0, "", ""
    # What holds for the children of `element`. `muted` drops hidden inline text, which forms no block of its own.
    hidden: str | None = None
    muted: str | None = None
    kind, unrendered, in_link, in_code = "paragraph", False, False, False
    children, stack, count = iter(root), [], 1
    suspects, hiders, may_hide = visibility.suspects(root), dict[Element, str](), cache(visibility.may_hide)

    def end_block() -> None:
        nonlocal members, length, link_length, indent
        text = "".join(parts)
        if text[0] not in _ZERO_WIDTH or text.strip(_ZERO_WIDTH):
            blocks.append(Block(len(blocks), text, kind, box, members, link_length, hidden, indent))
        else:
            for member in members:
                member.block = -1
        parts.clear()
        members, length, link_length, indent = [], 0, 0, ""

    while True:
        for node in children:
            if type(node) is TextNode:
                data = node.data
                if not (piece := data.strip()):
                    gap = gap + data if kind == "code" else gap or " "
                    continue
                if muted or unrendered:
                    texts.append(Text(data, element, count - 1))
                    continue
                if kind == "code":
                    lead = data.index(piece[0])
                    gap, after = gap + data[:lead], data[lead + len(piece) :]
                    if not length:
                        indent = gap.rpartition("\n")[2]
                else:
                    if "  " in piece or not piece.isprintable():
                        piece = " ".join(piece.split())
                    after = " " if data[-1].isspace() else ""
                    if not gap and (
                        data[0] != piece[0] or (length and not in_code and _apart(members[-1], element, piece))
                    ):
                        gap = " "
                if length and gap:
                    parts.append(gap)
                    length += len(gap)
                text = Text(data, element, count - 1, len(blocks), length, length + len(piece))
                length, gap = text.end, after
                if in_link:
                    link_length += len(piece)
                parts.append(piece)
                members.append(text)
                texts.append(text)
            elif type(node) is ElementNode:
                tag = node.tag
                role = _ROLES.get(tag, _INLINE)
                if role == _BLOCK:
                    if unrendered:
                        role = _INLINE
                    elif kind == "code" and tag in _CODE_LINES:
                        role, gap = _INLINE, gap if "\n" in gap else "\n"
                    elif length:
                        end_block()
                classes = node.attr("class") or ""
                child = Element(count, tag, element, node, len(texts), len(blocks), classes)
                elements.append(child)
                count += 1
                if count > max_elements:
                    raise PageError("too-many-elements", f"more than {max_elements}")
                reason, is_suspect = None, may_hide(classes) or node in suspects
                if is_suspect and node not in revealed and (reason := visibility.why_hidden(node)):
                    hiders[child] = reason
                if role == _OPAQUE or (role != _BLOCK and role != _BREAK and not len(node)):
                    child.end, child.end_text, child.end_block = count, child.first_text, child.first_block
                    if role == _BOXED:
                        gap = gap or " "
                    continue
                stack.append((children, element, role, box, kind, hidden, muted, unrendered, in_link, in_code))
                children, element = iter(node), child
                if role == _BLOCK:
                    outer = kind if kind in _INHERITED_KINDS or box.tag == "li" or box.tag == "dd" else "paragraph"
                    box, kind, hidden, muted, gap = child, tags.KINDS.get(tag, outer), hidden or muted, None, ""
                elif role == _LINK:
                    in_link = in_link or node.attr("href") is not None
                elif role == _BOXED:
                    gap = gap or " "
                elif role == _BREAK and not (muted or unrendered):
                    if kind == "code":
                        gap += "\n"
                    elif gap == "\n" and length:
                        end_block()
                    else:
                        gap = "\n"
                elif role == _CODE:
                    in_code = True
                elif role == _UNRENDERED:
                    unrendered = True
                if reason:
                    if role == _BLOCK:
                        hidden = hidden or reason
                    else:
                        muted = reason
                break
        else:
            if not stack:
                break
            if element is box:
                if length:
                    end_block()
                gap = ""
            element.end, element.end_text, element.end_block = count, len(texts), len(blocks)
            children, element, role, box, kind, hidden, muted, unrendered, in_link, in_code = stack.pop()
            if role == _BOXED:
                gap = gap or " "
    if length:
        end_block()
    element.end, element.end_text, element.end_block = count, len(texts), len(blocks)
    return elements, texts, blocks, hiders


def _apart(before: Text, parent: Element, piece: str) -> bool:
    """Tell whether text that touches ``before`` is a new word, which a style sheet evidently sets apart."""
    previous = before.parent
    if not previous.end or parent.index < previous.index:
        return False  # One of the two is in the other: an element that is still open has no end yet.
    last, first = before.data[-1], piece[0]
    if previous.tag == "a" == parent.tag and previous.get("href") != parent.get("href"):
        return last.isalnum() and first.isalnum() and first < "\u0e00"
    return first.isupper() and (last.islower() or last.isdigit())
