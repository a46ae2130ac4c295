"""Puts back what belongs to the text around it, however little it reads like prose.

An engine judges a block by its words, and so drops listings, short answers, warnings and footnotes. Their markup says
that they go with their surroundings, so they are kept wherever those are.
"""

import re
from bisect import bisect_left, insort
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import islice, pairwise

from crawler.core.content.comments import sections_about_comments
from crawler.core.content.marks.markup import around
from crawler.core.content.selection import KEPT, Verdict
from crawler.core.declared.jsonld import json_ld
from crawler.core.dom import tags
from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Block, Element
from crawler.core.dom.widgets import boxes_set_apart, holds_notes, is_admonition, tick_of

# A part may be set off from the text by this many dropped blocks: its heading, and a line that introduces it.
_REACH = 2
# A part lies in at most so many wrappers that have none of the text.
_WRAPPERS = 8
# Text flows in a box if it lies at most so deep in it, as an item of a list in a section does.
_DEPTH = 3
# A group of tabs or of folded answers has at most so many blocks.
_GROUP_BLOCKS = 24
# On average, a definition has more words than a date has.
_DEFINITION_SPACES = 3
# A sentence that introduces a list is longer than "Read more:" and its like.
_INTRODUCTION = 50
# The engine is sure of a block above the first belief, and has not ruled one out above the second.
_SURE, _DOUBTED = 0.8, 0.1
# A link that so many rows have says "Details" or "Buy".
_ROWS_ALIKE = 3

_RESTORED = {"boilerplate": "content", "template": "label"}
_PART_TAGS = frozenset({"details", "dl", "ol", "table", "tr", "ul"})
_RUNNING = frozenset({"dd", "li", "p"})
_LANDMARKS = frozenset({"aside", "dialog", "footer", "form", "header", "nav"})
_FURNITURE = re.compile(
    r"(?<![a-z])(?:ads?|cookies?|cta|footer|menu|nav|newsletter|promo|related|reviews?|share|sidebar|social"
    r"|subscribe|toc)(?![a-z])"
)
# "Fig. 3", "Plate 2:" or "図1", in any language.
_NUMBERED = re.compile(r"(?:[^\W\d]{3,12}\.? ?\d+(?:[.:\-–]| [-–—]|$)|(?:fig|tab|abb|рис|[図图表])\w*\.? ?\d)", re.I)
_ELSEWHERE = re.compile(r"\b(?:also|related|more|other|might|share|follow)\b", re.I)


def complete(document: Document, verdict: Verdict) -> None:
    """Change the reasons of the blocks that are put back."""
    text = _Text(document, reasons := verdict.reasons)
    if not text.kept:
        return
    for block in _ingredients(document):
        text.restore(block.element, False)
        text.restore_heading(block.element)
    for part, beats_template in sorted(_parts(document, text), key=lambda found: found[0].index):
        if text.lacks(part) and text.surrounds(part):
            text.restore(part, beats_template)
            text.restore_heading(part)
    for element, reading in document.readings.items():
        if reading.role == "panel":
            text.restore_heading(element)
        elif reading.role == "label" and element.end < len(document.elements):
            # A label goes with the panel after it, either way.
            panel = document.elements[element.end]
            if text.has(panel.first_block, panel.end_block):
                # One that every page has, such as "Description", only tells the languages of listings apart.
                if reasons[element.first_block] != "template" or panel.holds("pre"):
                    text.restore(element, True)
            else:
                reasons[element.first_block : element.end_block] = [
                    "boilerplate" if reason in KEPT else reason
                    for reason in reasons[element.first_block : element.end_block]
                ]
    for block in _amid_paragraphs(document, reasons, text):
        text.restore(block.element, False, with_links=True)
    for block in _openers(document, reasons, text):
        text.restore(block.element, False, with_links=True)
    for block in [document.blocks[index] for index in text.kept if document.blocks[index].calls]:
        for note in (note for _, mark in block.calls for note in document.notes_of(mark)):
            text.restore(note, True)
    _settle_last_heading(document, verdict, text)


