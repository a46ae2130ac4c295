"""The tree of a migrated page's content, and how it is written as HTML."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from html import escape

from crawler.core.dom import tags
from crawler.core.lexicon import lexicon

_KNOWLEDGE = lexicon("markup", __package__)
RENAMED: dict[str, str] = _KNOWLEDGE["renamed"]
# No XML document may hold these, not even as references.
_FORBIDDEN = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def names(kind: str) -> frozenset[str]:
    return frozenset(_KNOWLEDGE[kind].split())


@dataclass(slots=True)
class Tag:
    name: str
    attrs: dict[str, str] = field(default_factory=dict)
    children: "list[Node]" = field(default_factory=list)


Node = Tag | str


def legible(text: str) -> str:
    return _FORBIDDEN.sub(" ", text)


def walk(nodes: Iterable[Node]) -> Iterator[Node]:
    """Yield the nodes and all that they hold, in order."""
    stack = [*nodes][::-1]
    while stack:
        yield (node := stack.pop())
        if isinstance(node, Tag):
            stack += reversed(node.children)


def is_block(node: Node) -> bool:
    return isinstance(node, Tag) and node.name in tags.BLOCK and node.name not in ("select", "textarea")


def text_of(nodes: Iterable[Node]) -> str:
    """Give the text, with a line end wherever words are drawn apart."""
    parts = []
    for node in nodes:
        if isinstance(node, str):
            parts.append(node)
        else:
            gap = "\n" if node.name in tags.BLOCK or node.name in tags.BOXED or node.name == "br" else ""
            parts += gap, text_of(node.children), gap
    return "".join(parts)


def to_html(nodes: Iterable[Node], *, xhtml: bool = False) -> str:
    """Every ``<`` of the page is escaped, in attributes too, so nothing in it can be a directive to a server."""
    parts = []
    for node in nodes:
        if isinstance(node, str):
            parts.append(escape(node, quote=False))
            continue
        start = node.name + "".join(f' {name}="{escape(value)}"' for name, value in node.attrs.items())
        if node.name in tags.VOID:
            parts.append(f"<{start} />" if xhtml else f"<{start}>")
        else:
            inner = to_html(node.children, xhtml=xhtml)
            # An HTML parser takes the first line end off.
            guard = "\n" if node.name in ("pre", "textarea") and inner.startswith("\n") and not xhtml else ""
            parts.append(f"<{start}>{guard}{inner}</{node.name}>")
    return "".join(parts)
