"""Proposes selectors for a page's blocks, and finds the matches of thousands of them in one pass over another page.

A selector knows an element by its name or by its words. None goes by position, since on the site's other pages the
third paragraph is some other paragraph.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, takewhile
from typing import Any

from lxml import etree

from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Block, Element
from crawler.core.dom.selectors import SelectorTree

_TAG = re.compile(r"[a-z][a-z0-9-]*")
# A name that needs no escapes. One with three digits in a row belongs to this page or this build of the site alone.
_NAME = re.compile(r"(?!.*\d{3})[^\W\d][\w-]{0,59}")
_CLASS = re.compile(r"[^ \t\r\n]+")
_LANDMARKS = frozenset({"article", "aside", "figure", "footer", "form", "header", "main", "nav"})
_ROOTS = ("body", "html")
# So many characters tell a text from all others. The first few are looked up.
_OPENING, _KEY = 60, 8
_OPENING_OF = etree.XPath(f"substring(normalize-space(), 1, {_OPENING + 1})", smart_strings=False)
# "This page was last modified on" is the same line whatever date follows.
_BEFORE_NUMBER = re.compile(r"(\D{16,}) \d")
# XPath has no escapes, and lxml takes no control characters.
_QUOTABLE = re.compile(r"[^'\0-\x1f\ufffe\uffff]*"), re.compile(r'[^"\0-\x1f\ufffe\uffff]*')
# One of these never holds another.
_FLAT = frozenset({"a", "h1", "h2", "h3", "h4", "h5", "h6", "p", "pre"})

#: An element of lxml's.
_Node = Any


@dataclass(frozen=True, slots=True)
class Proposal:
    selector: str
    #: For one that goes by words: the tag, the words, and whether they are all that the element has.
    tag: str = ""
    words: str = ""
    is_whole: bool = False
    #: Whether it passes over an element with one of the same tag inside, which may open with the same words.
    is_innermost: bool = False


class Proposals:
    """A site's proposals, filed for ``ProposalTree.matches``."""

    def __init__(self, proposals: Iterable[Proposal]) -> None:
        self.names, self.worded = set[str](), defaultdict[str, dict[str, list[Proposal]]](dict)
        for proposal in set(proposals):
            if proposal.tag:
                self.worded[proposal.tag].setdefault(proposal.words[:_KEY], []).append(proposal)
            else:
                self.names.add(proposal.selector)


class ProposalTree(SelectorTree):
    """Works on the tree that parsel will run the selectors on."""

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._placed = [(node, element) for node in self.root.root.iter("*") if (element := self._element(node))]

    def proposals(self) -> list[list[Proposal]]:
        """For each block, a selector by its words and one by the nearest name around it, where there are such."""
        nodes, counts = {element: node for node, element in reversed(self._placed)}, defaultdict[str, int](int)
        for name in chain.from_iterable(_names(node) for node, _ in self._placed):
            counts[name] += 1
        found = []
        for block in self._document.blocks:
            holder = holder_of(block)
            around = (nodes[element] for element in chain([holder], holder.ancestors()) if element in nodes)
            inner = list(takewhile(lambda node: node.tag not in _ROOTS, around))
            own = nodes.get(block.element) if block.element.end_block - block.element.first_block == 1 else None
            worded = _by_words(own if own in inner else inner[0]) if inner else None
            names = next(filter(None, map(_names, inner)), ())
            name = min(names, key=lambda name: (name in _LANDMARKS, counts[name]), default="")
            found.append([*([worded] if worded else []), *([Proposal(name)] if name else [])])
        return found

    def matches(self, proposals: Proposals) -> Iterator[tuple[Element, str]]:
        """Yield what ``select`` would give for each selector."""
        for node, element in self._placed:
            yield from ((element, name) for name in _names(node) if name in proposals.names)
            if by_key := proposals.worded.get(node.tag):
                opening = _OPENING_OF(node)
                for one in by_key.get(opening[:_KEY], ()):
                    fits = opening == one.words if one.is_whole else opening.startswith(one.words)
                    if fits and not (one.is_innermost and _holds_its_like(node)):
                        yield element, one.selector


def holder_of(block: Block) -> Element:
    """Find the innermost element that holds the whole block."""
    first, last = block.texts[0].parent, block.texts[-1].parent
    return next(element for element in chain([first], first.ancestors()) if element.contains(last))


def _by_words(node: _Node) -> Proposal | None:
    opening, tag = _OPENING_OF(node), node.tag
    words = max((match[0] for form in _QUOTABLE if (match := form.match(opening[:_OPENING]))), key=len)
    if lead := _BEFORE_NUMBER.match(words):
        words = lead[1]
    elif words != opening and " " in words[_OPENING // 2 :]:
        words = words.rpartition(" ")[0]
    if not words or not _TAG.fullmatch(tag) or (words != opening and len(words) < _KEY):
        return None
    literal = f'"{words}"' if "'" in words else f"'{words}'"
    test = f"normalize-space() = {literal}" if words == opening else f"starts-with(normalize-space(), {literal})"
    is_innermost = tag not in _FLAT and not _holds_its_like(node)
    return Proposal(f"//{tag}[{test}]" + f"[not(.//{tag})]" * is_innermost, tag, words, words == opening, is_innermost)


def _holds_its_like(node: _Node) -> bool:
    return next(node.iterdescendants(node.tag), None) is not None


def _names(node: _Node) -> tuple[str, ...]:
    """List the simple selectors that match a node by its id, by one of its classes, or by a tag that says enough."""
    return _names_from(node.tag, node.get("id", ""), node.get("class", ""))


@lru_cache(maxsize=4096)
def _names_from(tag: str, id_: str, classes: str) -> tuple[str, ...]:
    marked = dict.fromkeys([("#", id_), *((".", name) for name in _CLASS.findall(classes))])
    names = [f"{tag}{mark}{name}" for mark, name in marked if _NAME.fullmatch(name) and _TAG.fullmatch(tag)]
    return (*names, tag) if tag in _LANDMARKS else tuple(names)
