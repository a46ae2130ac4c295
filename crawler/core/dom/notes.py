"""Finds footnotes, sidenotes and tooltips, so that neither a mark nor a note runs into a sentence."""

import re
from collections import Counter
from itertools import islice

from crawler.core.dom import tags, tree
from crawler.core.dom.parser import ElementNode, Node, TextNode
from crawler.core.dom.readings import Reading, Readings

_ROLES = frozenset({"doc-footnote", "note", "tooltip"})

_MARK = re.compile(r"[\[(]?\s*((?:(?:note|nb|fn|n)\.? ?)?\d{1,4}[a-z]?|[a-z]|[ivx]{2,4}|[*†‡§]{1,3})\s*[\]).:]*", re.I)
# A number after one of these is a word of the sentence: "[3]", "#3", "2–3".
_OPENERS = ("", "[", "(", "#", "§", "-", "–", "/")
_BETWEEN_MARKS = " \n\t\xa0,;[]()–-"
_NOTE_NAME = re.compile(
    r"(?:foot|end)[-_]?note|noteref|cite[-_]note|(?<![a-z])(?:fn|ftn|edn)(?:ref|def)?(?![a-z])", re.I
)
_BACK_NAME = re.compile(r"back[-_]?(?:ref|link)|footnote[-_]+(?:back|return)|reversefootnote|fn-?(?:back|return)")
_BACK_SIGNS = " \n\xa0↩↵↑⤴⏎^⬆\ufe0e\ufe0f0123456789"
_SIDENOTE = re.compile(
    r"(?:^|\s)(?:(?:a?side|margin|inline[-_]?foot|foot)[-_]?note(?:[-_]+(?:content|text|body))?|ltx_note_outer"
    r"|note[-_]+(?:side|margin)|[\w-]*footnotes?[\w-]*__note)(?:\s|$)"
)
_TIP = re.compile(
    r"(?:tool-?tip|popover|tippy|(?<![a-z])tip)[-_]*(?:text|content|body|inner|box|popup|bubble)|footnote_tooltip"
)
_POINTERS = ("aria-describedby", "aria-controls", "popovertarget", "data-target")
_FIELDS = frozenset({"input", "select", "textarea"})
_TERM = re.compile(r"tip|term|gloss|defin|group|hover")
_OWN_MARK = re.compile(r"(?:note|margin)[-_]*(?:number|num|mark|toggle|ref|label)|ltx_(?:note_type|tag_note)")
# A note is a few paragraphs. A longer target is a section.
_NOTE_LENGTH = 3000
# With less text than this around it, a tooltip explains a control and not a word of a sentence.
_SENTENCE_LENGTH = 40
# Each note of a box is moved past the others, so with no limit the time would be quadratic.
_MAX_IN_BOX = 200
# A mark and a note's label lie in at most so many wrappers.
_WRAPPERS = 4

_NOTE, _TIP_BLOCK = Reading("note"), Reading("tip")
_LABEL, _BACKLINK = Reading("dropped", "note-label"), Reading("dropped", "backlink")


def read_call(node: ElementNode, targets: tree.Targets, readings: Readings) -> Reading | None:
    """Read a link, or a superscript with links in it, as the mark of footnotes further down the page."""
    is_link = node.tag == "a"
    links = [node] if is_link else node.select("a[href]")
    rest, notes = node.text, []
    for link in links:
        mark = _MARK.fullmatch(tree.words(link))
        if mark is None or (is_link and not _looks_like_mark(link)):
            return None
        note = _note_of(link, tree.attr(link, "href").partition("#")[2], mark[1], targets, readings)
        if note is None:
            return None
        notes.append(note)
        rest = rest.replace(link.text, "", 1)
    return Reading("call", notes=tuple(notes)) if notes and not rest.strip(_BETWEEN_MARKS) else None


def read_mark(node: ElementNode, targets: tree.Targets, readings: Readings) -> Reading | None:
    """Read a mark that is no link. A script opens its note, or the reader has to look for it."""
    mark = _MARK.fullmatch(text := tree.words(node))
    if mark is None or node.select_one("a[href]") is not None:
        return None
    name = next(filter(None, map(node.attr, _POINTERS)), "")
    if (note := _note_of(node, name.removeprefix("#"), mark[1], targets, readings)) is not None:
        return Reading("call", notes=(note,))
    return Reading("text", f"[{text}]") if text.isalnum() else None


