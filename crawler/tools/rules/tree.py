"""The way between a page's tree and parsel's, in which rules run."""

from functools import cached_property
from typing import Any

from crawler.core.dom.nodes import Element
from crawler.core.dom.selectors import SelectorTree, to_xpath

#: A text node, by its parent and its words.
Loose = tuple[Element, str]


class RuleTree(SelectorTree):
    def matches(self, selector: str) -> tuple[set[Element], set[Loose]]:
        """Give the elements and the text nodes that a selector matches. Here a text does not stand for its element."""
        found = self.root.root.xpath(to_xpath(selector), namespaces=self.root.namespaces)
        elements, texts = set[Element](), set[Loose]()
        for match in found if isinstance(found, list) else ():
            if element := self._element(match):
                if not isinstance(match, str):
                    elements.add(element)
                elif not getattr(match, "is_attribute", False):
                    texts.add((element, " ".join(match.split())))
        return elements, texts

    def node_of(self, element: Element) -> Any:
        """Give lxml's node for an element, or ``None`` if it has none, as an implied ``<tbody>`` has not."""
        return self._nodes.get(element)

    @cached_property
    def _nodes(self) -> dict[Element, Any]:
        return {element: node for node in self.root.root.iter("*") if (element := self._element(node))}
