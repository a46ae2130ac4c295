"""Is this an error page, a bot check or a notice of downtime that was sent as if it were content?"""

import re

from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Block
from crawler.core.lexicon import lexicon

# An article about error pages has the same headline, but more to say.
_MAX_LENGTH = 800
_SEPARATOR = re.compile(r" [-–—|·:»]+ |[|!.…。]")
_FRAME = {site + name for site in ("", "site-") for name in ("nav", "menu", "header", "footer", "aside", "sidebar")}
_APOLOGY = r"(?:(?:oops|whoops|sorry|warning|(?:fatal )?error(?: \d+)?)\W+)*"

_PHRASES = {
    warning: re.compile(f"{_APOLOGY}(?:{'|'.join(phrases)})") for warning, phrases in lexicon("error_pages").items()
}


def error_page_warning(document: Document, title: str | None, text: str) -> str | None:
    """Give ``soft-404`` or ``block-page``, from the title, the headline and the first line of a short text."""
    if len(text) > _MAX_LENGTH:
        return None
    return _warning(document, title or "", text.partition("\n")[0])


def is_block_page(document: Document) -> bool:
    """Tell so before any content has been chosen. What is not evidently a menu or the like stands in for it."""
    own = (block for block in document.blocks if block.tag != "h1" and _is_own(block))
    headlines = [block.text for block in document.blocks if block.element.tag == "h1"]
    first = next((block.text for block in own), "")
    if _warning(document, first, *headlines) != "block-page":
        return False
    return len(first) + sum(map(len, headlines)) + sum(len(block.text) for block in own) <= _MAX_LENGTH


def _is_own(block: Block) -> bool:
    return not (block.hidden or 2 * block.link_length > len(block.text) or _in_frame(block))


def _in_frame(block: Block) -> bool:
    boxes = (box for box in (block.element, *block.element.ancestors()) if box.tag not in ("html", "body"))
    return any(not _FRAME.isdisjoint((box.tag, *box.classes.split(), box.get("id"))) for box in boxes)


def _warning(document: Document, *lines: str) -> str | None:
    parts = {part for line in (document.title, *lines) for part in _SEPARATOR.split(line[:_MAX_LENGTH].lower())}
    # On a page of the site, with its links, a colon joins a label and its value or the halves of a headline.
    if not any(block.link_length and _in_frame(block) for block in document.blocks):
        parts |= {half for part in parts for half in part.split(":") if half.strip() != "not available"}
    parts = {part.strip(" ?:") for part in parts}
    return next((warning for warning, phrases in _PHRASES.items() if any(map(phrases.fullmatch, parts))), None)