def may_be_note(node: ElementNode, role: str | None, classes: str) -> bool:
    """Rule most elements out, before ``set_notes_apart`` takes a closer look."""
    return role in _ROLES or "note" in classes or "tip" in classes or "popover" in classes or node.tag == "d-footnote"


def tip_beside(term: ElementNode) -> ElementNode | None:
    """Find the description of a term, if it stands in the same line: inside the term, or right after it."""
    if not (described_by := term.attr("aria-describedby")) or term.tag in _FIELDS:
        return None
    near = (tree.beside(term), *tree.children(term)[-1:])
    return next((node for node in near if type(node) is ElementNode and node.attr("id") == described_by), None)


def is_mark(text: str) -> bool:
    return _MARK.fullmatch(text) is not None


def is_named_mark(link: ElementNode) -> bool:
    names = " ".join([tree.attr(link, name) for name in ("role", "class", "href", "rel", "epub:type", "data-type")])
    return _NOTE_NAME.search(names) is not None and not _BACK_NAME.search(names)


def _looks_like_mark(link: ElementNode) -> bool:
    """A link that is neither raised nor named as a mark is a word of its sentence, as in "see [3]"."""
    if is_named_mark(link) or link.select_one("sup") is not None:
        return True
    before = link.previous_sibling
    return type(before) is TextNode and before.data[-1:].strip() not in _OPENERS and link.text[:1] in "[*†‡0123456789"


def _note_of(link: ElementNode, name: str, label: str, targets: tree.Targets, readings: Readings) -> ElementNode | None:
    target = targets.get(name)
    if target is None or (target.position or (0, 0)) <= (link.position or (0, 0)):
        return None
    note = _body(target, label)
    if note is None or not 0 < len(tree.words(note).strip(f"{label}[]. ")) <= _NOTE_LENGTH:
        return None
    if note in tree.ancestors(link) or note.select_one("h1,h2,h3") is not None:
        return None
    if readings.get(note, _LABEL).role != "note":
        readings[note] = Reading("note", label)
        if target.tag in ("dt", "td"):
            readings.setdefault(target, _LABEL)
        _drop_label(note, label, readings)
        for back in note.select("a[href*='#'],[class*=backlink],[class*=backref]"):
            names = f"{tree.classes(back)} {back.attr('role')}"
            if _BACK_NAME.search(names) or (not back.text.strip(_BACK_SIGNS) and not back.text.strip().isdigit()):
                readings[back] = _BACKLINK
    return note


def _body(target: ElementNode, label: str) -> ElementNode | None:
    """A link leads to the note itself, or to an anchor or a label at its start."""
    if target.tag == "dt" and _is_label(target.text, label):
        following = tree.beside(target)
        return following if type(following) is ElementNode and following.tag == "dd" else None
    node = target
    for above in islice(tree.ancestors(target), _WRAPPERS):
        is_anchor = not node.text.strip() or _is_label(node.text, label)
        if not is_anchor and (node.tag in tags.BLOCK or tree.beside(node, forwards=False) is not None):
            break
        before = tree.beside(node, forwards=False)
        if before is not None and before.text.strip():
            return None
        node = above
    # Notes that only line breaks part have no element each.
    shares_box = node != target and node.select_one("br ~ a[name], br ~ [id], br ~ sup") is not None
    return None if shares_box or node.tag in tags.HEADINGS or node.tag in ("body", "ol", "ul") else node


def _is_label(text: str, label: str) -> bool:
    return text.strip(" \n\t\xa0[]().:^").lower() == label.lower()


def _drop_label(note: ElementNode, label: str, readings: Readings) -> None:
    """Drop the element that a note starts with, if it only repeats the mark."""
    node = note
    for _ in range(_WRAPPERS):
        first = next((child for child in node if type(child) in (ElementNode, TextNode) and child.text.strip()), None)
        if type(first) is not ElementNode:
            return
        if _is_label(first.text, label):
            readings[first] = _LABEL
            return
        node = first


