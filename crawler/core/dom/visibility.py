"""Finds the elements that a reader does not see, from the markup alone."""

import re
from itertools import accumulate

from crawler.core.dom import tree
from crawler.core.dom.nodes import Block, Element
from crawler.core.dom.parser import ElementNode, Node

# A "hidden" element with most of a real page's text is a wrapper that a script reveals once it has loaded.
_WRAPPER_SHARE = 0.7
_WRAPPER_LENGTH = 400
_DIALOG = re.compile(r"dialog|modal|popup|cookie|consent", re.I)
# React streams the late parts of a page as hidden elements. One whose place is not found is read where it is.
_STREAMED = re.compile(r"S:[0-9a-f]+")

_PANEL_TAGS = frozenset({"article", "dd", "div", "li", "ol", "p", "section", "table", "tr", "ul"})

_FOLDED_TAGS = frozenset({"dd", "div", "p", "section", "span"})
_FOLDED = re.compile(
    r"answer|toggle[-_]*(?:body|content|text)|(?:read|show|see)[-_]?more|more[-_]?(?:text|content)", re.I
)
# What a script shows after "Was this helpful?" is no answer to it.
_RESPONSE = re.compile(r"thank|success|error|feedback|tooltip|alert", re.I)
# A question is no longer than the first, and an answer no shorter than the second.
_QUESTION, _ANSWER = 200, 30
_STOP = re.compile(r"[.!?。](?:\s|$)|。")

_SCREEN_READER_CLASSES = frozenset(
    {
        "a-offscreen",
        "assistive-text",
        "element-invisible",
        "off-screen",
        "offscreen",
        "screen-reader-only",
        "screen-reader-text",
        "show-for-sr",
        "sr-only",
        "visually-hidden",
        "visuallyhidden",
    }
)
_HIDING_CLASSES = frozenset({"d-none", "hidden", "hide", "is-hidden"})
_NARROW_CLASSES = frozenset(
    form.format(size) for form in ("{}:hidden", "d-{}-none") for size in ("sm", "md", "lg", "xl")
)
CLASSES = _SCREEN_READER_CLASSES | _HIDING_CLASSES | _NARROW_CLASSES
_SUSPECTS = (
    '[hidden],dialog,noscript,[style]:is([style*="none" i],[style*="visibility" i],[style*="-999"],[style*="-1000"])'
)

_HIDING_STYLE = re.compile(r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse))", re.I)
_OFF_SCREEN_STYLE = re.compile(r"(?<![\w-])(?:left|top|text-indent)\s*:\s*-(?:999|1000)", re.I)
_SHOWN_ON_WIDE_SCREENS = re.compile(r"\b(?:d-)?(?:sm|md|lg|xl)[:-](?:block|flex|grid|inline|table|not-sr-only)")
_PANEL = re.compile(r"accordion|collaps|expand|faq|spoiler|tab-?(?:pane|content|body)|(?<![a-z])tabs?(?![a-z])", re.I)


def suspects(root: ElementNode) -> set[ElementNode]:
    """Find the elements that may be hidden by something other than a class."""
    return set(root.select(_SUSPECTS))


def is_for_screen_readers(node: ElementNode) -> bool:
    return not _SCREEN_READER_CLASSES.isdisjoint((node.attr("class") or "").lower().split())


def hidden_wrappers(blocks: list[Block], hidden: dict[Element, str]) -> set[ElementNode]:
    """Find the hidden elements that must be the page, since they hold most of it or its only headline."""
    if sum([len(block.text) for block in blocks if block.hidden]) < _WRAPPER_LENGTH:
        return set()
    before = [0, *accumulate([len(block.text) for block in blocks])]
    headlines = [block for block in blocks if block.element.tag == "h1"]
    headline = headlines[0].element if headlines and all(block.hidden for block in headlines) else None
    return {
        element._node
        for element in hidden
        if (length := before[element.end_block] - before[element.first_block]) >= _WRAPPER_LENGTH
        and (length >= _WRAPPER_SHARE * before[-1] or (headline and element.contains(headline)))
        and not _DIALOG.search(f"{element.tag} {element.get('role')} {element.get('id')} {element.classes}")
    }


