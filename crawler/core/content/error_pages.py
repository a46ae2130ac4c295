"""Is this an error page, a bot check or a notice of downtime that was sent as if it were content?"""

import re

from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Block
from crawler.core.dom.parsed import Parsed
from crawler.core.dom.tree import words
from crawler.core.lexicon import lexicon

# An article about error pages has the same headline, but more to say.
_MAX_LENGTH = 800
# A page with more tags than this is a block page only if its title or one of its first headlines says so.
_FEW_TAGS, _HEADLINES = 300, 5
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
    return _warning([document.title, title or "", text.partition("\n")[0]], _is_bare(document))


def may_be_hollow(parsed: Parsed) -> bool:
    """Tell with no walk whether a page may be a block page, or have no text at all."""
    if parsed.source.count("<") <= _FEW_TAGS:
        return True
    return _warning([parsed.title, *(words(node) for node in parsed.find("h1")[:_HEADLINES])], True) is not None


def is_block_page(document: Document) -> bool:
    """Tell so before any content has been chosen. What is not evidently a menu or the like stands in for it."""
    own = (block for block in document.blocks if block.tag != "h1" and _is_own(block))
    headlines = [block.text for block in document.blocks if block.element.tag == "h1"]
    first = next((block.text for block in own), "")
    if _warning([document.title, first, *headlines], _is_bare(document)) != "block-page":
        return False
    return len(first) + sum(map(len, headlines)) + sum(len(block.text) for block in own) <= _MAX_LENGTH


def _is_own(block: Block) -> bool:
    return not (block.hidden or 2 * block.link_length > len(block.text) or _in_frame(block))


def _in_frame(block: Block) -> bool:
    boxes = (box for box in (block.element, *block.element.ancestors()) if box.tag not in ("html", "body"))
    return any(not _FRAME.isdisjoint((box.tag, *box.classes.split(), box.get("id"))) for box in boxes)


def _is_bare(document: Document) -> bool:
    return not any(block.link_length and _in_frame(block) for block in document.blocks)


def _warning(lines: list[str], is_bare: bool) -> str | None:
    parts = {part for line in lines for part in _SEPARATOR.split(line[:_MAX_LENGTH].lower())}
    # On a page of the site, with its links, a colon joins a label and its value or the halves of a headline.
    if is_bare:
        parts |= {half for part in parts for half in part.split(":") if half.strip() != "not available"}
    parts = {part.strip(" ?:") for part in parts}
    return next((warning for warning, phrases in _PHRASES.items() if any(map(phrases.fullmatch, parts))), None)