def set_notes_apart(candidates: list[ElementNode], tips: set[ElementNode], readings: Readings) -> None:
    """Move each note that stands within a line to the end of that line. ``tips`` are known to describe a term."""
    lengths, counts = dict[ElementNode, int](), Counter[ElementNode]()
    for node in candidates:
        is_sidenote = _is_sidenote(node)
        if (
            not (is_sidenote or _is_tooltip(node, node in tips))
            or (box := tree.box_of(node)) is None
            or box.tag in tags.PREFORMATTED
        ):
            continue
        counts[box] += 1
        text = tree.words(node) if counts[box] <= _MAX_IN_BOX else ""
        if (
            not text
            or is_mark(text)
            or any(readings.get(above) in (_NOTE, _TIP_BLOCK) for above in tree.ancestors(node))
        ):
            continue
        if box not in lengths:
            lengths[box] = len(tree.words(box))
        if lengths[box] == len(text) or node.closest("nav,pre,code") is not None or not _follows_text(node):
            continue
        is_called = is_sidenote or lengths[box] - len(text) >= _SENTENCE_LENGTH
        if not is_called and node.closest("button") is not None:
            continue
        end = _line_end(node, box)
        if is_called:
            _drop_own_marks(node, readings)
            mark = ElementNode("span")
            node.insert_before(mark)
            readings[mark], readings[node] = Reading("call", notes=(node,)), _NOTE
        else:
            readings[node] = _TIP_BLOCK
        if end is None:
            box.append(node)
        else:
            end.insert_before(node)


def _is_sidenote(node: ElementNode) -> bool:
    if node.tag not in ("span", "small", "cite"):
        return node.tag == "d-footnote"
    is_named = node.attr("role") in ("note", "doc-footnote") or _SIDENOTE.search(tree.classes(node)) is not None
    # A wrapper of the mark and the note may have the same name as the note.
    return is_named and not any(_SIDENOTE.search(tree.classes(inner)) for inner in node.select("[class*=note]"))


def _is_tooltip(node: ElementNode, describes: bool) -> bool:
    above, names = tree.parent(node), tree.classes(node)
    if above is None or (node.tag in tags.BLOCK and above.tag in tags.BLOCK):
        return False
    if describes or node.attr("role") == "tooltip" or _TIP.search(names):
        return True
    # A plain "tooltip" is as often the term. It is the tip where it closes a term.
    is_last = above.tag not in tags.BLOCK and tree.beside(node) is None and tree.beside(node, False) is not None
    return (
        is_last
        and any(name == "tip" or name.endswith("tooltip") for name in names.split())
        and (above.tag == "abbr" or bool(_TERM.search(tree.classes(above))))
    )


def _follows_text(node: Node) -> bool:
    """Tell whether the line has begun before ``node``."""
    for step in (node, *islice(tree.ancestors(node), _WRAPPERS)):
        if step != node and type(step) is ElementNode and step.tag in tags.BLOCK:
            break
        for before in step.previous_siblings:
            if type(before) is ElementNode and before.tag in tags.BLOCK:
                return False
            if type(before) in (ElementNode, TextNode) and before.text.strip():
                return True
    return False


def _line_end(node: ElementNode, box: ElementNode) -> ElementNode | None:
    """Find the block-level child of ``box`` that ends the line, if one does."""
    top = next(step for step in (node, *tree.ancestors(node)) if step.parent == box)
    following = (near for near in top.next_siblings if type(near) is ElementNode)
    return next((near for near in following if near.tag in tags.BLOCK), None)


def _drop_own_marks(note: ElementNode, readings: Readings) -> None:
    """A sidenote may show a number, before it and again inside it."""
    before = [near for near in islice(note.previous_siblings, _WRAPPERS) if type(near) is ElementNode]
    for node in (*before, *note.select("[class*=note]")):
        is_raised = node.tag in ("sup", "label") and is_mark(tree.words(node)) and node.parent != note
        if _OWN_MARK.search(tree.classes(node)) or (is_raised and tree.beside(node) in (note, *before)):
            readings.setdefault(node, _LABEL)
