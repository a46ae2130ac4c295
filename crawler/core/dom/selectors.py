"""Runs a user's CSS or XPath selector through parsel, and finds what it matched in our own tree.

parsel's tree is lxml's, which has no implied ``<tbody>`` and mends broken nesting in its own way. So that what works
in ``scrapy shell`` works here, the selector runs on that tree, parsed from the source with a mark in each start tag.
"""

from __future__ import annotations

import re
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Element

if TYPE_CHECKING:
    from parsel import Selector

_MARK = "data-sitemill-element"
_XPATH = re.compile(r"\(*\s*(?:/|\.\.?/|\.\.?$|@|[a-z-]+::(?!text\b|attr\()|(?:id|string|normalize-space|concat)\()")
_TAG_NAME = re.compile(r"<[^\s/>]*")
_IMPLIED = ("html", "head", "body")


@lru_cache(maxsize=1024)
def to_xpath(selector: str) -> str:
    """Translate a selector, which is XPath if it starts like a path and else CSS. A bad one is a ValueError."""
    from cssselect import SelectorError
    from parsel import Selector, css2xpath

    selector = selector.strip()
    try:
        xpath = selector if _XPATH.match(selector) else css2xpath(selector)
        Selector(text="<p>x</p>").xpath(xpath)
    except (SelectorError, ValueError) as error:
        raise ValueError(f"{selector!r} is not a valid CSS or XPath selector: {error}") from None
    return xpath


class SelectorTree:
    """A page as parsel sees it. Make one for a page, and run all of its selectors on it."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._elements: dict[Any, Element] = {}

    @cached_property
    def root(self) -> Selector:
        """The page's parsel selector, for rules that want strings and not elements."""
        from parsel import Selector

        root = Selector(text=self._marked_source().encode("utf-8", "replace").decode(), type="html")
        for node in root.root.iter("*"):
            if (mark := node.attrib.pop(_MARK, "")).isdecimal() and int(mark) < len(self._document.elements):
                self._elements[node] = self._document.elements[int(mark)]
        return root

    def select(self, selector: str) -> list[Element]:
        """List the elements that a selector matches, in document order. A text or attribute stands for its element."""
        found = self.root.root.xpath(to_xpath(selector), namespaces=self.root.namespaces)
        elements = {self._element(match) for match in found} if isinstance(found, list) else set()
        return sorted((element for element in elements if element), key=lambda element: element.index)

    def _element(self, node: Any) -> Element | None:
        if isinstance(node, str):
            text: Any = node
            node = text.getparent() if hasattr(text, "getparent") else None
            if node is not None and text.is_tail:
                node = node.getparent()
        if not isinstance(getattr(node, "tag", None), str):
            return None
        # Both parsers imply <html>, <head> and <body>, which then have no tag to carry a mark.
        implied = self._document.find(node.tag) if node not in self._elements and node.tag in _IMPLIED else []
        return self._elements.get(node) or next(iter(implied), None)

    def _marked_source(self) -> str:
        source, placed = self._document.source, list(enumerate(self._document.source_map.tag_starts()))
        starts = {start: index for index, start in reversed(placed) if start is not None}
        parts, copied = list[str](), 0
        for start in sorted(starts):
            if name := _TAG_NAME.match(source, start):
                parts += source[copied : name.end()], f' {_MARK}="{starts[start]}"'
                copied = name.end()
        return "".join([*parts, source[copied:]])
