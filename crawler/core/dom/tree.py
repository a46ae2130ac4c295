"""Small questions about the parser's nodes, for the rules that run before a page has elements and blocks."""

from collections.abc import Iterator
from functools import cached_property
from typing import Protocol
from urllib.parse import unquote

from crawler.core.dom import tags
from crawler.core.dom.parser import ElementNode, Node, TextNode


class Tag(Protocol):
    """What other packages may ask of one of the parser's nodes."""

    @property
    def tag(self) -> str: ...
    @property
    def text(self) -> str: ...
    def attr(self, name: str, /) -> str | None: ...
    def matches(self, css: str, /) -> bool: ...


class Targets:
    """Finds the elements that ids and fragments name."""

    def __init__(self, root: ElementNode) -> None:
        self._root = root

    def get(self, name: str) -> ElementNode | None:
        return self._named.get(name if name in self._named else unquote(name)) if name else None

    @cached_property
    def _named(self) -> dict[str, ElementNode]:
        nodes = reversed(self._root.select("[id],a[name]"))
        return {name: node for node in nodes for name in (node.attr("name"), node.attr("id")) if name}


def attr(node: Tag, name: str) -> str:
    return node.attr(name) or ""


def classes(node: ElementNode) -> str:
    return (node.attr("class") or "").lower()


def words(node: ElementNode) -> str:
    """Give all the text inside, with its white space collapsed."""
    return " ".join(node.text.split())


def letters(text: str) -> str:
    """Reduce a label to the form that the word lists have."""
    return "".join(filter(str.isalpha, text.lower()))


def children(node: Node) -> list[ElementNode]:
    return [child for child in node if type(child) is ElementNode]


def parent(node: Node) -> ElementNode | None:
    above = node.parent
    return above if type(above) is ElementNode else None


def ancestors(node: Node) -> Iterator[ElementNode]:
    above = parent(node)
    while above is not None:
        yield above
        above = parent(above)


def box_of(node: Node) -> ElementNode | None:
    """Find the nearest block-level element around ``node``."""
    return next((above for above in ancestors(node) if above.tag in tags.BLOCK), None)


def has_own_text(node: ElementNode) -> bool:
    return any(type(child) is TextNode and child.data.strip() for child in node)


def beside(node: Node, forwards: bool = True) -> ElementNode | TextNode | None:
    """Find the next or the previous sibling, passing over comments and white space."""
    near = node.next_sibling if forwards else node.previous_sibling
    while near is not None:
        if type(near) is ElementNode or (type(near) is TextNode and near.data.strip()):
            return near
        near = near.next_sibling if forwards else near.previous_sibling
    return None