def _settle_last_heading(document: Document, verdict: Verdict, text: "_Text") -> None:
    """A text does not end in the heading of a list that is left out. Either both are the author's, or neither is."""
    heading, *following = document.blocks[text.kept[-1] : text.kept[-1] + 2]
    is_heading = (heading.kind == "heading" or heading.tag == "summary") and not heading.link_length
    if not (is_heading and text.kept[1:] and following and _is_item(following[0])):
        return
    items = next((e for e in following[0].element.ancestors() if e.tag in ("ol", "ul")), following[0].element)
    is_believed = verdict.scores[heading.index] > _SURE and verdict.scores[following[0].index] > _DOUBTED
    if is_believed and items.parent is heading.element.parent and not _ELSEWHERE.search(heading.text):
        text.restore(items, False)
    elif verdict.reasons[heading.index] == "content":
        verdict.reasons[heading.index] = "boilerplate"


def _parts(document: Document, text: "_Text") -> Iterator[tuple[Element, bool]]:
    """Yield each part, and whether it is put back even if other pages of the site have it too."""
    for block in document.blocks:
        if block.kind == "code":
            yield block.element, True
        elif (block.kind == "caption" or "caption" in block.element.classes) and _NUMBERED.match(block.text):
            yield block.element, False
        elif block.text[-1] in ":：" and (items := _introduced_list(document, text, block)):
            yield items, False
    apart = boxes_set_apart(document)
    for box in [box for box in document.boxes if (box.tag in _PART_TAGS or box in apart) and text.lacks(box)]:
        if box.tag in ("ol", "ul"):
            is_part = _is_begun(document, text, box)
        elif box.tag == "tr":
            is_part = _is_data_row(document, box)
        elif box.tag == "table":
            is_part = box.holds("th", "caption") and not box.holds("table", "h1") and _is_prose(document, box)
        else:
            is_part = (box.tag != "dl" or box in apart or _is_glossary(document, box)) and _is_prose(document, box)
        # Products share values, and their specifications are still their own.
        if is_part:
            yield box, _is_prose(document, box) if box.tag == "tr" else _lists_facts(document, box)
    for element, reading in document.readings.items():
        if reading.role == "formula" and element.first_block < len(document.blocks):
            if len((block := document.blocks[element.first_block]).texts) == 1 and block.texts[0].parent is element:
                yield block.element, True
        elif reading.role == "panel" and _is_prose(document, element):
            yield element, False
    for section in sections_about_comments(document):
        yield section, False


def _ingredients(document: Document) -> Iterator[Block]:
    """Yield the first place where a recipe shows each ingredient that it declares."""
    graph = json_ld(document)
    wanted = {text for recipe in graph.of_type("recipe") for text in graph.texts(recipe, "recipeIngredient")}
    for block in document.blocks if wanted else ():
        if not block.hidden and (shown := wanted.intersection(block.text.split("\n"))):
            wanted -= shown
            yield block


def _amid_paragraphs(document: Document, reasons: list[str], text: "_Text") -> list[Block]:
    """List the headings, items and cells that are all there is between two kept blocks of one box."""
    found = list[Block]()
    for before, after in [(one, other) for one, other in pairwise(text.kept) if 1 < other - one <= _GROUP_BLOCKS]:
        between = [b for b in document.blocks[before + 1 : after] if not b.hidden]
        one, other = document.blocks[before].element, document.blocks[after].element
        if between and one.parent and one.parent.contains(other):
            is_flow = one.tag == "p" and one.parent in islice(other.ancestors(), 2)
            if is_flow and all(reasons[block.index] == "boilerplate" and _is_authored(block) for block in between):
                found += between
    return found


