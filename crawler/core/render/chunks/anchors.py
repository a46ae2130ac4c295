"""Finds the fragment that leads a browser to a heading."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from operator import attrgetter
from urllib.parse import quote, unquote

from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Block, Element

_HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
_first_text = attrgetter("first_text")


class Anchors:
    def __init__(self, document: Document) -> None:
        self._document = document
        #: A name that stands twice leads to the first.
        self._targets: dict[str, Element] = {}
        for css, attribute in ("[id]", "id"), ("a[name]", "name"):
            for element in document.select(css):
                self._targets.setdefault(element.get(attribute), element)

    def fragment(self, block: Block) -> str | None:
        """The name that the heading's own link offers comes first: the others may be numbers that change."""
        heading = next((e for e in (block.element, *block.element.ancestors()) if e.tag in _HEADINGS), block.element)
        places = list(self._places(heading))
        names = [
            name for e in places for key in ("id", "name") if (name := e.get(key)) and self._targets.get(name) is e
        ]
        offered = (unquote(element.get("href").partition("#")[2]) for element in places)
        chosen = next((name for name in offered if name in names), names[0] if names else None)
        return chosen and quote(chosen, "!$&'*+,/:;=?@", errors="replace")

    def _places(self, heading: Element) -> Iterator[Element]:
        """Yield the heading, what it holds, the sections that it opens, and the empty marks right before it."""
        elements = self._document.elements
        yield from elements[heading.index : heading.end]
        first = bisect_left(elements, heading.first_text, key=_first_text)
        end = min(heading.index, bisect_right(elements, heading.first_text, key=_first_text))
        before = elements[first:end][::-1]
        for element in before:
            is_section = element.tag == "section" or "sect" in element.classes
            if element.contains(heading) and (is_section or element.end_text == heading.end_text):
                yield element
        yield from (e for e in before if e.tag in ("a", "span") and not e.contains(heading))
