"""The one pass over a parsed page that lists its elements and text nodes, and folds the text into blocks."""

import re
from collections.abc import Iterable, Set
from typing import NamedTuple

from crawler.core.dom import tags, visibility
from crawler.core.dom.cues import CUES, cue_of
from crawler.core.dom.interpreter import WATCHED
from crawler.core.dom.nodes import Block, Element, Text
from crawler.core.dom.parsed import Parsed
from crawler.core.dom.parser import ElementNode, TextNode
from crawler.core.dom.readings import Reading
from crawler.core.dom.sheet import Sheet
from crawler.core.dom.spacing import INVISIBLE, LABEL_END, are_apart, without_hints
from crawler.core.errors import PageError

_INLINE, _BLOCK, _LINK, _BOXED, _BREAK, _CODE, _UNRENDERED, _OPAQUE, _LINE, _OWN_LINE, _QUOTATION = range(11)
_ROLES = {
    **dict.fromkeys(tags.BLOCK, _BLOCK),
    **dict.fromkeys(tags.BOXED, _BOXED),
    **dict.fromkeys(tags.CODE, _CODE),
    **dict.fromkeys(tags.UNRENDERED, _UNRENDERED),
    **dict.fromkeys(tags.OPAQUE, _OPAQUE),
    **dict.fromkeys(("optgroup", "option"), _OWN_LINE),
    "a": _LINK,
    "br": _BREAK,
}
_READ_AS = {
    **dict.fromkeys(("note", "tip", "listing", "label", "tag"), _BLOCK),
    "inline": _INLINE,
    "line": _LINE,
    "own-line": _OWN_LINE,
    "quotation": _QUOTATION,
}
#: What is read in one of these roles is shown, although the page hides it until it is asked for.
_ON_DEMAND = frozenset({"note", "panel", "formula"})
_ZERO_WIDTH = " \n\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff"
_INHERITED_KINDS = frozenset({"heading", "code", "quote", "caption"})
# Highlighters wrap each line of a listing in one of these.
_CODE_LINES = frozenset({"div", "p", "li", "pre"})
_SOURCE_LINE_END = re.compile(r"\A[ \t]*\n[ \t\n]*|\n[ \t]*\Z")
# Editors indent with hard spaces, and keep empty lines open with invisible ones. Neither would compile.
_IN_CODE = str.maketrans("\xa0", " ", INVISIBLE)
_TABLE_FRAME = frozenset({"table", "tbody", "tr"})
_MAY_HIDE, _HAS_CUE, _SETS_LINE = 1, 2, 4
_KNOWN_NAMES = visibility.CLASSES.union(CUES)
# A site has fewer lists of classes than this.
_MAX_KNOWN = 4096
#: A trimmed box keeps so many blocks. So the model still sees a menu, and what lies beyond it is still far away.
TRIMMED_TO = 6
_IN_HEADINGS = frozenset({"button", "small", "span"})


class Walked(NamedTuple):
    elements: list[Element]
    texts: list[Text]
    blocks: list[Block]
    #: Why each element that hides its content does so.
    hiders: dict[Element, str]
    readings: dict[Element, Reading]


