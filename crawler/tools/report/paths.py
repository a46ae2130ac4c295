"""Writes CSS selectors for a page's elements, from the tree that parsel will run them on."""

import re
from collections import Counter, defaultdict
from functools import lru_cache
from itertools import chain
from typing import Any

from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Element
from crawler.core.extract.selectors import SelectorTree

_TAG = re.compile(r"[a-z][a-z0-9-]*")
# A name that needs no escapes. One with three digits in a row belongs to this page or this build of the site alone.
_NAME = re.compile(r"(?!.*\d{3})[^\W\d][\w-]{0,59}")
_CLASS = re.compile(r"[^ \t\r\n]+")
_LANDMARKS = frozenset({"article", "aside", "figure", "footer", "form", "header", "main", "nav"})

#: An element of lxml's.
_Node = Any


class SelectorWriter(SelectorTree):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._nodes: dict[Element, _Node] = {}
        #: The nodes that each simple selector matches.
        self._matches: dict[str, list[_Node]] = defaultdict(list)
        self._steps: dict[_Node, str] = {}
        self._paths: dict[_Node, str] = dict.fromkeys([None, self.root.root], ":root")
        for node in self.root.root.iter("*"):
            if element := self._element(node):
                self._nodes.setdefault(element, node)
            for name in {node.tag, *_names(node)}:
                self._matches[name].append(node)

    def reachable(self, element: Element) -> Element:
        """Give the element, or the nearest one around it that parsel's tree has too."""
        return next((e for e in chain([element], element.ancestors()) if e in self._nodes), self._document.root)

    def exact(self, element: Element) -> str:
        """Give a selector that matches only this element, which is ``reachable``."""
        node: _Node = self._nodes.get(element)
        below = []
        while node not in self._paths:
            own = [*_names(node), *([node.tag] if node.tag in _LANDMARKS or node.tag == "body" else [])]
            if only := next((name for name in own if len(self._matches[name]) == 1), None):
                self._paths[node] = only
            else:
                below.append(node)
                node = node.getparent()
        for child in reversed(below):
            if child not in self._steps:
                self._steps |= _steps_to_children(node)
            self._paths[child], node = f"{self._paths[node]} > {self._steps[child]}", child
        return self._paths[node]

    def general(self, element: Element) -> tuple[str, Element] | None:
        """Find the nearest element around that has a name, which other pages of the site probably give it too."""
        for around in chain([element], element.ancestors()):
            if (node := self._nodes.get(around)) is not None and node.tag not in ("body", "html"):
                names = _names(node) or ((node.tag,) if node.tag in _LANDMARKS else ())
                if names:
                    return min(names, key=lambda name: len(self._matches[name])), around
        return None

    def matched_by(self, name: str) -> list[Element]:
        """The same as ``select`` for a selector that ``general`` gave, without a search."""
        return [element for node in self._matches[name] if (element := self._element(node))]


def _names(node: _Node) -> tuple[str, ...]:
    """List the simple selectors that match a node by its id or by one of its classes."""
    return _names_from(node.tag, node.get("id", ""), node.get("class", ""))


@lru_cache(maxsize=4096)
def _names_from(tag: str, id_: str, classes: str) -> tuple[str, ...]:
    marked = dict.fromkeys([("#", id_), *((".", name) for name in _CLASS.findall(classes))])
    return tuple(f"{tag}{mark}{name}" for mark, name in marked if _NAME.fullmatch(name) and _TAG.fullmatch(tag))


def _steps_to_children(parent: _Node) -> dict[_Node, str]:
    """Tell each child from its siblings: by its tag, or else a name, or else its place."""
    names = {child: [child.tag, *_names(child)] for child in parent.iterchildren("*")}
    counts, seen, steps = Counter(name for own in names.values() for name in own), Counter[str](), {}
    for place, (child, own) in enumerate(names.items(), 1):
        seen[child.tag] += 1
        if _TAG.fullmatch(child.tag):
            steps[child] = next((n for n in own if counts[n] == 1), f"{child.tag}:nth-of-type({seen[child.tag]})")
        else:
            steps[child] = f"*:nth-child({place})"
    return steps
