"""Puts the content's blocks and media back into the lists, quotes, figures and tables that they came from."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice

from msgspec import Struct

from crawler.core.dom import tags
from crawler.core.dom.cues import WORDS
from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Block, Element
from crawler.core.dom.roles import heading_at
from crawler.core.dom.widgets import is_admonition, tick_of
from crawler.core.render.counters import counter_of, has_own_labels
from crawler.core.render.embeds import Embed
from crawler.core.render.images import Image
from crawler.core.render.inline import Inline, Verbatim
from crawler.core.render.tables import Table

# Markdown parsers give up at about twenty levels, and each level indents every line below it.
_MAX_DEPTH = 14
# A listing's language is named on it, on its <code>, or on one of this many wrappers.
_CODE_WRAPPERS = 7
# Such a wrapper holds the code, and at most its line numbers, a title and a toolbar.
_CODE_BLOCKS = 40
# A box with more blocks than this is a page or a section, whatever it is called.
_ADMONITION_BLOCKS = 40

LISTS = frozenset({"ul", "ol"})
_CONTAINERS = {
    **{tag: tag for tag in ("blockquote", "dd", "dl", "dt", "figcaption", "figure", "li", "ol", "ul")},
    **dict.fromkeys(("dir", "menu"), "ul"),
}
_TABLE_PARTS = frozenset({"caption", "td", "th"})
_NAMED_LANGUAGE = re.compile(
    r"(?:(?:^|[\s-])lang(?:uage)?[-_:]|(?:^|\s)(?:highlight-(?:source-|text-(?:html-)?)?|src-|brush:\s*|sourceCode\s+))"
    r"([a-zA-Z][\w+#.-]*)",
    re.A,
)
_LANGUAGE_ATTRIBUTES = (
    *("data-lang", "data-language", "data-code-language", "data-enlighter-language", "data-tagsearch-lang"),
    *("data-mode-id", "language"),
)
_LANGUAGE = re.compile(r"[\w+#.-]+", re.A)
_NO_NAME = re.compile(r"wrap|container|block|lines?$|^(?:en|de|fr|es|ja|zh|ru)(?:-|$)")
_HIGHLIGHTER = re.compile(r"highlight|hljs|code|pretty|source|listing", re.I)
_NO_LANGUAGE = frozenset({"auto", "default", "fallback", "generic", "none", "plain", "plaintext", "text", "txt"})


class Paragraph(Struct):
    inlines: list[Inline]
    #: From 1 to 6 for a heading.
    level: int = 0


class Code(Struct):
    text: str
    language: str


class Container(Struct):
    """A table's children are its caption and those of its cells that hold something."""

    tag: str
    element: Element | None = None
    depth: int = 0
    table: Table | None = None
    children: "list[Node]" = []
    #: The number of an ordered list's first item.
    start: int = 1
    #: The number of a note, or of an item that does not simply follow the one before it.
    number: int | None = None
    #: Whether the item of a checklist is ticked.
    tick: bool | None = None
    #: HTML's ``type`` of an ordered list that counts in letters or in Roman numerals.
    counter: str | None = None


Node = Container | Paragraph | Code | Image | Embed | Verbatim


