"""Describes a harmless copy of a page, which the inspector builds node by node.

No markup of the page is ever parsed by the browser. The copy has only the tags and attributes listed here, and each
of its texts knows where it stands in the source.
"""

from collections.abc import Collection, Iterator
from itertools import accumulate
from typing import Any

from crawler.core.dom import tags
from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Block, Element, Text
from crawler.tools.report.css import disarm

_TAGS = tags.HEADINGS | frozenset(
    "a abbr address article aside b bdi big blockquote body br caption center cite code dd del dfn div dl dt em "  # noqa: SIM905
    "figcaption figure footer header hr html i ins kbd li main mark nav ol p pre q s samp section small span strike "
    "strong sub sup table tbody td tfoot th thead time tr tt u ul var".split()
)
_ATTRIBUTES = frozenset({"align", "class", "colspan", "dir", "id", "lang", "rowspan", "start", "valign"})
_READ_AS = {"listing": "pre", "line": "span", "inline": "span", "label": "div", "tip": "div"}
_UNDRAWN = tags.OPAQUE | tags.UNRENDERED
# Enough of an image's description to tell which one it was.
_ALT_LENGTH = 40

#: The start and end of a stretch in its text, then in the source. If the lengths differ, it is one character.
Anchor = list[int]


def facsimile(document: Document, kept: Collection[int]) -> dict[str, Any]:
    sheets = [sheet for sheet in document.find("style") if _applies(sheet)]
    links = (link for link in document.find("link") if "stylesheet" in link.get("rel").lower())
    return {
        "nodes": list(_nodes(document, kept)),
        "sheets": [[sheet.get("media"), disarm(sheet.raw_text)] for sheet in sheets],
        # Half of a design is worse than none.
        "styled": not any(links) and not any("@import" in sheet.raw_text for sheet in sheets),
    }


def _applies(sheet: Element) -> bool:
    return not any(element.tag == "noscript" for element in sheet.ancestors())


def _nodes(document: Document, kept: Collection[int]) -> Iterator[dict[str, Any]]:
    """Yield elements and texts in document order. ``parent`` counts the elements that were yielded."""
    kept_before = [0, *accumulate(block.index in kept for block in document.blocks)]
    numbers: dict[Element | None, int] = {None: -1}
    listings: set[Element | None] = set()
    texts, position = document.texts, 0
    previous: dict[int, Text] = {}
    for element in document.elements:
        in_listing = element.parent in listings
        if element.parent in numbers and (element.tag not in _UNDRAWN or document.role_of(element) == "formula"):
            numbers[element] = len(numbers) - 1
            if in_listing or element.tag in tags.PREFORMATTED or document.role_of(element) == "listing":
                listings.add(element)
            attributes = _attributes(element)
            if document.hides(element) and kept_before[element.first_block] == kept_before[element.end_block]:
                attributes["data-hidden"] = ""
            yield {
                "parent": numbers[element.parent],
                "tag": _tag(element, in_listing, document.role_of(element)),
                "attributes": attributes,
            }
        while position < len(texts) and (text := texts[position]).anchor <= element.index:
            position += 1
            if text.parent in numbers:
                yield {"parent": numbers[text.parent], **_text(document, text, previous.get(text.block))}
                previous[text.block] = text


def _tag(element: Element, in_listing: bool, role: str) -> str:
    if role in _READ_AS:
        return _READ_AS[role]
    if in_listing and element.tag in ("br", "div", "li", "p"):
        return "span"  # The text of a listing has its own line ends.
    if element.tag in _TAGS:
        return element.tag
    return "pre" if element.tag in tags.PREFORMATTED else "div" if element.tag in tags.BLOCK else "span"


def _attributes(element: Element) -> dict[str, str]:
    given = element.attrs
    attributes = {name: value for name, value in given.items() if name in _ATTRIBUTES}
    if "style" in given:
        attributes["data-style"] = disarm(given["style"])
    if element.tag == "a" and "href" in given:
        attributes["data-link"] = ""
    if element.tag == "img":
        attributes["data-image"] = " ".join(given.get("alt", "").split())[:_ALT_LENGTH] or "image"
    return attributes


def _text(document: Document, text: Text, previous: Text | None) -> dict[str, Any]:
    if text.block < 0:
        # What an element stands for is drawn in place of what it holds.
        is_replaced = any(document.role_of(e) in ("formula", "text") for e in (text.parent, *text.parent.ancestors()))
        return {"before": "" if is_replaced else text.data}
    block = document.blocks[text.block]
    before = block.text[previous.end : text.start] if previous else block.indent
    # A space stays on the side of the tag where it was written, or else it would be underlined with a link.
    after = " " if block.kind != "code" and text.data[-1].isspace() else ""
    return {
        "before": before,
        "text": block.text[text.start : text.end],
        "after": after,
        "block": block.index,
        "anchors": _anchors(document, block, text),
    }


def _anchors(document: Document, block: Block, text: Text) -> list[Anchor]:
    """Halve the text until each part is written in the source as it reads, or is one character."""
    anchors, parts = list[Anchor](), [(text.start, text.end)]
    while parts:
        start, end = parts.pop()
        part = block.text[start:end]
        if not (bare := part.strip()):
            continue
        start += part.index(bare[0])
        end = start + len(bare)
        first, last = document.source_map.text_range(block, start, end)
        literal = last - first == len(bare) and document.source.startswith(bare, first)
        if not literal and len(bare) > 1:
            parts += ((start + end) // 2, end), (start, (start + end) // 2)
        elif literal and anchors and _continues(anchors[-1], start - text.start, first):
            anchors[-1][1::2] = end - text.start, last
        else:
            anchors.append([start - text.start, end - text.start, first, last])
    return anchors


def _continues(anchor: Anchor, start: int, first: int) -> bool:
    return anchor[2] - anchor[0] == anchor[3] - anchor[1] == first - start
