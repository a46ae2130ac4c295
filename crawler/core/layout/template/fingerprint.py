"""Reduces a page to the few kilobytes that another page needs in order to be compared with it."""

from array import array
from collections.abc import Mapping
from dataclasses import dataclass, field
from zlib import crc32

from crawler.core.arrays import Floats
from crawler.core.dom.caching import per_document
from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Block, Element
from crawler.core.layout.template.places import PlaceTable, Skeleton, places_of
from crawler.core.layout.template.spots import Spot

# A template is at the two ends of a page, and none is this long. The cap bounds a site's memory.
MAX_BLOCKS = 4000
# A post's opening is within this many blocks of its headline, past the byline and the share buttons.
_LEAD_REACH = 8
# Shorter text after a headline, unless it is a sentence, may be a label or a byline.
_LEAD_LENGTH = 60
_STOPS = ".!?。！？"
_LANDMARKS = frozenset({"nav", "header", "footer", "aside"})


@dataclass(frozen=True, slots=True)
class Fingerprint:
    """The arrays have one entry for each block. Hashes are CRC-32, which is the same in every process."""

    url: str | None
    title: str
    texts: "array[int]"
    #: The tags from the root down to the block.
    paths: "array[int]"
    #: The block's tag, id and class, or 0 if it has neither id nor class.
    labels: "array[int]"
    #: The length of the text outside links, or 0 in a landmark such as ``<footer>``.
    prose: "array[int]"
    headings: frozenset[int]
    #: The hashes of the headline and of the text that opens the content below it, if the page has both.
    lead: tuple[int, int] | None
    skeleton: Skeleton
    # The profile's steps add the rest.
    #: What the content model makes of the page's places, if that is the profile's engine.
    places: PlaceTable | None = None
    #: The chance of each page type.
    chances: Floats | None = None
    date_orders: tuple[int, int] = (0, 0)
    #: The hashes of its images' addresses.
    pictures: frozenset[int] = frozenset()
    #: Where it shows the fields that it is sure of, such as ``price``.
    spots: Mapping[str, Spot] = field(default_factory=dict)
    #: The place of the records of its main list.
    main_list: int | None = None


def fingerprint(document: Document, url: str | None = None, *, whole: bool = False) -> Fingerprint:
    """Fingerprint a sibling, or with ``whole`` every block of the page that is being extracted."""
    return _fingerprint(document, url, not whole and len(document.blocks) > MAX_BLOCKS)


@per_document
def _fingerprint(document: Document, url: str | None, is_cut: bool) -> Fingerprint:
    blocks = document.blocks
    if is_cut:
        blocks = blocks[: MAX_BLOCKS // 2] + blocks[-MAX_BLOCKS // 2 :]
    places: dict[Element | None, tuple[int, bool]] = {None: (0, False)}
    texts, paths, labels, prose = array("I"), array("I"), array("I"), array("I")
    for block in blocks:
        element = block.element
        path, in_landmark = places.get(element) or _place(element, places)
        names = element.get("id") + element.classes
        texts.append(digest(block.text))
        paths.append(path)
        labels.append(digest(element.tag + names) if names else 0)
        prose.append(0 if in_landmark or block.hidden else len(block.text) - block.link_length)
    headings = frozenset(text for text, block in zip(texts, blocks, strict=True) if block.kind == "heading")
    lead = _lead(document.title, blocks, prose)
    return Fingerprint(url, document.title, texts, paths, labels, prose, headings, lead, places_of(document).skeleton)


def digest(text: str, seed: int = 0) -> int:
    return crc32(text.encode("utf-8", "replace"), seed)


def _place(element: Element, places: dict[Element | None, tuple[int, bool]]) -> tuple[int, bool]:
    unplaced = [element]
    while (parent := unplaced[-1].parent) not in places and parent is not None:
        unplaced.append(parent)
    path, in_landmark = places[parent]
    for step in reversed(unplaced):
        path, in_landmark = places[step] = digest(step.tag, path), in_landmark or step.tag in _LANDMARKS
    return path, in_landmark


def _lead(title: str, blocks: list[Block], prose: "array[int]") -> tuple[int, int] | None:
    """The headline is the heading that the title names, or else the last ``<h1>``. A logo is usually a link."""
    headings = [(i, block) for i, block in enumerate(blocks) if block.kind == "heading"]
    named = [
        (not block.link_length, prose[i] > 0, len(block.text), i)
        for i, block in headings
        if block.text in title and (block.tag == "h1" or not block.link_length or 2 * len(block.text) > len(title))
    ]
    last = next((i for i, block in reversed(headings) if block.tag == "h1" and prose[i]), None)
    position = max(named)[-1] if named and (last is None or max(named)[:2] == (True, True)) else last
    if position is None:
        return None
    below = range(position + 1, min(position + 1 + _LEAD_REACH, len(blocks)))
    paragraphs = [i for i in below if prose[i] and blocks[i].kind != "heading"]
    if not paragraphs:
        return None
    opening = next((i for i in paragraphs if prose[i] >= _LEAD_LENGTH or blocks[i].text[-1] in _STOPS), paragraphs[0])
    return digest(blocks[position].text), digest(blocks[opening].text)