def walk(parsed: Parsed, trimmed: Set[ElementNode], revealed: Set[ElementNode] = frozenset()) -> Walked:
    """List the elements, text nodes and blocks, each in document order.

    Most of each ``trimmed`` box is passed by, and ``revealed`` elements hide nothing. This is the hottest loop of a
    crawl, so its state is in local variables.
    """
    root, interpreter, max_elements = parsed.root, parsed.interpreter, parsed.max_elements
    element = box = Element(0, root.tag, None, root, 0, 0, root.attr("class") or "")
    elements, texts, blocks = [element], list[Text](), list[Block]()
    # The block being built. `gap` is the white space owed before its next piece of text.
    parts, members, length, link_length, gap, indent = list[str](), list[Text](), 0, 0, "", ""
    is_collapsed = False
    calls = list[tuple[int, Element]]()
    # What holds for the children of `element`. `muted` drops hidden inline text, which forms no block of its own.
    hidden: str | None = None
    muted: str | None = None
    kind, unrendered, in_link, in_code = "paragraph", False, False, False
    children, stack, count = iter(root), [], 1
    # For each open line of a listing, how much there was before it. And the element that the last line ended in.
    lines, line_holder = list[tuple[int, str]](), None
    suspects, hiders, readings = visibility.suspects(root), dict[Element, str](), dict[Element, Reading]()
    styled, known, read = interpreter.styled, interpreter.readings, interpreter.read
    marked, cues, href = suspects | styled, _cues_for(interpreter.sheet), None
    # The outermost element that keeps its line ends. It is open while it has no end.
    verse: Element | None = None
    # The length that the block had when an element last gave it a new line, and the quotations that are open.
    broken_at, quotations = 0, list[Element]()
    # The latest trimmed box, and the count of blocks at which the rest of it is passed by.
    opened, enough = element, 0

    def end_block() -> None:
        nonlocal members, length, link_length, indent, broken_at
        text = "".join(parts)
        if text[0] not in _ZERO_WIDTH or text.strip(_ZERO_WIDTH):
            blocks.append(Block(len(blocks), text, kind, box, members, link_length, hidden, indent))
            if calls:
                blocks[-1].calls = tuple(call for call in calls if call[1].index > box.index)
        else:
            for member in members:
                member.block = -1
        parts.clear()
        calls.clear()
        members, length, link_length, indent, broken_at = [], 0, 0, "", 0

    def stand_in(reading: Reading, holder: Element) -> None:
        nonlocal length, link_length, gap
        piece, is_display = reading.text.strip(), reading.text.startswith("$$")
        last = members[-1] if members else None
        if last and last.role == "formula" and last.data == piece and last.parent.tag != holder.tag:
            return  # A picture of the formula before it.
        if length and (
            gap := gap
            or " " * (is_display or reading.text[0] == " " or bool(last and last.role == reading.role == "formula"))
        ):
            parts.append(gap)
            length += len(gap)
        text = Text(piece, holder, count - 1, len(blocks), length, length + len(piece), reading.role)
        length, gap = text.end, " " * (is_display or reading.text[-1] == " ")
        link_length += len(piece) * in_link
        parts.append(piece)
        members.append(text)
        texts.append(text)

    while True:
        for node in children:
            if type(node) is TextNode:
                data = node.data
                if is_collapsed:
                    data = _SOURCE_LINE_END.sub("", data)
                if not (piece := data.strip()):
                    if kind != "code":
                        if not (gap or unrendered):
                            gap = "\n" if verse and not verse.end and "\n" in data else " "
                    elif not (muted or unrendered) and element is not line_holder and element.tag not in _TABLE_FRAME:
                        gap += data.replace("\xa0", " ")
                    continue
                if muted or unrendered:
                    texts.append(Text(data, element, count - 1))
                    continue
                if kind == "code":
                    spaced = data if data.isascii() else data.translate(_IN_CODE)
                    if not (piece := spaced.strip()):
                        texts.append(Text(data, element, count - 1))
                        gap += spaced
                        continue
                    lead = spaced.index(piece[0])
                    gap, after, line_holder = gap + spaced[:lead], spaced[lead + len(piece) :], None
                    if not length:
                        indent = gap.rpartition("\n")[2]
                else:
                    in_verse = verse and not verse.end
                    if ("  " in piece or not piece.isprintable()) and not (
                        piece := without_hints(piece, bool(in_verse))
                    ):
                        texts.append(Text(data, element, count - 1))
                        gap = gap or " " * (data != data.strip())
                        continue
                    after = ""
                    if data[-1] != piece[-1] and (data[-1].isspace() or data.rstrip(INVISIBLE)[-1].isspace()):
                        after = "\n" if in_verse and "\n" in data[len(data.rstrip()) :] else " "
                    if in_verse and length and "\n" in data[: -len(data.lstrip())]:
                        gap = "\n"
                    elif not gap and length:
                        if data[0] != piece[0] and (data[0].isspace() or data.lstrip(INVISIBLE)[0].isspace()):
                            gap = " "
                        elif calls and calls[-1][0] == length:
                            gap = " " * (piece[0] < "\u0e00" and (piece[0].isalnum() or piece[0] in "([“"))
                        elif not in_code and are_apart(members[-1], element, piece, interpreter.sheet):
                            gap = " "
                    elif piece[0] in LABEL_END and not length and texts:
                        piece = _after_label(piece, texts[-1], box, hiders)
                        if not piece:
                            texts.append(Text(data, element, count - 1))
                            continue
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
                tag, classes = node.tag, node.attr("class") or ""
                role = _ROLES.get(tag, _INLINE)
                reason = reading = None
                is_watched = tag in WATCHED
                if role == _LINK:
                    href = node.attr("href")
                    is_watched = kind == "heading" or (href is not None and "#" in href)
                elif kind == "heading" and tag in _IN_HEADINGS:
                    is_watched = True
                if (cue := cues[classes]) or node in marked:
                    if (cue & _MAY_HIDE or node in suspects) and node not in revealed:
                        reason = visibility.why_hidden(node)
                    is_watched = is_watched or (cue & _HAS_CUE and len(node) > 0) or node in styled
                    is_watched = is_watched or (cue & _SETS_LINE > 0 and tag in tags.PHRASES)
                if (
                    (is_watched or (known and node in known))
                    and not unrendered
                    and (reading := read(node, tag, classes, kind, parts, gap))
                ):
                    role = _READ_AS.get(reading.role, role)
                    if reading.role == "dropped":
                        reason, role = reading.text, _INLINE if kind == "code" and role == _BLOCK else role
                    elif reading.role in _ON_DEMAND and reason != "noscript":
                        reason = None
                if role == _BLOCK:
                    if unrendered:
                        role = _INLINE
                    elif kind == "code" and tag in _CODE_LINES:
                        role = _LINE
                    elif length:
                        end_block()
                elif role == _OWN_LINE and (muted or reason or unrendered or kind == "code"):
                    role = _INLINE
                child = Element(count, tag, element, node, len(texts), len(blocks), classes)
                elements.append(child)
                count += 1
                if count > max_elements:
                    raise PageError("too-many-elements", f"more than {max_elements}")
                if reason:
                    hiders[child] = reason
                if reading:
                    readings[child] = reading
                    if reading.role in ("text", "formula", "call") and role != _BLOCK:
                        role = _OPAQUE if role == _OPAQUE else _UNRENDERED
                        if muted or reason:
                            pass
                        elif reading.role != "call":
                            stand_in(reading, child)
                        else:
                            calls.append((length, child))
                            gap = "" if gap == " " and length else gap
                    elif reading.role == "apart":
                        gap = gap or " "
                    elif reading.role == "verse" and (verse is None or verse.end):
                        verse = child
                    elif role == _QUOTATION:
                        if muted or reason:
                            role = _INLINE
                        else:
                            stand_in(Reading("text", reading.text[0]), child)
                            quotations.append(child)
                if role == _LINE:
                    if muted or reason:
                        role = _INLINE
                    else:
                        gap = gap[: gap.rfind("\n") + 1] or "\n"
                        lines.append((length, gap))
                elif role == _OPAQUE or (role != _BLOCK and role != _BREAK and not len(node)):
                    child.end, child.end_text, child.end_block = count, len(texts), child.first_block
                    if role == _BOXED and not unrendered and kind != "code":
                        gap = gap or " "
                    continue
                stack.append((children, element, role, box, kind, hidden, muted, unrendered, in_link, in_code))
                children, element = iter(node), child
                if role == _BLOCK:
                    outer = kind if kind in _INHERITED_KINDS or box.tag == "li" or box.tag == "dd" else "paragraph"
                    box, kind, hidden, muted, gap = child, tags.KINDS.get(tag, outer), hidden or muted, None, ""
                    if trimmed and node in trimmed:
                        opened, enough = child, len(blocks) + TRIMMED_TO
                    if reading:
                        if reading.role == "listing":
                            kind, is_collapsed = "code", reading.is_collapsed
                        elif reading.role == "label" or (reading.role in ("note", "tip") and tag not in tags.BLOCK):
                            kind, in_link = "paragraph", False
                        elif reading.role == "tag":
                            kind = tags.KINDS.get(reading.text, kind)
                        elif reading.role in ("text", "formula"):
                            stand_in(reading, child)
                            unrendered = True
                elif role == _INLINE:
                    pass
                elif role == _LINK:
                    in_link = in_link or href is not None
                elif role == _BOXED:
                    if not unrendered and kind != "code":
                        gap = gap or " "
                elif role == _BREAK and not (muted or unrendered):
                    if kind == "code":
                        gap += "\n"
                    elif gap == "\n" and length and length != broken_at:
                        end_block()
                    else:
                        gap, broken_at = "\n", 0
                elif role == _OWN_LINE:
                    gap, broken_at = "\n", length
                    in_link = in_link or (tag == "a" and href is not None)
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
                gap, is_collapsed = "", False
            element.end, element.end_text, element.end_block = count, len(texts), len(blocks)
            children, element, role, box, kind, hidden, muted, unrendered, in_link, in_code = stack.pop()
            if enough and len(blocks) >= enough and not length:
                children, enough = (children, 0) if opened.end else (iter(()), enough)
            if role <= _LINK:
                continue
            if role == _BOXED and not unrendered and kind != "code":
                gap = gap or " "
            elif role == _LINE:
                gap, line_holder = _after_line(*lines.pop(), length, gap), element
            elif role == _OWN_LINE:
                gap, broken_at = "\n", length
            elif role == _QUOTATION:
                quotation, after, gap = quotations.pop(), gap, ""
                stand_in(Reading("text", readings[quotation].text[1]), quotation)
                quotation.end_text, gap = len(texts), after
    if length:
        end_block()
    element.end, element.end_text, element.end_block = count, len(texts), len(blocks)
    return Walked(elements, texts, blocks, hiders, readings)


