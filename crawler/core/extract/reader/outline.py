"""Puts the content's blocks and media back into the lists, quotes, figures and tables that they came from."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import islice

from crawler.core.dom import tags
from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Block, Element
from crawler.core.extract.reader.embeds import Embed
from crawler.core.extract.reader.formulas import Formula
from crawler.core.extract.reader.images import Image
from crawler.core.extract.reader.inline import Inline, Verbatim
from crawler.core.extract.reader.tables import Table

# Markdown parsers give up at about twenty levels, and each level indents every line below it.
_MAX_DEPTH = 14
# A listing's language is named on it, on its <code>, or on one of this many wrappers.
_CODE_WRAPPERS = 3

LISTS = frozenset({"ul", "ol"})
_CONTAINERS = {
    **{tag: tag for tag in ("blockquote", "dd", "dl", "dt", "figcaption", "figure", "li", "ol", "ul")},
    **dict.fromkeys(("dir", "menu"), "ul"),
}
_TABLE_PARTS = frozenset({"caption", "td", "th"})
_LANGUAGE = re.compile(r"(?:^|\s)(?:lang(?:uage)?-|highlight-(?:source-)?|brush:\s*|sourceCode\s+)([\w+#.-]+)", re.A)
_NO_LANGUAGE = frozenset({"default", "none", "plain", "plaintext", "text"})


@dataclass(slots=True)
class Paragraph:
    inlines: list[Inline]
    #: From 1 to 6 for a heading.
    level: int = 0
    #: Whether emphasis that Markdown cannot mark is written as HTML, rather than lost.
    is_exact: bool = False


@dataclass(slots=True)
class Code:
    text: str
    language: str


@dataclass(slots=True)
class Container:
    """A table's children are its caption and those of its cells that hold something."""

    tag: str
    element: Element | None = None
    depth: int = 0
    table: Table | None = None
    children: "list[Node]" = field(default_factory=list)
    #: The number of an ordered list's first item.
    start: int = 1


Node = Container | Paragraph | Code | Image | Embed | Formula | Verbatim


class Outline:
    """Is given the leaves in document order. Only containers that get a leaf come into being."""

    def __init__(self, tables: Mapping[Element, Table]) -> None:
        self.root = Container("")
        self._tables = tables
        self._containers: dict[Element | None, Container] = {None: self.root}

    def add(self, leaf: Node, element: Element) -> None:
        container = self._container_of(element)
        (_last_item(container) if container.tag in LISTS else container).children.append(leaf)

    def _container_of(self, element: Element | None) -> Container:
        known, chain = self._containers, []
        while element is not None and element not in known:
            chain.append(element)
            element = element.parent
        container = known[element]
        for step in reversed(chain):
            if step.tag in _CONTAINERS or step in self._tables or (container.table and step.tag in _TABLE_PARTS):
                container = self._open(step, container)
            known[step] = container
        return container

    def _open(self, element: Element, parent: Container) -> Container:
        tag = _CONTAINERS.get(element.tag, element.tag)
        if parent.depth >= _MAX_DEPTH and not parent.table:
            return parent
        if tag == "li" and parent.tag not in LISTS:
            last = parent.children[-1] if parent.children else None
            is_implied = isinstance(last, Container) and last.tag == "ul" and last.element is None
            parent = last if is_implied and isinstance(last, Container) else _child(parent, "ul")
        elif tag != "li" and parent.tag in LISTS:
            parent = _last_item(parent)
        child = _child(parent, tag, element)
        child.table, child.start = self._tables.get(element), list_start(element.get("start"))
        return child


def heading_level(block: Block) -> int:
    element = block.element
    while element.tag not in tags.HEADINGS and element.parent is not None:
        element = element.parent
    return int(element.tag[1]) if element.tag in tags.HEADINGS else 0


def list_start(written: str) -> int:
    written = written.strip()
    return int(written) if written.isdecimal() and len(written) < 8 else 1


def read_code(document: Document, block: Block) -> Code:
    element = block.element
    around = document.select_one("code", element), element, *islice(element.ancestors(), _CODE_WRAPPERS)
    return Code((block.indent + block.text).replace("\r", "\n"), code_language(e.attrs for e in around if e))


def code_language(attributes: Iterable[Mapping[str, str]]) -> str:
    """Give the first language that the attributes of a listing's elements name."""
    names = (f"{a.get('class', '')} lang-{a.get('data-lang') or a.get('data-language', '')}" for a in attributes)
    language = next((match[1].lower() for name in names if (match := _LANGUAGE.search(name))), "")
    return "" if language in _NO_LANGUAGE else language


def _child(parent: Container, tag: str, element: Element | None = None) -> Container:
    child = Container(tag, element, parent.depth + 1)
    parent.children.append(child)
    return child


def _last_item(items: Container) -> Container:
    """What stands in a list but in none of its items, as a nested list often does, belongs to the item before it."""
    last = items.children[-1] if items.children else None
    return last if isinstance(last, Container) else _child(items, "li")