def _is_authored(block: Block) -> bool:
    boxes = around(block.element, _DEPTH)
    if any(_FURNITURE.search(e.classes.lower()) or e.tag in _LANDMARKS for e in boxes):
        return False
    return any(e.tag in tags.HEADINGS for e in boxes[:2]) or (block.kind in ("cell", "item") and not block.link_length)


def _openers(document: Document, reasons: list[str], text: "_Text") -> Iterator[Block]:
    """Yield the links that head a part of the text: a question that unfolds its answer, or a live blog's time."""
    for index in [index for index in text.kept if index and reasons[index - 1] not in KEPT]:
        for block in document.blocks[max(index - _REACH, 0) : index]:
            if reasons[block.index] != "boilerplate" or text.kept[0] >= block.index + _REACH + 2:
                continue
            link = next((e for e in around(block.texts[0].parent, _DEPTH + 1) if e.tag == "a"), None)
            if link is not None and (href := link.get("href")).startswith("#"):
                kept = document.blocks[index].element
                holders = (e for e in (kept, *kept.ancestors()) if e.first_block >= block.index)
                if href in [f"#{e.get('id')}" for e in holders if e.get("id")]:
                    yield block


def _is_prose(document: Document, box: Element) -> bool:
    """Menus, filters and tables of contents are folded away in the same elements as text is."""
    blocks = [block for block in document.blocks[box.first_block : box.end_block] if not block.hidden]
    linked, length = sum(block.link_length for block in blocks), sum(len(block.text) for block in blocks)
    return 2 * linked < length and not box.holds("form", "select", "textarea", "nav", "label")


def _lists_facts(document: Document, box: Element) -> bool:
    """Tell whether this is a table whose rows each have a name and a value."""
    cells = [block.tag for block in document.blocks[box.first_block : box.end_block]]
    return box.tag == "table" and cells[:2] == ["th", "td"] and 2 * cells.count("th") == len(cells)


def _is_item(block: Block) -> bool:
    return block.kind == "item" or (block.element.parent or block.element).tag == "li"


def _is_begun(document: Document, text: "_Text", items: Element) -> bool:
    """Tell whether a list of one-line items is a checklist, or has most of them in the text already."""
    blocks = document.blocks[items.first_block : items.end_block]
    if not text.has(items.first_block, items.end_block) or len(blocks) != len([*document.children(items)]):
        return False
    kept = sum(text.has(block.index, block.index + 1) for block in blocks)
    return (kept > 1 and 3 * kept >= len(blocks)) or (kept > 0 and tick_of(document, blocks[0].element) is not None)


def _is_data_row(document: Document, row: Element) -> bool:
    """Tell whether a row has cells of one line each, in a table with headers."""
    blocks = document.blocks[row.first_block : row.end_block]
    return len(blocks) > 1 and all(block.element.parent is row for block in blocks) and _whole_of(row).holds("th")


def _whole_of(part: Element) -> Element:
    """Give the table of a row, or the list of a term."""
    return next((element for element in part.ancestors() if element.tag in ("dl", "table")), part)


def _is_glossary(document: Document, box: Element) -> bool:
    """A definition has words, where the facts in a user's profile are a number or a name."""
    blocks = document.blocks[box.first_block : box.end_block]
    definitions = [block.text.count(" ") for block in blocks if block.tag != "dt"]
    return bool(definitions) and sum(definitions) >= _DEFINITION_SPACES * len(definitions)


def _introduced_list(document: Document, text: "_Text", block: Block) -> Element | None:
    if len(block.text) < _INTRODUCTION or not text.has(block.index, block.index + 1):
        return None
    following = document.blocks[block.index + 1 : block.index + 3]
    for position, item in enumerate(following):
        items = item.element.parent
        if item.tag == "li" and items is not None and block.element.parent in [*islice(items.ancestors(), 2)]:
            words = " ".join(said.text for said in (block, *following[:position]))
            return None if _ELSEWHERE.search(words) else items
        if item.kind != "heading":
            break
    return None


