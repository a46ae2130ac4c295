"""Weighs the text of a group's pages: how much of an element is content, and how much is the old site's chrome?"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate

import numpy as np

from crawler.core.arrays import Ints
from crawler.core.dom.nodes import Block, Element, Text
from crawler.tools.migration.judged import JudgedPage
from crawler.tools.rules.trial import Sample

CONTENT, CHROME, UNSURE = range(3)

# Text that the content step dropped is chrome if this share of the group's pages have it.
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
# A rule must mend this many characters for each that it spoils.
_ODDS = 4


class WeighedPage(Sample):
    """One page of a group, whose pieces are its texts. Those in the window are kept until a rule says otherwise."""

    def __init__(self, judged: JudgedPage, window: Element, shares: Mapping[str, float]) -> None:
        texts = judged.document.texts
        super().__init__(judged.document, [[text] for text in texts], [window.contains(t.parent) for t in texts])
        self.judged, self.window = judged, window
        self._shares = [shares.get(_wording(block), 0) for block in self.document.blocks]
        self._content = self._less_sign_offs()
        self.kinds = np.array([self._kind(text) for text in texts], int)
        lengths = np.array([text.end - text.start for text in texts], int)
        self._sums = [[0, *accumulate((lengths * (self.kinds == kind)).tolist())] for kind in (CONTENT, CHROME)]
        self.depths[self.kept], self.wanted = 2 * window.index, self.kinds != CHROME
        # Neither doubtful text nor the headline is worth fetching from outside the window.
        is_spare = (self.kinds == UNSURE) | np.array([text.block == judged.headline for text in texts], bool)
        worth = np.where(self.kept, np.where(self.kinds == UNSURE, _UNSURE_WEIGHT, 1), ~is_spare)
        self.weights = lengths * worth * np.where(self.kept == self.wanted, _ODDS, 1)

    def within(self, element: Element) -> list[int]:
        """Count an element's characters of content and of chrome."""
        return [sums[element.end_text] - sums[element.first_text] for sums in self._sums]

    def _found(self, selector: str) -> Iterator[tuple[Ints, int]]:
        """A text node does not stand for its element here."""
        if "/text()" not in selector:
            return super()._found(selector)
        loose, texts = self.tree.matches(selector)[1], self.document.texts
        found = (index for index, text in enumerate(texts) if (text.parent, " ".join(text.data.split())) in loose)
        return iter([(np.fromiter(found, int), 2 * len(self.document.elements))] if loose else [])

    def is_at_edge(self, first_text: int, end_text: int) -> bool:
        """Tell whether the window has no content before these texts, or none after them."""
        before, window = self._sums[CONTENT], self.window
        return before[first_text] == before[window.first_text] or before[end_text] == before[window.end_text]

    def _less_sign_offs(self) -> set[int]:
        """A line that opens or closes the content of nearly every page is chrome, however well it reads."""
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
        if text.block in self._content or text.block == judged.headline:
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
    """A line of chrome stays the same line when a date in it changes. A cell of figures does not."""
    return block.text if block.kind == "cell" else _DATE.sub("", block.text)
