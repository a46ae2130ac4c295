"""Reads a user's own fields by their CSS or XPath selectors."""

from typing import Any, TypedDict

from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Element
from crawler.core.dom.selectors import SelectorTree, to_xpath
from crawler.core.dom.visible_text import visible_text


class Match(TypedDict):
    text: str
    #: ``None`` for what an XPath function has computed.
    source: list[int] | None


class FieldReader(SelectorTree):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._visible = visible_text(document)

    def read(self, selector: str) -> list[Match]:
        """List what a selector matches: an element's text, a text node, an attribute's value or a computed value."""
        found = self.root.root.xpath(to_xpath(selector), namespaces=self.root.namespaces)
        matches = map(self._match, found if isinstance(found, list) else [found])
        return [match for match in matches if match["text"]]

    def _match(self, node: Any) -> Match:
        if isinstance(node, bool | float):
            return {"text": str(node).lower().removesuffix(".0"), "source": None}
        element, visible = self._element(node), self._visible
        if element and not isinstance(node, str) and visible.pieces(element):
            start, end = visible.span(element)
            return {"text": visible.text[start:end], "source": visible.source(start, end)}
        text = " ".join((node if isinstance(node, str) else element.raw_text if element else "").split())
        return {
            "text": text,
            "source": self._source(element, getattr(node, "is_attribute", False)) if element else None,
        }

    def _source(self, element: Element, of_attribute: bool) -> list[int]:
        """An attribute is placed by its start tag, and other text by the inside of its element."""
        outer, inner = self._document.source_map.element_ranges(element)
        return [outer[0], inner[0]] if of_attribute else list(inner)
