"""The one module that imports the HTML parser, so that it can be replaced."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate

import turbohtml
import turbohtml.detect
from msgspec import Struct
from turbohtml import Comment as CommentNode
from turbohtml import Element as ElementNode
from turbohtml import Node, unescape
from turbohtml import Text as TextNode

__all__ = [
    "CommentNode",
    "ElementNode",
    "Node",
    "Tags",
    "TextNode",
    "encoding_name",
    "is_foreign",
    "likely_encodings",
    "meta_attributes",
    "parse",
    "tag_starts",
    "tags_of",
    "unescape",
    "with_tag",
]


class Tags(Struct):
    """Where an element's tags are. ``closing`` and ``end`` are ``None`` when the end tag is implied."""

    start: int
    opened: int
    closing: int | None
    end: int | None


def parse(markup: str) -> ElementNode:
    """Parse a document as a browser without scripting does, and return its root."""
    root = turbohtml.parse(markup, source_locations=True, allow_declarative_shadow_roots=False).root
    assert root is not None
    return root


def with_tag(root: ElementNode, name: str) -> list[ElementNode]:
    """List a page's elements that have a tag. The parser keeps an index of them, which spares a pass over the tree."""
    assert root.parent is not None
    return root.parent.select(name)


def tags_of(node: ElementNode) -> Tags | None:
    """Find the tags of ``node``, or ``None`` if the parser implied or cloned it. CRLF counts as one character."""
    location = node.source_location
    if location is None:
        return None
    start, end, _ = location
    if end is None:
        return Tags(start.start_offset, start.end_offset, None, None)
    return Tags(start.start_offset, start.end_offset, end.start_offset, end.end_offset)


def tag_starts(markup: str, nodes: list[ElementNode]) -> list[int | None]:
    """Give ``tags_of(node).start`` for many nodes, without the places of all their attributes that it brings."""
    lines = [0, 0, *accumulate(len(line) + 1 for line in markup.split("\n"))]
    starts = [None if (line := node.source_line) is None else lines[line] + (node.source_col or 0) for node in nodes]
    # A clone has the line and the column of its original.
    counts = Counter(starts)
    return [None if counts[at] > 1 and not tags_of(node) else at for at, node in zip(starts, nodes, strict=True)]


def is_foreign(node: ElementNode) -> bool:
    """Tell whether ``node`` is SVG or MathML."""
    return node.namespace is not turbohtml.Namespace.HTML


@lru_cache(maxsize=256)
def encoding_name(label: str) -> str | None:
    """Give the WHATWG name of a charset label, in lower case, or ``None`` if browsers do not know it."""
    try:
        name = turbohtml.parse(b"", encoding=label).encoding
    except (LookupError, ValueError):
        return None
    return name and name.lower()


def meta_attributes(markup: str) -> Iterator[dict[str, str]]:
    """Yield the attributes of each ``<meta>``, without building a tree."""
    for token in turbohtml.tokenize(markup):
        if token.type is turbohtml.TokenType.START_TAG and token.tag == "meta":
            yield {name: value or "" for name, value in token.attrs or ()}


def likely_encodings(sample: bytes) -> dict[str, float]:
    """Rank the encodings that ``sample`` could be in, each with its share of the evidence."""
    return {match.encoding.lower(): match.confidence for match in turbohtml.detect.detect_all(sample) if match.encoding}
