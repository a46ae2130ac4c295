"""Tries rules on pages: what one would turn, whether that does harm, and which are worth having."""

from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import numpy as np

from crawler.core.arrays import Floats, Ints, Mask
from crawler.core.content.rules import apply_rules, hider_of
from crawler.core.content.selection import KEPT
from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Element, Text
from crawler.core.layout.template.fingerprint import digest
from crawler.core.page import Page
from crawler.core.text.words import count_words, tally, words_of
from crawler.store.replay import Replay
from crawler.tools.rules.propose import is_xpath, words_in
from crawler.tools.rules.tree import Proposals, RuleTree, holder_of

MAX_RULES = 25
# Where the model is right on an example, it is still wrong on about this share of the same place on other pages.
_RISK = 0.05
# A rule that mends nothing must save this share of a page from that risk.
_LEAST_GAIN = 0.002
# A page is gutted if it loses this share of its words, and is not just a line or two.
_GUTTED, _GUTTED_WORDS = 0.5, 20
# A rule may remove this share of its pages' own words, or add this share in menus and the like, or else so many words.
_MOST_SHARE, _FEW_WORDS = 0.1, 100
# A block is running text if it has this many words, and the engine is this sure of it.
_PROSE_WORDS, _SURE = 20, 0.9
_MENU_LINKS = 0.5
_EXCERPT = 110


class Rule(NamedTuple):
    selector: str
    keeps: bool


class Sample:
    """A page as pieces of text, and what the rules so far make of each. The innermost match decides, as in a crawl."""

    def __init__(self, document: Document, pieces: Sequence[Sequence[Text]], kept: Sequence[bool]) -> None:
        self.document, self.tree = document, RuleTree(document)
        #: For each piece, the innermost element that holds all of it.
        self.holders = list(map(holder_of, pieces))
        self.before, self.kept, self.wanted = (np.array(kept, bool) for _ in range(3))
        #: What it is worth to get a piece right, and whether a rule is worth having just to keep it so.
        self.weights: Floats = np.zeros(len(pieces))
        self.is_vouched = np.zeros(len(pieces), bool)
        #: A further match decides a piece if it is deeper: twice its element's index, and one more if it drops.
        self.depths = np.full(len(pieces), -1)
        self._order = np.argsort([holder.index for holder in self.holders], kind="stable")
        self._starts = sorted(holder.index for holder in self.holders)
        self._reached: dict[str, tuple[Ints, Ints]] = {}

    def inside(self, element: Element) -> Ints:
        return self._order[bisect_left(self._starts, element.index) : bisect_left(self._starts, element.end)]

    def select(self, selector: str) -> list[Element]:
        return self.tree.by_name.get(selector) or self.tree.select(selector)

    def reach_all(self, proposals: Proposals) -> Collection[str]:
        """Give the proposals that match on the page. Trying them then takes no further search."""
        found = self.tree.select_all(proposals)
        self._reached |= {selector: self._merged(self._holding(elements)) for selector, elements in found.items()}
        return found.keys()

    def taken(self, rule: Rule) -> tuple[Ints, Ints]:
        """Give the pieces that a further rule would decide, and its depth at each."""
        if rule.selector not in self._reached:
            self._reached[rule.selector] = self._merged(self._found(rule.selector))
        pieces, depths = self._reached[rule.selector]
        wins = depths + (not rule.keeps) > self.depths[pieces]
        return pieces[wins], depths[wins] + (not rule.keeps)

    def turned(self, rule: Rule) -> Ints:
        pieces, _ = self.taken(rule)
        return np.compress(self.kept[pieces] != rule.keeps, pieces)

    def apply(self, rule: Rule) -> None:
        pieces, self.depths[pieces] = self.taken(rule)
        self.kept[pieces] = rule.keeps

    def gains(self, rule: Rule) -> tuple[float, float, float]:
        """Weigh what a further rule mends, what it spoils, and what it is the first to make sure of."""
        pieces, _ = self.taken(rule)
        if not len(pieces):
            return 0, 0, 0
        weights, is_right = self.weights[pieces], self.wanted[pieces] == rule.keeps
        turns, is_open = self.kept[pieces] != rule.keeps, self.is_vouched[pieces] & (self.depths[pieces] < 0)
        return weights @ (turns & is_right), weights @ ~is_right, weights @ (is_open & is_right)

    def _found(self, selector: str) -> Iterator[tuple[Ints, int]]:
        return self._holding(self.select(selector))

    def _holding(self, elements: Iterable[Element]) -> Iterator[tuple[Ints, int]]:
        """``elements`` are in the order of the page."""
        return ((self.inside(element), 2 * element.index) for element in elements)

    def _merged(self, matches: Iterable[tuple[Ints, int]]) -> tuple[Ints, Ints]:
        """Give each piece once, with the depth of its last match."""
        insides, depths = zip(*[(self._order[:0], 0), *matches][::-1], strict=True)
        pieces, firsts = np.unique(np.concatenate(insides), return_index=True)
        return pieces, np.repeat(depths, list(map(len, insides)))[firsts]


class Change(NamedTuple):
    """What a rule does to one page, in words as its record counts them."""

    url: str
    had: int
    words: int
    #: Those of the words that are in menus, or that the site's other pages have too.
    framing: int
    #: The hashes of the blocks of running text.
    prose: tuple[int, ...]
    #: The start of the longest block.
    excerpt: str


