"""Reads all that the model needs from the tree, so that the rest of it is arithmetic on arrays."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from itertools import count
from urllib.parse import urlsplit

from crawler.core.arrays import Ints
from crawler.core.content.model.labels import box_labels
from crawler.core.content.model.tree import BlockTree, block_tree, integers
from crawler.core.declared.meta_tags import meta_tags
from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Block

# The start of a long text, or of a long list of classes, says as much as all of it.
_TEXT_SAMPLE = 160
_NAME_SAMPLE = 100


@dataclass(frozen=True, slots=True)
class BlockTable(BlockTree):
    #: For each block: the start of its text, and its last character.
    texts: list[str]
    endings: str
    #: For each block: how many text nodes it has, and the first block that has the same text.
    pieces: Ints
    twins: Ints

    #: The page's distinct labels.
    labels: list[str]
    #: The label of each box, and of the inline element that each block opens with.
    box_labels: Ints
    opener_labels: Ints
    #: For each box: how many elements and images it has.
    elements: Ints
    images: Ints

    title: str
    #: What the page says of its own kind, in its address and its meta tags.
    hints: str


def block_table(
    document: Document, url: str | None, headline: int | None, replies: Iterable[range]
) -> BlockTable | None:
    """Give ``None`` for a page with no visible text."""
    if (tree := block_tree(document, headline, *replies)) is None:
        return None
    blocks, boxes = [block for block in document.blocks if not block.hidden], document.boxes
    texts = [block.text for block in blocks]
    starts, ends = integers([box.index for box in boxes]), integers([box.end for box in boxes])
    images = integers([element.index for element in document.find("img")])
    labels: dict[str, int] = {}
    firsts = integers(map(labels.setdefault, box_labels(document) + list(map(_opener, blocks)), count()))
    numbers = integers(labels.values()).searchsorted(firsts)
    return BlockTable(
        **{field.name: getattr(tree, field.name) for field in fields(tree)},
        texts=[text[:_TEXT_SAMPLE] for text in texts],
        endings="".join([text[-1] for text in texts]),
        pieces=integers([len(block.texts) for block in blocks]),
        twins=integers(map(dict[str, int]().setdefault, texts, count())),
        labels=[label[:_NAME_SAMPLE] for label in labels],
        box_labels=numbers[: len(boxes)],
        opener_labels=numbers[len(boxes) :],
        elements=ends - starts,
        images=images.searchsorted(ends) - images.searchsorted(starts),
        title=document.title[:_TEXT_SAMPLE],
        hints=hints_of(document, url),
    )


def hints_of(document: Document, url: str | None) -> str:
    meta = meta_tags(document)
    return f"{meta.first('og:type') or ''} {meta.first('generator') or ''} {_address(url)}"[:_TEXT_SAMPLE]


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
