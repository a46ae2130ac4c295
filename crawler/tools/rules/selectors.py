"""Proposes selectors that a person could have written, and that are likely to hold on a layout's other pages."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from crawler.core.dom import tags
from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Block, Element
from crawler.tools.rules.catalog import Layout, all_selectors, simple_selectors

# So many of an element's names are tried, and so many named elements above it.
_NAMES, _ANCESTORS = 3, 2
# Browsers and parsel do not agree on whether these are there.
_IMPLIED = frozenset({"tbody", "thead", "html"})
# Without a name, these still say what they are.
_TELLING = frozenset({"article", "aside", "body", "details", "figure", "footer", "form", "header", "main", "nav"})
_OPENING = re.compile(r"[^\d\n'\"]{8,24}(?!\w)")
# A condition must hold on this share of a layout's pages. So many conditions are enough to tell one from the others.
_RELIABLE, _CONDITIONS = 0.9, 4


class Proposer:
    """``steady`` are the simple selectors that are the layout's, and not those of single pages."""

    def __init__(self, steady: set[str]) -> None:
        self._steady = steady

    def for_element(self, document: Document, element: Element) -> Iterator[str]:
        """The shortest come first."""
        if element.tag in _IMPLIED or not element.tag.isalnum():
            return
        own = self._names(element)
        yield from own
        path, found = element.tag, 0
        paths = [*own[:1], path]
        if element.parent and element.tag in ("td", "div") and not own:
            alike = [child for child in document.children(element.parent) if child.tag == element.tag]
            paths += [f"{path}:nth-of-type({alike.index(element) + 1})"] if 1 < len(alike) <= _NAMES else []
        for above in element.ancestors():
            if above.tag in _IMPLIED or not above.tag.isalnum():
                paths = [f" {path.lstrip()}" for path in paths]
                continue
            for name in (names := self._names(above))[:2]:
                yield from (_below(name, path) for path in paths)
                yield from (f"{name} {one}" for one in own[:1] if above.tag != "body")
            if (found := found + bool(names)) == _ANCESTORS:
                return
            paths = [_below(names[0] if names else above.tag, path) for path in paths]

    def for_text(self, block: Block) -> Iterator[str]:
        """A line such as "Last modified on …" may have nothing to be known by but its words."""
        if block.tag.isalnum() and (opening := _OPENING.match(block.text)):
            yield f"//{block.tag}[starts-with(normalize-space(), '{opening[0].strip()}')]"

    def _names(self, element: Element) -> list[str]:
        if element.tag == "body":
            return ["body"]
        names = [name for name in simple_selectors(element) if name in self._steady][:_NAMES]
        return [*names, element.tag] if element.tag in _TELLING else names


def _below(outer: str, path: str) -> str:
    return outer + path if path.startswith(" ") else f"{outer} > {path}"


def steady_selectors(documents: Iterable[Document]) -> set[str]:
    """Of one page alone, all that have no number."""
    pages = list(map(all_selectors, documents))
    counts = Counter(name for page in pages for name in page)
    has_number = re.compile(r"[.#].*\d").search
    return {
        name
        for name, count in counts.items()
        if count >= (max(2, len(pages) / 2) if has_number(name) else min(2, len(pages)))
    }


def conditions(layout: Layout, examples: list[Document], others: list[Layout]) -> tuple[list[str], list[str]]:
    """Choose what a page must have, and what it must not, to be of this layout and of no other."""
    shown = list(map(all_selectors, examples))
    strangers = [page for other in others for page in other.selectors]
    had = layout.usual_selectors(_RELIABLE).intersection(*shown)
    lacked = set().union(*strangers) - layout.usual_selectors(1 - _RELIABLE).union(*shown)
    chosen: tuple[list[str], list[str]] = [], []
    for _ in range(_CONDITIONS):
        present = Counter(name for page in strangers for name in page)
        options = [(len(strangers) - present[name], True, name) for name in had]
        options += [(present[name], False, name) for name in lacked]
        count, is_needed, name = min(options, key=_rank, default=(0, True, ""))
        if not count:
            break
        chosen[not is_needed].append(name)
        strangers = [page for page in strangers if (name in page) == is_needed]
    return chosen


def _rank(option: tuple[int, bool, str]) -> tuple[object, ...]:
    count, is_needed, name = option
    return (
        -count,
        not is_needed,
        re.split("[.#]", name)[0] not in tags.BLOCK,
        bool(re.search(r"\d", name)),
        not name.startswith("body"),
        len(name),
        name,
    )
