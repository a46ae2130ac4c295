"""Finds the entries of a listing, and teasers, by their titles: each is a link to the page that it stands for."""

import re
from collections import defaultdict
from functools import lru_cache

from crawler.core.content.marks.markup import key_of
from crawler.core.content.selection import KEPT
from crawler.core.dom.caching import per_document
from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Block, Element

# A title is among so many first blocks of its teaser.
_TITLE_BLOCKS = 3
# A teaser is no longer than this: a title, a byline, a blurb and some buttons.
_TEASER_BLOCKS = 14

_TITLE_CLASS = re.compile(r"title|headline|(?:product|item|card)[-_]*name")
_PROFILE = re.compile(r"author|user|member|profile|byline")


def linked_titles(document: Document) -> list[Block]:
    return list(_linked_titles(document).values())


@per_document
def _linked_titles(document: Document) -> dict[int, Block]:
    linked = [block for block in document.blocks if 4 * block.link_length > 3 * len(block.text) and not block.hidden]
    return {block.index: block for block in linked if _is_title(block)}


def _is_title(block: Block) -> bool:
    inner = block.texts[0].parent
    if block.kind != "heading" and not (_names_title(block.element.classes) or _names_title(inner.classes)):
        return False
    link = inner if inner.tag == "a" else next((element for element in inner.ancestors() if element.tag == "a"), None)
    if link is None or "#" in (href := link.get("href")) or not href:
        return False
    return not _PROFILE.search(f"{href} {link.classes} {link.get('rel')} {block.element.classes}".lower())


@lru_cache(maxsize=4096)
def _names_title(classes: str) -> bool:
    return _TITLE_CLASS.search(classes.lower()) is not None


def in_teaser(document: Document, block: Block, headline: int | None) -> bool:
    """Tell whether a block lies in a small box that starts with the title of another page."""
    titles = _linked_titles(document).keys()
    box: Element | None = block.element
    while box and box.end_block - box.first_block <= _TEASER_BLOCKS:
        if headline is not None and box.first_block <= headline < box.end_block:
            break
        if not titles.isdisjoint(range(box.first_block, box.end_block)[:_TITLE_BLOCKS]):
            return True
        box = box.parent
    return False


@per_document
def entry_lists(document: Document) -> list[list[tuple[Block, Element]]]:
    """List the titles of each kind that the page has several of, each with its entry."""
    kinds = defaultdict[str, list[Block]](list)
    for title in linked_titles(document):
        kinds[key_of(title.element)].append(title)
    several = (titles for titles in kinds.values() if len(titles) > 1)
    return [list(zip(titles, own_boxes([title.element for title in titles]), strict=True)) for titles in several]


def restore_titles(document: Document, reasons: list[str]) -> None:
    """Put back the titles of each list that has most of its entries in the text."""
    for entries in entry_lists(document):
        if 2 * sum(not KEPT.isdisjoint(reasons[box.first_block : box.end_block]) for _, box in entries) >= len(entries):
            for title, _ in entries:
                if reasons[title.index] in ("boilerplate", "template"):
                    reasons[title.index] = "content"


def own_boxes(elements: list[Element]) -> list[Element]:
    """Give for each of some elements in document order the highest one around it that has none of the others."""
    found = []
    for number, element in enumerate(elements):
        before = elements[number - 1].index if number else -1
        after = elements[number + 1].index if number + 1 < len(elements) else -1
        while (parent := element.parent) and len(elements) > 1:
            if parent.index <= before < parent.end or parent.index <= after < parent.end:
                break
            element = parent
        found.append(element)
    return found
