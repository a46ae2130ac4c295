"""What a worker reads from a page's markup in order that ``auto`` can decide on it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from zlib import crc32

from crawler.core.content.shell import shell_warning
from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Block
from crawler.core.dom.skeleton import Skeleton
from crawler.core.page import Page
from crawler.core.urls.keys import Address
from crawler.crawl.frontier.links import FoundLinks, LinkOptions, find_links
from crawler.crawl.workers import jobs, trees

# With a script and fewer characters than this outside its links, a page is most likely a shell.
_BARE = 200
_CODE = re.compile(r"\s*(?:module|.*(?:java|ecma)script.*|)\s*", re.I)
# What differs from page to page in one template's script.
_VALUES = re.compile(r""""[^"\n]*"|'[^'\n]*'|\d+""")
_DIGITS = re.compile(r"\d+")
_SCRIPT_START = 400
_CONTROLS = (
    "button:not(form *),template,[aria-busy=true],[hx-get],[data-hx-get],[hx-post],[x-data],[v-cloak],[data-controller]"
)
_CONTAINERS = frozenset({"article", "aside", "div", "main", "ol", "section", "table", "tbody", "ul"})
# A place that a script is to fill says no more than this until then.
_PLACEHOLDER = 60
_INTRUSION = re.compile(r"cookie|consent|gdpr|onetrust|didomi|usercentrics|dialog", re.I)


@dataclass(frozen=True, slots=True)
class Signs:
    has_code: bool = False
    is_shell: bool = False
    is_bare: bool = False
    #: A hash for each script, and for each kind of place that a script might fill.
    marks: frozenset[int] = frozenset()


def read(page: Page, options: LinkOptions) -> tuple[FoundLinks, Skeleton | None, Signs]:
    """The same as ``jobs.read``, with the signs from the same parse."""
    found, skeleton = jobs.read(page, options)
    document = page.document
    if not (scripts := set(_scripts(document))):
        return found, skeleton, Signs()
    text = " ".join(
        block.text for block in document.blocks if not block.hidden and 2 * block.link_length < len(block.text)
    )
    marks = frozenset(map(_hash, {*scripts, *_places(document)}))
    return found, skeleton, Signs(True, shell_warning(document, text) == "needs-javascript", len(text) < _BARE, marks)


def has_code(document: Document) -> bool:
    return any(True for _ in _scripts(document))


def texts(page: Page) -> dict[int, int]:
    return _texts(trees.keep(page).document)


def contents(page: Page, options: LinkOptions) -> tuple[dict[int, int], list[Address]]:
    """Give the texts and the links of a page that is not archived, and whose tree so need not be kept."""
    return _texts(page.document), find_links(page.parsed, page.url or "", "", options).links


def _texts(document: Document) -> dict[int, int]:
    """Give the length of each text that a page shows, by a hash that a clock does not change."""
    blocks = (block for block in document.blocks if not block.hidden and not _intrudes(block))
    return {_hash(block.text): len(block.text) for block in blocks}


def _scripts(document: Document) -> Iterator[str]:
    for script in document.find("script"):
        if _CODE.fullmatch(script.get("type")):
            yield script.get("src").partition("?")[0] or _VALUES.sub("", script.raw_text[:_SCRIPT_START])
    yield from (body.get("onload") for body in document.select("body[onload]"))


def _places(document: Document) -> Iterator[str]:
    """Name each component, each control, and each box that is empty or nearly so."""
    blocks, found = document.blocks, document.select(_CONTROLS)
    for element in document.elements:
        if "-" in element.tag:
            yield element.tag
        elif element.tag in _CONTAINERS and element.end - element.index <= 3:
            count = element.end_block - element.first_block
            if not count or (count == 1 and len(blocks[element.first_block].text) <= _PLACEHOLDER):
                found.append(element)
    yield from (f"{place.tag} {place.get('id')} {place.classes} {[*place.attr_names]}" for place in found)


def _intrudes(block: Block) -> bool:
    boxes = (box for box in (block.element, *block.element.ancestors()) if box.tag not in ("html", "body"))
    named = (box for box in boxes if _INTRUSION.search(f"{box.tag} {box.get('role')} {box.get('id')} {box.classes}"))
    return any(not box.holds("main", "article", "h1") for box in named)


def _hash(text: str) -> int:
    return crc32(_DIGITS.sub("", text).encode(errors="replace"))