def why_hidden(node: ElementNode) -> str | None:
    """Give the reason why an element hides its content, if it does. Tabs and accordions count as visible."""
    if node.tag == "noscript":
        return "noscript"
    if node.tag == "dialog" and node.attr("open") is None:
        return "closed-dialog"
    style, names = node.attr("style") or "", (node.attr("class") or "").lower()
    classes = names.split()
    if _OFF_SCREEN_STYLE.search(style):
        return "screen-reader-only"
    if node.attr("hidden") not in (None, "until-found"):
        if _STREAMED.fullmatch(node.attr("id") or ""):
            return None
        reason = "hidden-attribute"
    elif _HIDING_STYLE.search(style):
        reason = "hidden-by-style"
    elif CLASSES.isdisjoint(classes) or _SHOWN_ON_WIDE_SCREENS.search(names):
        return None
    elif _NARROW_CLASSES.issuperset(CLASSES.intersection(classes)):
        return "copy" if any(map(_is_for_wide_screens, (tree.beside(node), tree.beside(node, False)))) else None
    elif _SCREEN_READER_CLASSES.isdisjoint(classes):
        reason = "hidden-by-class"
    else:
        return "screen-reader-only"
    return None if _is_panel(node) or _is_folded(node) else reason


def _is_for_wide_screens(node: Node | None) -> bool:
    names = tree.classes(node) if type(node) is ElementNode else ""
    return not _HIDING_CLASSES.isdisjoint(names.split()) and _SHOWN_ON_WIDE_SCREENS.search(names) is not None


def _is_folded(node: ElementNode) -> bool:
    """Tell whether an element is prose that a click shows: the answer under a question, or the rest of a text."""
    if node.tag not in _FOLDED_TAGS:
        return False
    before, after = tree.beside(node, forwards=False), tree.beside(node)
    label = before.text.strip() if type(before) is ElementNode and before.attr("hidden") is None else ""
    is_answer = len(label) <= _QUESTION and label.rstrip("+▾▼ ").endswith(("?", "？", "؟"))
    names = f"{node.attr('id')} {node.attr('class')}"
    if not (is_answer or _FOLDED.search(names) or _unfolds(before, node) or _unfolds(after, node)):
        return False
    text = tree.words(node)
    if len(text) < _ANSWER or not _STOP.search(text) or _DIALOG.search(f"{names} {node.attr('role')}"):
        return False
    linked = sum(len(link.text) for link in node.iter_elements("a"))
    is_form = node.select_one("input,select,textarea,button") is not None or node.closest("form,nav") is not None
    return 2 * linked < len(text) and not is_form and not _RESPONSE.search(names)


def _unfolds(near: Node | None, node: ElementNode) -> bool:
    if type(near) is not ElementNode or not (name := node.attr("id")):
        return False
    control = near if near.attr("aria-controls") else near.select_one("[aria-controls]")
    return control is not None and name in tree.attr(control, "aria-controls").split()


def _is_panel(node: ElementNode) -> bool:
    if node.tag == "pre" or (node.tag == "div" and len(node) == 1 and node.select_one("pre") is not None):
        # A hidden listing after another one is its alternative, unless it is the same code kept for copying.
        before = tree.beside(node, forwards=False)
        if type(before) is ElementNode and before.tag == node.tag and (node.tag == "pre" or before.select("pre")):
            return before.text.split() != node.text.split()
    if node.tag not in _PANEL_TAGS:
        return False
    if node.attr("role") == "region" and node.attr("aria-labelledby"):
        return True
    return any(
        _PANEL.search(f"{near.attr('class')} {near.attr('id')} {near.attr('role')}")
        for near in (node, node.parent)
        if isinstance(near, ElementNode) and near.tag not in ("body", "html")
    )
