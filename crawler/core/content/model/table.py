"""Reads all that the model needs from the tree, so that the rest of it is arithmetic on arrays."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count
from urllib.parse import urlsplit

import numpy as np

from crawler.core.arrays import Ints, Mask
from crawler.core.content.model.labels import box_labels
from crawler.core.declared.meta_tags import meta_tags
from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Block

# The start of a long text, or of a long list of classes, says as much as all of it.
_TEXT_SAMPLE = 160
_NAME_SAMPLE = 100


@dataclass(frozen=True, slots=True)
class BlockTable:
    """A page's visible blocks, and its boxes: the elements that hold some of them, in document order."""

    #: For each block: its index in the document, the start of its text, and its last character.
    indices: Ints
    texts: list[str]
    endings: str
    #: For each block: its length, how much of that is in links, and how many text nodes it has.
    lengths: Ints
    linked: Ints
    pieces: Ints
    #: For each block: the first block that has the same text, and its own box.
    twins: Ints
    boxes: Ints
    #: For each block: whether it is a heading, and whether it is in a reader's comment or a reply.
    headings: Mask
    replies: Mask

    #: The page's distinct labels.
    labels: list[str]
    #: The label of each box, and of the inline element that each block opens with.
    box_labels: Ints
    opener_labels: Ints

    #: For each box: its parent's index, its range of blocks, and how many elements and images it has.
    parents: Ints
    first: Ints
    end: Ints
    elements: Ints
    images: Ints

    #: The position of the headline among the blocks, or -1.
    headline: int
    title: str
    #: What the page says of its own kind, in its address and its meta tags.
    hints: str
    is_article: bool


def block_table(
    document: Document, url: str | None, headline: int | None, replies: Iterable[range]
) -> BlockTable | None:
    """Give ``None`` for a page with no visible text."""
    blocks = [block for block in document.blocks if not block.hidden]
    if not blocks:
        return None
    indices, texts = _array([block.index for block in blocks]), [block.text for block in blocks]
    boxes = document.boxes
    starts, ends = _array([box.index for box in boxes]), _array([box.end for box in boxes])
    images = _array([element.index for element in document.find("img")])
    labels: dict[str, int] = {}
    firsts = _array(map(labels.setdefault, box_labels(document) + list(map(_opener, blocks)), count()))
    numbers = _array(labels.values()).searchsorted(firsts)
    in_reply = np.zeros(len(document.blocks), np.bool_)
    for reply in replies:
        in_reply[reply.start : reply.stop] = True
    meta = meta_tags(document)
    return BlockTable(
        indices=indices,
        texts=[text[:_TEXT_SAMPLE] for text in texts],
        endings="".join([text[-1] for text in texts]),
        lengths=_array(map(len, texts)),
        linked=_array([block.link_length for block in blocks]),
        pieces=_array([len(block.texts) for block in blocks]),
        twins=_array(map(dict[str, int]().setdefault, texts, count())),
        boxes=starts.searchsorted(_array([block.element.index for block in blocks])),
        headings=np.array([block.kind == "heading" for block in blocks]),
        replies=in_reply[indices],
        labels=[label[:_NAME_SAMPLE] for label in labels],
        box_labels=numbers[: len(boxes)],
        opener_labels=numbers[len(boxes) :],
        parents=starts.searchsorted(_array([(box.parent or box).index for box in boxes])),
        first=indices.searchsorted(_array([box.first_block for box in boxes])),
        end=indices.searchsorted(_array([box.end_block for box in boxes])),
        elements=ends - starts,
        images=images.searchsorted(ends) - images.searchsorted(starts),
        headline=-1 if headline is None else min(int(indices.searchsorted(headline)), len(blocks) - 1),
        title=document.title[:_TEXT_SAMPLE],
        hints=hints_of(document, url),
        is_article=meta.first("og:type") == "article" or meta.first("article:published_time") is not None,
    )


def hints_of(document: Document, url: str | None) -> str:
    meta = meta_tags(document)
    return f"{meta.first('og:type') or ''} {meta.first('generator') or ''} {_address(url)}"[:_TEXT_SAMPLE]


def _array(numbers: Iterable[int]) -> Ints:
    return np.fromiter(numbers, np.intp)


def _opener(block: Block) -> str:
    element = block.texts[0].parent
    if element is block.element:
        return ""
    within_page = element.tag == "a" and (element.get("href") or "#")[0] == "#"
    return f"{'jump' if within_page else element.tag} {element.classes}"


def _address(url: str | None) -> str:
    """Give the path and any subdomain, such as "forum". The site's name must not sway the model."""
    try:
        parts = urlsplit(url or "")
        return " ".join([*(parts.hostname or "").split(".")[:-2][:1], parts.path])
    except ValueError:
        return ""
