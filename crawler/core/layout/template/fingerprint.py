"""Reduces a page to the few kilobytes that another page needs in order to be compared with it."""

import pickle
from array import array
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from hashlib import blake2b
from itertools import repeat
from operator import itemgetter
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from crawler.core.arrays import Floats, Ints
from crawler.core.dom.caching import per_document
from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Block
from crawler.core.dom.pieces import Piece
from crawler.core.dom.skeleton import Skeleton, skeleton_of
from crawler.core.layout.template.places import PlaceTable, places_of
from crawler.core.layout.template.spots import Spot
from crawler.core.layout.template.tally import by_row

# A template is at the two ends of a page, and none is this long. The cap bounds a site's memory.
MAX_BLOCKS = 4000
# A post's opening is within this many blocks of its headline, past the byline and the share buttons.
_LEAD_REACH = 8
# Shorter text after a headline, unless it is a sentence, may be a label or a byline.
_LEAD_LENGTH = 60
_STOPS = ".!?。！？"
_LANDMARKS = "nav", "header", "footer", "aside"
# "Previous message:" and "Last modified on" are known by so many bytes, whatever follows them.
_AFFIX = 12
_OPENING, _ENDING = itemgetter(slice(_AFFIX)), itemgetter(slice(-_AFFIX, None))

#: The ways in which two blocks can be the same: by their text anywhere, and in one place by their text, by that without
#: its numbers, by its opening and by its ending.
TEXT, PLACED, PLAIN, OPENING, ENDING = range(5)


@dataclass(frozen=True, eq=False)
class Fingerprint:
    """The arrays have one entry for each block. Hashes are CRC-32, which is the same in every process."""

    url: str | None
    title: str
    #: A row of hashes for each way in which two blocks can be the same.
    keys: NDArray[np.uint32]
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
    #: The place of its headline, and that of the records of its main list.
    headline: int | None = None
    main_list: int | None = None
    #: Its boxes in which no step has found anything, each with its blocks.
    pieces: Mapping[Piece, range] = field(default_factory=dict)

    @cached_property
    def texts(self) -> list[int]:
        texts: list[int] = self.keys[TEXT].tolist()
        return texts

    @cached_property
    def distinct_keys(self) -> Ints:
        keys = np.sort(by_row(self.keys), None)
        distinct: Ints = keys[np.diff(keys, prepend=-1) > 0]
        return distinct

    @cached_property
    def _identity(self) -> bytes:
        """A fingerprint crosses to a worker with each page, and must be known again there."""
        return blake2b(pickle.dumps([getattr(self, part.name) for part in fields(self)]), digest_size=16).digest()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Fingerprint) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)

    def __getstate__(self) -> dict[str, object]:
        return {part.name: getattr(self, part.name) for part in fields(self)} | {"_identity": self._identity}


def fingerprint(document: Document, url: str | None = None, *, whole: bool = False) -> Fingerprint:
    """Fingerprint a sibling, or with ``whole`` every block of the page that is being extracted."""
    known = _fingerprint(document, not whole and len(document.blocks) > MAX_BLOCKS)
    return replace(known, url=url) if url else known


@per_document
def _fingerprint(document: Document, is_cut: bool) -> Fingerprint:
    blocks, places = document.blocks, places_of(document)
    in_landmark = bytearray(len(blocks))
    for landmark in document.find(*_LANDMARKS):
        in_landmark[landmark.first_block : landmark.end_block] = b"\1" * (landmark.end_block - landmark.first_block)
    if is_cut:
        blocks = blocks[: MAX_BLOCKS // 2] + blocks[-MAX_BLOCKS // 2 :]
    prose = array("I", [0 if in_landmark[b.index] or b.hidden else len(b.text) - b.link_length for b in blocks])
    texts = [block.text.encode("utf-8", "replace") for block in blocks]
    plain = list(map(bytes.translate, texts, repeat(None), repeat(b"0123456789")))
    forms = texts, plain, map(_OPENING, plain), map(_ENDING, plain)
    keys = np.array([list(map(crc32, form)) for form in forms], np.uint32)[[0, 0, 1, 2, 3]]
    bare = dict(zip(document.boxes, places.bare, strict=True))
    keys[PLACED:] ^= np.array([bare.get(block.element, 0) for block in blocks], np.uint32)
    headings = frozenset(crc32(text) for text, block in zip(texts, blocks, strict=True) if block.kind == "heading")
    lead = _lead(document.title, blocks, prose)
    return Fingerprint(None, document.title, keys, prose, headings, lead, skeleton_of(document.parsed))


def digest(text: str) -> int:
    return crc32(text.encode("utf-8", "replace"))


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
