"""The way between a page's tree and parsel's, in which rules run."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache

from lxml import etree

from crawler.core.dom.nodes import Block, Element, Text
from crawler.core.dom.selectors import SelectorTree, to_xpath
from crawler.tools.rules.propose import LEAST_WORDS, Node, by_name, opening_of, words_in

#: A text node, by its parent and its words.
Loose = tuple[Element, str]


class Proposals:
    """Selectors by name and by words, filed so that one pass over a page finds the matches of thousands."""

    def __init__(self, selectors: Iterable[str]) -> None:
        self.names = set[str]()
        #: By tag and by the first letters: the words, and the selector.
        self.worded = defaultdict[str, dict[str, list[tuple[str, str]]]](dict)
        for selector in set(selectors):
            if known := words_in(selector):
                self.worded[known[0]].setdefault(known[1][:LEAST_WORDS], []).append((known[1], selector))
            else:
                self.names.add(selector)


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

    def select_all(self, proposals: Proposals) -> dict[str, list[Element]]:
        """Give what ``select`` would, for each of the proposals that matches anything."""
        found = {name: elements for name, elements in self.by_name.items() if name in proposals.names}
        for element, node in self._nodes.items():
            if by_letters := proposals.worded.get(node.tag):
                opening = opening_of(node)
                for words, selector in by_letters.get(opening[:LEAST_WORDS], ()):
                    if opening.startswith(words) and _test_of(selector)(node):
                        found.setdefault(selector, []).append(element)
        return found

    def node_of(self, element: Element) -> Node:
        """Give lxml's node for an element, or ``None`` if it has none, as an implied ``<tbody>`` has not."""
        return self._nodes.get(element)

    def node_for(self, block: Block) -> Node:
        """Give the node whose words are a block's: its element if that has no other block, or else what holds it."""
        is_alone = block.element.end_block - block.element.first_block == 1 and block.tag != "body"
        element = block.element if is_alone else holder_of(block.texts)
        return None if element.tag in ("body", "html") else self.node_of(element)

    @cached_property
    def by_name(self) -> dict[str, list[Element]]:
        """What each of the page's names selects."""
        found: dict[str, list[Element]] = {}
        for element, node in self._nodes.items():
            for name in by_name(element) if node.tag == element.tag else ():
                found.setdefault(name, []).append(element)
        return found

    @cached_property
    def _nodes(self) -> dict[Element, Node]:
        pairs = [(element, node) for node in self.root.root.iter("*") if (element := self._element(node))]
        return dict(sorted(pairs, key=lambda pair: pair[0].index))


def holder_of(texts: Sequence[Text]) -> Element:
    """Find the innermost element that holds a run of texts."""
    holder = texts[0].parent
    while holder.parent and not holder.contains(texts[-1].parent):
        holder = holder.parent
    return holder


@lru_cache(maxsize=4096)
def _test_of(selector: str) -> etree.XPath:
    return etree.XPath(f"self::{selector.removeprefix('//')}")
