"""Puts back the facts that a reader came for: a product's price and stock, or an event's date and place.

They are short and often alike on every page, so an engine takes them for template, or for a byline.
"""

import re

from crawler.core.content.marks.markup import around
from crawler.core.content.selection import KEPT
from crawler.core.declared.jsonld import json_ld
from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Block, Element

# They stand within so many blocks of the headline, in a line of their own. An event's may follow its description.
_ABOVE, _BELOW, _BELOW_EVENT, _LENGTH = 2, 12, 30, 80
# The box that names one has at most a label and an old price too, and another product's card is little larger.
_NAMED_BLOCKS, _CARD_BLOCKS = 3, 8
_LEVELS = 4

_PRICE = re.compile(r"(?<![a-z])price(?![a-z])")
_STOCK = re.compile(r"(?<![a-z])(?:(?:in|outof)?stock|availability|soldout)(?![a-z])")
_EVENT = re.compile(r"(?<![a-z])events?(?![a-z])")
_DATE = re.compile(r"(?<![a-z])(?:dates?|datetime|schedule)(?![a-z])")
_VENUE = re.compile(r"(?<![a-z])(?:venue|location)(?![a-z])")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_CONTROLS = frozenset({"button", "label", "select"})


def restore_key_facts(document: Document, reasons: list[str], kind: str, headline: int) -> None:
    """Of each fact, the first line that is named for it comes back, unless the text has one already."""
    if kind == "product":
        lines = _named_lines(document, headline, _BELOW)
        prices = [block for block, names in lines if _PRICE.search(names) and _has_figure(block)]
        facts = prices, [block for block, names in lines if _STOCK.search(names) and block not in prices]
    elif kind in ("article", "service") and _is_event(document, document.blocks[headline].element):
        lines = _named_lines(document, headline, _BELOW_EVENT)
        dates = [block for block, names in lines if _DATE.search(names) and _has_figure(block)]
        facts = dates, [block for block, names in lines if _VENUE.search(names) and block.kind != "heading"]
    else:
        return
    for found in facts:
        if found and not any(reasons[block.index] in KEPT for block in found):
            reasons[found[0].index] = "content"


def _is_event(document: Document, headline: Element) -> bool:
    named = (box.classes.partition(" ")[0] for box in around(headline, _LEVELS))
    return any(map(_EVENT.search, named)) or bool(json_ld(document).of_type("event"))


def _named_lines(document: Document, headline: int, reach: int) -> list[tuple[Block, str]]:
    """List the short lines below the headline and then above it, each with what the elements around it are called."""
    below = [block for block in document.blocks[headline + 1 : headline + 4 * reach] if not block.hidden][:reach]
    above = [block for block in document.blocks[max(headline - _ABOVE, 0) : headline] if not block.hidden]
    lines = (block for block in below + above if len(block.text) <= _LENGTH and not block.link_length)
    return [(block, _names(block)) for block in lines if not _is_in_card(document, block, headline)]


def _names(block: Block) -> str:
    if any(element.tag in _CONTROLS for element in around(block.texts[-1].parent, _LEVELS)):
        return ""
    elements = {element for text in block.texts for element in around(text.parent, _LEVELS)}
    small = (element for element in elements if element.end_block - element.first_block <= _NAMED_BLOCKS)
    return _HUMP.sub(" ", " ".join(f"{element.classes} {element.get('itemprop')}" for element in small)).lower()


def _has_figure(block: Block) -> bool:
    return any(map(str.isdigit, block.text))


def _is_in_card(document: Document, block: Block, headline: int) -> bool:
    """A small box with a picture and a link, but without the headline, is about something else."""
    for box in around(block.element, _LEVELS):
        held = range(box.first_block, box.end_block)
        is_small = len(held) <= _CARD_BLOCKS and headline not in held
        if is_small and any(document.blocks[index].link_length for index in held) and box.holds("img"):
            return True
    return False
