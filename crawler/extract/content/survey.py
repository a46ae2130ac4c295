"""Reads all that the model needs from the tree, so that the rest of it is arithmetic on arrays."""

from dataclasses import dataclass
from urllib.parse import urlsplit

import numpy as np

from crawler.dom.document import Document
from crawler.dom.nodes import Block
from crawler.extract.content.arrays import Ints, Mask
from crawler.extract.metadata.tags import meta_tags

# The start of a long text, or of a long list of classes, says as much as all of it.
_TEXT_SAMPLE = 200
_NAME_SAMPLE = 120


@dataclass(frozen=True, slots=True)
class Survey:
    """A page's visible blocks, and its boxes: the elements that hold some of them, in document order."""

    #: For each block: its index in the document, the start of its text, and its last character.
    indices: Ints
    texts: list[str]
    endings: str
    lengths: Ints
    linked: Ints
    pieces: Ints
    #: For each block: the first block that has the same text, and its own box.
    twins: Ints
    boxes: Ints
    #: For each block: the tag and the class of the inline element that it opens with.
    openers: list[str]

    #: For each box: its tag, its classes, and its other names.
    tags: list[str]
    classes: list[str]
    names: list[str]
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
    #: For each block, whether it is in a reader's comment or a reply.
    replies: Mask


def survey(document: Document, url: str | None, headline: int | None, replies: list[range]) -> Survey | None:
    """Give ``None`` for a page with no visible text."""
    blocks = [block for block in document.blocks if not block.hidden]
    if not blocks:
        return None
    indices = np.array([block.index for block in blocks])
    texts = [block.text for block in blocks]
    holders = [element for element in document.elements if element.end_block > element.first_block]
    starts = np.array([element.index for element in holders])
    ends = np.array([element.end for element in holders])
    attributes = [element.node.attr for element in holders]
    images = np.array([element.index for element in document.find("img")], np.intp)
    seen: dict[str, int] = {}
    in_reply = np.zeros(len(document.blocks), np.bool_)
    for reply in replies:
        in_reply[reply.start : reply.stop] = True
    meta = meta_tags(document)
    return Survey(
        indices=indices,
        texts=[text[:_TEXT_SAMPLE] for text in texts],
        endings="".join([text[-1] for text in texts]),
        lengths=np.array(list(map(len, texts))),
        linked=np.array([block.link_length for block in blocks]),
        pieces=np.array([len(block.texts) for block in blocks]),
        twins=np.array(list(map(seen.setdefault, texts, range(len(texts))))),
        boxes=starts.searchsorted([block.element.index for block in blocks]),
        openers=list(map(_opener, blocks)),
        tags=[element.tag for element in holders],
        classes=[(attr("class") or "")[:_NAME_SAMPLE] for attr in attributes],
        names=[f"{attr('id') or ''} {attr('role') or attr('itemprop') or ''}"[:_NAME_SAMPLE] for attr in attributes],
        parents=starts.searchsorted([element.parent.index if element.parent else 0 for element in holders]),
        first=indices.searchsorted([element.first_block for element in holders]),
        end=indices.searchsorted([element.end_block for element in holders]),
        elements=ends - starts,
        images=images.searchsorted(ends) - images.searchsorted(starts),
        headline=-1 if headline is None else min(int(indices.searchsorted(headline)), len(blocks) - 1),
        title=document.title[:_TEXT_SAMPLE],
        hints=f"{meta.first('og:type') or ''} {meta.first('generator') or ''} {_path(url)}"[:_TEXT_SAMPLE],
        is_article=meta.first("og:type") == "article" or meta.first("article:published_time") is not None,
        replies=in_reply[indices],
    )


def _opener(block: Block) -> str:
    element = block.texts[0].parent
    if element is block.element:
        return ""
    attr = element.node.attr
    within_page = element.tag == "a" and (attr("href") or "#").startswith("#")
    return f"{'jump' if within_page else element.tag} {attr('class') or ''}"[:_NAME_SAMPLE]


def _path(url: str | None) -> str:
    try:
        return urlsplit(url or "").path
    except ValueError:
        return ""