class _Cues(dict[str, int]):
    """What each list of classes on a page gives a cue for. Hardly any has a known name, which one test shows."""

    def __init__(self, laid_out: Iterable[str]) -> None:
        self._laid_out = frozenset(map(str.lower, laid_out))
        self._names = _KNOWN_NAMES | self._laid_out if self._laid_out else _KNOWN_NAMES

    def __missing__(self, classes: str) -> int:
        lower = classes.lower()
        if self._names.isdisjoint(names := lower.split()):
            cue = _HAS_CUE if "icon" in lower else 0
        else:
            named = cue_of(classes) if self._laid_out.isdisjoint(names) else "laid-out"
            cue = _SETS_LINE if named == "own_line" else _HAS_CUE * bool(named)
            cue |= _MAY_HIDE * (not visibility.CLASSES.isdisjoint(names))
        self[classes] = cue
        return cue


_USUAL_CUES = _Cues(())


def _cues_for(sheet: Sheet) -> _Cues:
    """The pages of a site have the same classes, so those with no rules of their own share what is known of them."""
    if len(_USUAL_CUES) > _MAX_KNOWN:
        _USUAL_CUES.clear()
    return _Cues(sheet.laid_out) if sheet.laid_out else _USUAL_CUES


def _after_label(piece: str, before: Text, box: Element, hiders: dict[Element, str]) -> str:
    """The stop after a note's label goes with the label."""
    around = (before.parent, before.parent.parent or box)
    return piece.lstrip(LABEL_END) if any(hiders.get(element) == "note-label" for element in around) else piece


def _after_line(length_before: int, gap_before: str, length: int, gap: str) -> str:
    """A line of a listing ends in one line break, whether it has one of its own, or none, or is empty."""
    ended = gap[: gap.rfind("\n") + 1]
    return f"{ended}\n" if length == length_before and ended == gap_before else ended or "\n"