class _Text:
    def __init__(self, document: Document, reasons: list[str]) -> None:
        self._blocks, self._reasons = document.blocks, reasons
        self.kept = [index for index, reason in enumerate(reasons) if reason in KEPT]

    def has(self, first: int, end: int) -> bool:
        position = bisect_left(self.kept, first)
        return position < len(self.kept) and self.kept[position] < end

    def lacks(self, part: Element) -> bool:
        return not _RESTORED.keys().isdisjoint(self._reasons[part.first_block : part.end_block])

    def surrounds(self, part: Element) -> bool:
        """Tell whether the part is in the flow of the text: right beside some of it, in a box that they share."""
        if part.tag in ("tr", "dt"):
            whole = _whole_of(part)
            return self.has(whole.first_block, whole.end_block)
        is_listing = self._blocks[part.first_block].kind == "code"
        if (part.tag == "details" or is_admonition(part)) and self.has(part.first_block, part.end_block):
            return True
        for wrapper in around(part, _WRAPPERS):
            parent = wrapper.parent
            if parent is None or _FURNITURE.search(wrapper.classes.lower()):
                return False
            if wrapper.tag in _LANDMARKS and not (is_admonition(wrapper) or holds_notes(wrapper)):
                return False
            # A group of parts, such as tabs, is beside the text as a whole.
            for inner in (part, wrapper)[: 1 + (wrapper.end_block - wrapper.first_block <= _GROUP_BLOCKS)]:
                if self._has_near(range(inner.first_block - 1, parent.first_block - 1, -1), parent):
                    return True
                may_lead = is_listing or self.kept[0] < part.first_block
                if may_lead and self._has_near(range(inner.end_block, parent.end_block), parent):
                    return True
        return False

    def restore(self, part: Element, beats_template: bool, *, with_links: bool = False) -> None:
        # What recurs across a site is still the page's own where it stands in the midst of the text.
        is_amid = self.kept[0] < part.first_block and part.end_block <= self.kept[-1]
        for block in self._blocks[part.first_block : part.end_block]:
            if part.tag == "tr" and self._is_control(block):
                continue
            is_own = is_amid or self._reasons[block.index] != "template"
            if beats_template or (is_own and (with_links or block.link_length < len(block.text) or _is_item(block))):
                self._restore(block.index)

    def restore_heading(self, part: Element) -> None:
        """Put back the heading, or the sentence, that announces a part, unless it stands on every page."""
        for block in reversed(self._blocks[max(part.first_block - _REACH, 0) : part.first_block]):
            announces = block.tag in tags.HEADINGS or (block.text[-1] in ":：" and not block.link_length)
            announces = announces and self._reasons[block.index] != "template"
            if not announces or not self.has(part.first_block, part.end_block) or block.index < self.kept[0]:
                break
            self._restore(block.index)

    def _is_control(self, block: Block) -> bool:
        """A button in a row, or a link that many rows have alike, is no value."""
        is_button = any(element.tag == "button" for element in around(block.texts[0].parent, _DEPTH))
        return is_button or (block.link_length >= len(block.text) and self._counts[block.text] >= _ROWS_ALIKE)

    @cached_property
    def _counts(self) -> Counter[str]:
        return Counter(block.text for block in self._blocks if block.link_length)

    def _has_near(self, indices: range, box: Element) -> bool:
        dropped = 0
        for index in indices[: _WRAPPERS * _REACH]:
            if self._reasons[index] in KEPT:
                block = self._blocks[index]
                is_running = (
                    block.tag in _RUNNING or block.kind in ("code", "heading") or len(block.text) > _INTRODUCTION
                )
                return is_running and box in around(block.element, _DEPTH + 1)
            if (dropped := dropped + (not self._blocks[index].hidden)) > _REACH:
                break
        return False

    def _restore(self, index: int) -> None:
        if reason := _RESTORED.get(self._reasons[index]):
            self._reasons[index] = reason
            insort(self.kept, index)
