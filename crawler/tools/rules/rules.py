"""Chooses the selectors that make a layout's examples come out right, and do no evident harm to its other pages."""

from dataclasses import dataclass

import numpy as np

from crawler.core.arrays import Floats, Ints
from crawler.core.dom.nodes import Element
from crawler.core.dom.selectors import SelectorTree
from crawler.core.page import Page
from crawler.core.text.words import count_words
from crawler.tools.rules.selectors import Proposer, steady_selectors

# Where the model is right on an example, it is still wrong on about this share of the same place on other pages.
_RISK = 0.05
# A rule must gain this share of a page, and a longer selector a little more.
_LEAST_GAIN, _GAIN_PER_CHARACTER = 0.002, 1e-6
# Rules may overturn this many times as much on another page as they mend on an example. The rest counts against them.
_ALLOWANCE = 1.5
_MAX_RULES = 25


class Sample:
    """A judged page, and what the rules so far make of it. ``labels`` say which blocks are right, on an example."""

    def __init__(self, page: Page, labels: list[bool] | None = None) -> None:
        assert page.selection is not None
        self.document, self._tree, blocks = page.document, SelectorTree(page.document), page.document.blocks
        self.before = np.isin(np.arange(len(blocks)), page.selection.kept)
        self._is_example = labels is not None
        self.labels = self.before if labels is None else np.array(labels, bool)
        words = np.array([0 if block.hidden else count_words(block.text) for block in blocks], float)
        if page.selection.headline is not None:
            words[page.selection.headline] = 0  # An option of its own decides on it.
        self.weights = words / (words @ self.labels + words @ self.before + 1) * 2
        #: How sure the engine was of each verdict.
        self.sureness = np.abs(2 * np.array(page.selection.scores) - 1) ** 4
        self.kept = self.before.copy()
        #: Twice the index of the innermost match around each block, and one more if it drops. -1 is the engine's.
        self.depths = np.full(len(blocks), -1)
        ends = np.array([(block.texts[0].parent.index, block.texts[-1].parent.index) for block in blocks], int)
        self._first, self._last = np.sort(ends.reshape(-1, 2)).T
        self._matches: dict[str, tuple[Ints, Ints]] = {}

    def inside(self, element: Element) -> Ints:
        near = slice(element.first_block, element.end_block + 1)
        return np.flatnonzero((self._first[near] >= element.index) & (self._last[near] < element.end)) + near.start

    def taken(self, rule: "Rule") -> tuple[Ints, Ints]:
        """Give the blocks that a further rule would decide, and its depth at each."""
        if rule.selector not in self._matches:
            depths = np.full(len(self.kept), -1)
            for element in self._tree.select(rule.selector):
                depths[self.inside(element)] = 2 * element.index
            self._matches[rule.selector] = np.flatnonzero(depths >= 0), depths[depths >= 0]
        blocks, depths = self._matches[rule.selector]
        wins = depths + (not rule.keeps) > self.depths[blocks]
        return blocks[wins], depths[wins] + (not rule.keeps)

    def apply(self, rule: "Rule") -> None:
        blocks, self.depths[blocks] = self.taken(rule)
        self.kept[blocks] = rule.keeps

    def gains(self, rule: "Rule") -> Floats:
        """Give the share of an example that a rule mends, less what it spoils, and the share that it makes sure."""
        blocks, _ = self.taken(rule)
        weights, labels = self.weights[blocks], self.labels[blocks]
        mended = weights @ (self.kept[blocks] != labels) - weights @ (labels != rule.keeps)
        return np.array([mended, weights @ ((self.depths[blocks] < 0) & (labels == rule.keeps))])

    def changes(self, rule: "Rule | None" = None) -> Floats:
        """Give the shares that the rules, with a further one, add to the engine's text and remove from it.

        On an example that is what they are right to change. Elsewhere it is what the engine was sure of.
        """
        kept = self.kept.copy()
        if rule:
            kept[self.taken(rule)[0]] = rule.keeps
        weights = self.weights * (self.labels == kept if self._is_example else self.sureness)
        return np.minimum([weights @ (kept & ~self.before), weights @ (self.before & ~kept)], 1)


@dataclass(frozen=True, slots=True)
class Rule:
    selector: str
    keeps: bool


def learn_rules(examples: list[Sample], others: list[Sample]) -> list[Rule]:
    """Add the best rule for as long as one is worth having, and then take out those that change no page."""
    candidates, rules = _candidates(examples, others), list[Rule]()
    while len(rules) < _MAX_RULES and (best := _best(candidates, examples, others)):
        rules.append(best)
        for sample in (*examples, *others):
            sample.apply(best)
    outcome = _outcome(rules, examples + others)
    for rule in rules[::-1]:
        if _outcome(fewer := [other for other in rules if other is not rule], examples + others) == outcome:
            rules = fewer
    return rules


def _candidates(examples: list[Sample], others: list[Sample]) -> list[Rule]:
    proposer = Proposer(steady_selectors(sample.document for sample in (*examples, *others)))
    elsewhere = {one for other in others for block in other.document.blocks for one in proposer.for_text(block)}
    rules: dict[Rule, None] = {}
    for sample in examples:
        document, wrong = sample.document, set(np.flatnonzero((sample.labels != sample.before) * sample.weights))
        openers = [block.texts[0].parent for block in document.blocks if block.index in wrong]
        for element in (*document.boxes, *openers, *(opener.parent or opener for opener in openers)):
            blocks = sample.inside(element)
            if weight := (weights := sample.weights[blocks]).sum():
                keeps = bool(2 * weights @ sample.labels[blocks] > weight)
                rules |= {Rule(selector, keeps): None for selector in proposer.for_element(document, element)}
        holders = {block.element.parent for block in document.blocks if sample.labels[block.index]}
        for block in document.blocks:
            keeps = bool(sample.labels[block.index])
            if block.index in wrong or (not keeps and block.element.parent in holders):
                recurring = (selector for selector in proposer.for_text(block) if selector in elsewhere)
                rules |= {Rule(selector, keeps): None for selector in recurring}
    return list(rules)


def _best(candidates: list[Rule], examples: list[Sample], others: list[Sample]) -> Rule | None:
    """The other pages are asked only of the few rules that could still be the best."""
    ranked = []
    for rule in candidates:
        mended, secured = np.mean([sample.gains(rule) for sample in examples], 0)
        ranked.append((mended + _RISK * secured - _GAIN_PER_CHARACTER * len(rule.selector), rule))
    best, most, harm = None, _LEAST_GAIN, _harm(None, examples, others)
    for gain, rule in sorted(ranked, key=lambda entry: -entry[0]):
        if gain <= most:
            break
        if (gain := gain - max(0, _harm(rule, examples, others) - harm)) > most:
            best, most = rule, gain
    return best


def _harm(rule: Rule | None, examples: list[Sample], others: list[Sample]) -> float:
    """Measure what the rules overturn on the other pages beyond what the examples give reason for.

    Each page counts by itself, so that one that is gutted does not hide among those that are left alone.
    """
    allowed = _ALLOWANCE * np.max([sample.changes(rule) for sample in examples], 0)
    return float(np.mean([np.maximum(sample.changes(rule) - allowed, 0).sum() for sample in others] or [0]))


def _outcome(rules: list[Rule], samples: list[Sample]) -> list[bytes]:
    for sample in samples:
        sample.kept[:], sample.depths[:] = sample.before, -1
        for rule in rules:
            sample.apply(rule)
    return [(sample.kept & (sample.weights > 0)).tobytes() for sample in samples]
