"""The parts of a parsed page. They point only upwards, so a page is freed without the cycle collector.

A page has thousands of them, and a ``Struct`` is built faster than a dataclass. Do not give it ``gc=False``: streamed
parts can nest without limit, and freeing such a chain of parents would then overflow the stack.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from msgspec import Struct

from crawler.core.dom import parser

Range = tuple[int, int]


class Element(Struct, eq=False):
    """An element. What it holds is three slices of its document's lists.

    ``elements[index + 1:end]`` are its descendants, ``texts[first_text:end_text]`` its text nodes, and
    ``blocks[first_block:end_block]`` the blocks that end inside it.
    """

    index: int
    tag: str
    parent: Element | None
    #: The parser's own node, which only this package may touch.
    _node: parser.ElementNode
    first_text: int
    first_block: int
    #: The ``class`` attribute, which so many steps read that it is kept at hand.
    classes: str = ""
    end: int = 0
    end_text: int = 0
    end_block: int = 0

    def __repr__(self) -> str:
        return f"<Element {self.index} {self.tag}>"

    def get(self, name: str) -> str:
        """Give an attribute's value, or an empty string."""
        return self._node.attr(name) or ""

    def attr(self, name: str) -> str | None:
        """Give an attribute's value, or ``None`` if it is not there."""
        return self._node.attr(name)

    @property
    def attr_names(self) -> Collection[str]:
        return self._node.attrs

    @property
    def attrs(self) -> dict[str, str]:
        attr = self._node.attr
        return {name: attr(name) or "" for name in self._node.attrs}

    @property
    def raw_text(self) -> str:
        """All the text inside, drawn or not, as parsed."""
        return self._node.text

    @property
    def is_foreign(self) -> bool:
        """Whether this is SVG or MathML."""
        return parser.is_foreign(self._node)

    @property
    def is_implied(self) -> bool:
        """Whether the parser made this element up, so that it has no tag in the source."""
        return parser.tags_of(self._node) is None

    def matches(self, css: str) -> bool:
        return self._node.matches(css)

    def holds(self, *names: str) -> bool:
        """Tell whether an element inside this one has one of these tags."""
        return next(self._node.iter_elements(names), None) is not None

    def ancestors(self) -> Iterator[Element]:
        """Yield the parent, then its parent, up to the root."""
        element = self.parent
        while element is not None:
            yield element
            element = element.parent

    def contains(self, other: Element) -> bool:
        """Tell whether ``other`` is this element or inside it."""
        return self.index <= other.index < self.end


class Text(Struct, eq=False):
    """A text node that is not blank. It is ``blocks[block].text[start:end]``, unless ``block`` is -1."""

    data: str
    parent: Element
    #: The index of the last element that starts before this node.
    anchor: int
    block: int = -1
    start: int = 0
    end: int = 0
    #: ``text`` or ``formula`` if this is no node of the source, but what ``parent`` stands for.
    role: str = ""


class Block(Struct, eq=False):
    """A stretch of text between two block-level tags, with its inline tags folded in.

    White space is collapsed, except in code, and a single ``<br>`` is a newline. ``text`` neither starts nor ends
    with white space; ``indent`` is what stood before the first line of code.
    """

    index: int
    text: str
    kind: str
    #: The nearest block-level element around the text.
    element: Element
    texts: list[Text]
    #: How many characters are inside links.
    link_length: int
    #: Why a reader does not see this block, or ``None``.
    hidden: str | None
    indent: str = ""
    #: The marks of notes, which have no text, each with its place in ``text``.
    calls: tuple[tuple[int, Element], ...] = ()

    @property
    def tag(self) -> str:
        return self.element.tag


@dataclass(frozen=True, slots=True)
class SourceElement:
    """An element as users see it. ``source`` includes its tags and ``inner`` does not."""

    tag: str
    attrs: dict[str, str]
    source: Range
    inner: Range
    #: The index of the parent in the same list, or ``None`` for the root.
    parent: int | None
