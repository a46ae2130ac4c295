"""Weighs the text of a group's pages: how much of an element is content, and how much is the template's?"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate

from crawler.core.dom.nodes import Block, Element, Text
from crawler.tools.migration.judged import JudgedPage
from crawler.tools.rules.tree import RuleTree

CONTENT, CHROME, UNSURE = range(3)

# Text that the content step dropped is the template's if this share of the group's pages have it.
_SHARED = 0.3
# On this share of the pages, even a heading or a line that the content step kept is.
_EVERYWHERE = 0.8
# Two or three pages cannot show that something is everywhere, so shares are of at least this many.
_FEW_PAGES = 5
_DATE = re.compile(r"\b\d{1,4}(?:[-/.:]\d{1,4}){2}\b|\b(?:19|20)\d\d\b")
# A dropped block with this share of its text in links is a menu.
_LINKED = 0.5
# Prose that the content step dropped, but that is the page's own, is half as bad to lose as content.
_UNSURE_WEIGHT = 0.5


@dataclass(slots=True)
class Weight:
    """Characters of each kind, and the number of pages that added to them."""

    content: int = 0
    chrome: int = 0
    unsure: int = 0
    pages: int = 0

    def add(self, amounts: Sequence[int], counted: int) -> None:
        """Add one page, which counts if it has any of the kind ``counted``."""
        self.content += amounts[CONTENT]
        self.chrome += amounts[CHROME]
        self.unsure += amounts[UNSURE]
        self.pages += amounts[counted] > 0

    @property
    def own(self) -> float:
        return self.content + _UNSURE_WEIGHT * self.unsure


class WeighedPage:
    """One page of a group. ``kinds`` and ``lengths`` have an entry for each of its texts."""

    def __init__(self, judged: JudgedPage, window: Element, shares: Mapping[str, float]) -> None:
        self.judged, self.document, self.window = judged, judged.document, window
        self.tree = RuleTree(self.document)
        self._shares = [shares.get(_wording(block), 0) for block in self.document.blocks]
        self._kept = self._less_sign_offs()
        self.kinds = [self._kind(text) for text in self.document.texts]
        self.lengths = [text.end - text.start for text in self.document.texts]
        pairs = list(zip(self.kinds, self.lengths, strict=True))
        self._before = [[0, *accumulate(n * (of == kind) for of, n in pairs)] for kind in (CONTENT, CHROME, UNSURE)]

    def within(self, element: Element) -> list[int]:
        """Count an element's characters of each kind."""
        return [before[element.end_text] - before[element.first_text] for before in self._before]

    def among(self, texts: Iterable[int]) -> list[int]:
        amounts = [0, 0, 0]
        for index in texts:
            amounts[self.kinds[index]] += self.lengths[index]
        return amounts

    def is_at_edge(self, first_text: int, end_text: int) -> bool:
        """Tell whether the window has no content before these texts, or none after them."""
        before, window = self._before[CONTENT], self.window
        return before[first_text] == before[window.first_text] or before[end_text] == before[window.end_text]

    def _less_sign_offs(self) -> set[int]:
        """A line that opens or closes the content of nearly every page is the template's, however well it reads."""
        blocks, kept = self.document.blocks, sorted({*self.judged.kept, *self.judged.margins})
        for end in (0, -1):
            while kept and self._shares[kept[end]] >= _EVERYWHERE and blocks[kept[end]].kind != "heading":
                del kept[end]
        return set(kept)

    def _kind(self, text: Text) -> int:
        judged = self.judged
        if text.block < 0:
            return UNSURE
        if text.parent.get("href").startswith("#") and text.data.strip() in ("¶", "#", "§", "🔗"):
            return CHROME
        if text.block in self._kept or text.block == judged.headline:
            return CONTENT
        block = self.document.blocks[text.block]
        if text.block in judged.comments:
            return CHROME
        # The headings of a listing are links, and come back on other listings.
        if block.kind == "heading" and block.link_length:
            return CHROME if self._shares[text.block] >= _EVERYWHERE else UNSURE
        is_menu = block.link_length > _LINKED * len(block.text)
        return CHROME if is_menu or self._shares[text.block] >= _SHARED else UNSURE


def samples_of(pages: Sequence[tuple[JudgedPage, Element]]) -> list[WeighedPage]:
    """``pages`` are a group's, each with its window."""
    counts = Counter(text for judged, _ in pages for text in set(map(_wording, judged.document.blocks)))
    shares = {text: count / max(len(pages), _FEW_PAGES) for text, count in counts.items() if count > 1}
    return [WeighedPage(judged, window, shares) for judged, window in pages]


def _wording(block: Block) -> str:
    """A template's line stays the same line when a date in it changes. A cell of figures does not."""
    return block.text if block.kind == "cell" else _DATE.sub("", block.text)