class Outline:
    """Is given the leaves in document order. Only containers that get a leaf come into being."""

    def __init__(
        self,
        document: Document,
        tables: Mapping[Element, Table],
        notes: Mapping[Element, int],
        numbers: dict[Element, dict[Element, int]] | None = None,
    ) -> None:
        """The excerpts of one page share ``numbers``, so that a long list is numbered only once."""
        self.root = Container("")
        self._document, self._notes = document, notes
        self._numbers = {} if numbers is None else numbers
        self._tables = tables
        self._containers: dict[Element | None, Container] = {None: self.root}

    def add(self, leaf: Node, element: Element) -> None:
        container = self._container_of(element)
        (_last_item(container) if container.tag in LISTS else container).children.append(leaf)

    def start_post(self, heading: Paragraph, element: Element) -> None:
        """Each post stands by itself under its heading, and not in the list or table around ``element``, its byline."""
        self.root.children.append(heading)
        self._containers = {None: self.root} | dict.fromkeys((element, *element.ancestors()), self.root)

    def _container_of(self, element: Element | None) -> Container:
        known, chain = self._containers, []
        while element is not None and element not in known:
            chain.append(element)
            element = element.parent
        container = known[element]
        if self._notes and (note := next((step for step in chain if step in self._notes), None)):
            del chain[chain.index(note) + 1 :]
        readings = self._document.readings
        for step in reversed(chain):
            is_read = step in readings
            if step in self._notes:
                # Markdown defines its notes at the top level.
                container = _child(self.root, "note", step)
                container.number = self._notes[step]
            elif is_read and self._document.role_of(step) in ("label", "listing"):
                pass
            elif (tag := self._document.tag_of(step) if is_read else step.tag) in _CONTAINERS or step in self._tables:
                container = self._open(step, _CONTAINERS.get(tag, tag), container)
            elif container.table and tag in _TABLE_PARTS:
                container = self._open(step, tag, container)
            elif container.tag != "blockquote" and step.end_block - step.first_block <= _ADMONITION_BLOCKS:
                container = self._open(step, "blockquote", container) if is_admonition(step) else container
            known[step] = container
        return container

    def _open(self, element: Element, tag: str, parent: Container) -> Container:
        if parent.depth >= _MAX_DEPTH and not parent.table:
            return parent
        if tag == "li" and parent.tag not in LISTS:
            last = parent.children[-1] if parent.children else None
            is_implied = isinstance(last, Container) and last.tag == "ul" and last.element is None
            parent = last if is_implied and isinstance(last, Container) else _child(parent, "ul")
        elif tag != "li" and parent.tag in LISTS:
            parent = _last_item(parent)
        counter = counter_of(self._document, element) if tag in LISTS else ""
        if counter:
            tag = "ul" if has_own_labels(self._document, element) else "ol"
        child = _child(parent, tag, element)
        child.counter = counter if tag == "ol" and counter != "1" else None
        child.table, child.start = self._tables.get(element), list_start(element.get("start"))
        if tag == "li":
            child.tick = tick_of(self._document, element)
            if parent.tag == "ol" and parent.element is not None:
                numbers, before = self._numbers_in(parent.element), parent.children[-2:-1]
                above = before[0].element if before and isinstance(before[0], Container) else None
                expected = numbers.get(above, -1) + 1 if above else parent.start
                child.number = None if numbers.get(element) == expected else numbers.get(element)
        return child

    def _numbers_in(self, items: Element) -> dict[Element, int]:
        """Number the items as a browser does, so that one that is left out changes no other's number."""
        if items not in self._numbers:
            found = [item for item in self._document.children(items) if item.tag == "li"]
            found = [item for item in found if self._document.hides(item) in (None, "screen-reader-only")]
            step = 1 if items.attr("reversed") is None else -1
            numbers = self._numbers[items] = {}
            number = list_start(items.get("start"), len(found) if step < 0 else 1)
            for item in found:
                numbers[item] = number = list_start(item.get("value"), number)
                number = max(number + step, 0)
        return self._numbers[items]


def numbered(items: Container) -> Iterator[tuple[int, Container]]:
    """Pair each item of a list with its number."""
    number = items.start
    for item in items.children:
        assert isinstance(item, Container)
        number = number if item.number is None else item.number
        yield number, item
        number += 1


def heading_level(block: Block) -> int:
    element = block.element
    while element.tag not in tags.HEADINGS and element.get("role") != "heading":
        if element.parent is None:
            return 0
        element = element.parent
    return int((element.tag if element.tag in tags.HEADINGS else heading_at(element.get("aria-level")))[1])


def list_start(written: str, default: int = 1) -> int:
    written = written.strip()
    return int(written) if written.isdecimal() and len(written) < 8 else default


def read_code(document: Document, block: Block) -> Code:
    element = block.element
    wrappers = (e for e in islice(element.ancestors(), _CODE_WRAPPERS) if e.end_block - e.first_block <= _CODE_BLOCKS)
    around = document.select_one("code", element), element, *wrappers
    label = document.readings[element].text if document.role_of(element) == "listing" else ""
    language = code_language([*(e.attrs for e in around if e), {"data-lang": label}])
    return Code((block.indent + block.text).replace("\r", "\n"), language)


def code_language(attributes: Iterable[Mapping[str, str]]) -> str:
    """Give the first language that the attributes of a listing's elements name."""
    language = next(filter(None, map(_language_in, attributes)), "")
    return "" if language in _NO_LANGUAGE or not _LANGUAGE.fullmatch(language) else language


def _language_in(attributes: Mapping[str, str]) -> str:
    """A bare name, such as "r" or "go", counts only beside a highlighter's class, or alone."""
    classes = attributes.get("class", "")
    for named in _NAMED_LANGUAGE.findall(classes):
        if named.lower() in WORDS["languages"] or not _NO_NAME.search(named):
            return str(named.lower())
    if given := next(filter(None, map(attributes.get, _LANGUAGE_ATTRIBUTES)), None):
        return given.lower()
    names = classes.lower().split() if _HIGHLIGHTER.search(classes) or " " not in classes else []
    return next((name for name in (*names, attributes.get("lang", "")) if name in WORDS["languages"]), "")


def _child(parent: Container, tag: str, element: Element | None = None) -> Container:
    child = Container(tag, element, parent.depth + 1)
    parent.children.append(child)
    return child


def _last_item(items: Container) -> Container:
    """What stands in a list but in none of its items, as a nested list often does, belongs to the item before it."""
    last = items.children[-1] if items.children else None
    return last if isinstance(last, Container) else _child(items, "li")