class PageSample(Sample):
    """A judged page, whose pieces are its blocks. Rules are tried as those of the profile's last layout."""

    def __init__(self, page: Page, keep: Sequence[str] = (), drop: Sequence[str] = ()) -> None:
        """``keep`` and ``drop`` are the profile's own lists."""
        assert page.selection is not None
        document, blocks, self.selection = page.document, page.document.blocks, page.selection
        super().__init__(document, [block.texts for block in blocks], [why in KEPT for why in self.selection.reasons])
        self.url: str = page.url or ""
        self.words = np.array([count_words(block.text) for block in blocks], int)
        apply_rules(document, ruled := [""] * len(blocks), (), keep, drop)
        #: The blocks that no rule of a layout is sure to turn: the headline, and what the profile's lists decide.
        self.settled = {index for index, reason in enumerate(ruled) if reason or index == self.selection.headline}
        for block in blocks:
            # A headline that is in the text goes with what is dropped around it.
            if block.index in self.settled and self.selection.reasons[block.index] != "content":
                self.depths[block.index] = 2 * len(document.elements)
            elif block.hidden:
                self.depths[block.index] = 2 * hider_of(document, block) - 1

    @classmethod
    def of(cls, replay: Replay, page: Page) -> "PageSample":
        return cls(page, *own_lists(replay, page.url))

    def change(self, rule: Rule) -> Change | None:
        """Say what turning a further rule's blocks would do to the page's record, if there are any."""
        if not len(blocks := self.turned(rule)):
            return None
        turned, texts = self._tallies[blocks].sum(0), [self.document.blocks[index].text for index in blocks]
        had, has = words_of(*self._tally), words_of(*(self._tally + (turned if rule.keeps else -turned)).round(6))
        prose = tuple(map(digest, compress(texts, self._is_prose[blocks])))
        framing = int(self.words[blocks] @ self._is_framing[blocks])
        return Change(self.url, had, abs(has - had), framing, prose, excerpt(max(texts, key=len)))

    @cached_property
    def _tally(self) -> Floats:
        return np.asarray(self.before @ self._tallies)

    @cached_property
    def _tallies(self) -> Floats:
        return np.array([tally(block.text) for block in self.document.blocks], float).reshape(-1, 3)

    @cached_property
    def _is_framing(self) -> Mask:
        is_menu = [block.link_length > _MENU_LINKS * len(block.text) for block in self.document.blocks]
        return np.isin(self.selection.reasons, ("template", "label")) | is_menu

    @cached_property
    def _is_prose(self) -> Mask:
        return (self.words >= _PROSE_WORDS) & (np.array(self.selection.scores) >= _SURE) & ~self._is_framing


def own_lists(replay: Replay, url: str | None) -> tuple[Sequence[str], Sequence[str]]:
    """Give the profile's own ``keep`` and ``drop`` for a page."""
    step = replay.stages[-1].step_for(url)
    return getattr(step, "keep", ()), getattr(step, "drop", ())


def excerpt(text: str) -> str:
    return text if len(text) <= _EXCERPT else f"{text[:_EXCERPT]}…"


def is_gutted(had: int, lost: int) -> bool:
    return lost > max(_GUTTED * had, _GUTTED_WORDS)


def harms(rule: Rule, changes: Sequence[Change], seen: Sequence[Change], words: float) -> Iterator[str]:
    """Name the harms, as ``verdicts.toml`` does, of a rule's changes to pages that have so many words in all.

    ``seen`` are the changes that the user has before their eyes.
    """
    most = max(_MOST_SHARE * words, _FEW_WORDS)
    if rule.keeps:
        yield from ["floods"] * (sum(change.framing for change in changes) > most)
        return
    known = {text for change in seen for text in change.prose}
    yield from ["guts"] * any(is_gutted(change.had, change.words) for change in changes)
    yield from ["prose"] * any(not known.issuperset(change.prose) for change in changes)
    yield from ["drains"] * (sum(change.words - change.framing for change in changes) > most)


def choose(
    candidates: Iterable[Rule],
    examples: Sequence[Sample],
    others: Sequence[Sample] = (),
    price: Callable[[Rule], float] = lambda rule: 0,
    least: float = 0,
) -> list[Rule]:
    """Add the rule that gains most on the examples, for as long as one is worth having, and apply each to all pages.

    It must mend ``least`` of the examples. Its ``price`` is asked only if it could still be the best. Rules that in
    the end change no page are taken out again.
    """
    rules, start = list[Rule](), [(sample, sample.kept.copy(), sample.depths.copy()) for sample in (*examples, *others)]
    while len(rules) < MAX_RULES:
        gains = {rule: np.array([sample.gains(rule) for sample in examples]) for rule in candidates}
        candidates = [rule for rule, gain in gains.items() if np.count_nonzero(gain[:, 0]) >= least]
        worths = {rule: _worth(*gains[rule].mean(0)) for rule in candidates}
        best, most = None, 0.0
        for rule in sorted(candidates, key=lambda rule: (-worths[rule], _frailty(rule.selector))):
            if worths[rule] <= most:
                break
            if (worth := worths[rule] - price(rule)) > most:
                best, most = rule, worth
        if best is None:
            break
        rules.append(best)
        for sample in (*examples, *others):
            sample.apply(best)

    def outcome(chosen: list[Rule]) -> list[bytes]:
        for sample, kept, depths in start:
            sample.kept[:], sample.depths[:] = kept, depths
            for rule in chosen:
                sample.apply(rule)
        return [sample.kept.tobytes() for sample, *_ in start]

    whole = outcome(rules)
    for needless in rules[::-1]:
        if outcome(fewer := [rule for rule in rules if rule != needless]) == whole:
            rules = fewer
    outcome(rules)
    return rules


def _worth(mended: float, spoiled: float, secured: float) -> float:
    worth = mended - spoiled + _RISK * secured
    return round(worth if mended > spoiled else worth - _LEAST_GAIN, 9)


def _frailty(selector: str) -> tuple[bool, bool, int]:
    """Of rules that gain alike, a name holds on most pages, and a position on fewest."""
    return is_xpath(selector), not words_in(selector), len(selector)
