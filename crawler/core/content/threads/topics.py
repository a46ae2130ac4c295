"""Finds lists of topics. Their rows have bylines as posts do, but each opens with the title of another page."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from statistics import mean
from typing import NamedTuple

from crawler.core.content.entries import linked_titles, own_boxes
from crawler.core.content.marks.markup import Mark, around, is_quoted, key_of
from crawler.core.content.marks.names import is_profile
from crawler.core.dom.caching import per_document
from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Block, Element
from crawler.core.text.words import count_words

# On average, titles have so many words. Names have fewer, and so may titles in a table of counts or with no text.
_TITLE_WORDS = 2.6
# So many letters outside links and bylines are somebody's writing.
_WRITING = 25
# Rows have this share of the marks of one kind, and of different titles. Others are pinned, or moved.
_MOST = 0.7
# A row has a title, an excerpt, some tags and counts, and two bylines.
_ROW_BLOCKS = 24
# A link is this near to its text.
_LINK_LEVELS = 3

# A link that somebody pasted reads as an address.
_ADDRESS = re.compile(r"https?://|www\.")
_NUMBER = re.compile(r"\d+")


class _Row(NamedTuple):
    title: str
    blocks: range


def topic_blocks(document: Document, times: Sequence[Mark], names: Sequence[Mark]) -> set[int]:
    """Give the blocks of all such rows. ``names`` are those that are surely somebody's."""
    dated, named = {mark.element for mark in times}, {mark.block for mark in names}
    signed = named | {mark.block for mark in times}
    counts = Counter(block.text for block in document.blocks)
    written = {
        b.index
        for b in document.blocks
        if len(b.text) - b.link_length > _WRITING and b.index not in signed and counts[b.text] == 1 and not b.hidden
    }
    kinds = defaultdict[str, list[Element]](list)
    for block in document.blocks:
        if block.link_length and not block.hidden and (link := _title_link(document, block, dated)):
            kinds[key_of(link)].append(link)
    found = set[int]()
    for links in (list(dict.fromkeys(links)) for links in kinds.values() if len(links) > 1):
        rows = list(_rows(document, links, written, named))
        if not _differ({row.title for row in rows}, len(links)):
            continue
        inside, own = {index for row in rows for index in row.blocks}, set(links)
        are_titles = (
            mean(count_words(row.title) for row in rows) >= _TITLE_WORDS
            or inside.isdisjoint(written)
            or sum(_is_count(document.blocks[index]) for index in inside) > len(rows)
        )
        marks = (mark for mark in (*times, *names) if own.isdisjoint(around(mark.element, _LINK_LEVELS)))
        if are_titles and _are_signed(len(rows), inside, marks):
            found |= inside
    return found


def _title_link(document: Document, block: Block, dated: set[Element]) -> Element | None:
    """Give the link to another page that a block starts with, after a tag or a number at most."""
    piece = max(block.texts[:2], key=lambda piece: piece.end - piece.start)
    link = next((element for element in around(piece.parent, _LINK_LEVELS) if element.tag == "a"), None)
    if link is None or piece.parent in dated or _ADDRESS.match(block.text, piece.start) or is_quoted(link):
        return None
    address, _, anchor = link.get("href").partition("#")
    is_here = not address or address.startswith("javascript:") or (anchor and anchor in _anchors(document))
    return None if is_here or is_profile(address) else link


@per_document
def _anchors(document: Document) -> set[str]:
    return {element.get("id") or element.get("name") for element in document.select("[id],a[name]")}


def _rows(document: Document, links: list[Element], written: set[int], named: set[int]) -> Iterator[_Row]:
    """A link after somebody's words is a part of them. One after a name is about that person, unless it is a title."""
    titled = {block.index for block in linked_titles(document)}
    for link, box in zip(links, own_boxes(links), strict=True):
        blocks = range(box.first_block, max(box.end_block, link.first_block + 1))
        above = range(blocks.start, link.first_block)
        leads = written.isdisjoint(above) and (link.first_block in titled or named.isdisjoint(above))
        if leads and len(blocks) <= _ROW_BLOCKS:
            yield _Row(document.text_of(link), blocks)


def _differ(titles: set[str], links: int) -> bool:
    """Titles differ in more than a number, as "Post 12" and "Post 13" do not."""
    return len(titles) >= _MOST * links and len({_NUMBER.sub("", title) for title in titles}) >= max(2, links / 4)


def _is_count(block: Block) -> bool:
    return block.kind == "cell" and block.text.isdecimal()


def _are_signed(rows: int, inside: set[int], marks: Iterable[Mark]) -> bool:
    """Tell whether some kind of mark is in most of the rows, and hardly anywhere else."""
    kinds = defaultdict[str, list[bool]](list)
    for mark in marks:
        kinds[mark.key].append(mark.block in inside)
    return any(sum(kind) >= _MOST * max(len(kind), rows) for kind in kinds.values())
