"""Learns one layout's rules from its examples, which say what belongs in the places that they show."""

import math
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence

import numpy as np

from crawler.core.arrays import Ints, Mask
from crawler.core.dom.nodes import Element
from crawler.core.layout.template.places import places_of
from crawler.core.text.words import tokens
from crawler.tools.rules.propose import by_path, by_position, by_words
from crawler.tools.rules.trial import MAX_RULES, PageSample, Rule, choose, harms

# A path starts at one of so many named elements around its end. A wrong block is worth a longer one.
_REACH, _REACH_IF_WRONG = 2, 6
# Where an element has no name, its position says something if it is one of so few.
_COLUMNS = 3
_HAS_NUMBER = re.compile(r"[.#].*\d").search
# Even where the engine was in doubt, a rule that stays in the examples' places is better than one that strays.
_LEAST_SURE = 0.05


class Lesson:
    """An example on its page. ``said`` tells of some blocks whether they are content. The others are to stay.

    Marks speak only of the blocks that they turn, where a whole text vouches for every block of the page.
    """

    def __init__(self, sample: PageSample, said: Mapping[int, bool], *, is_whole: bool) -> None:
        self.sample, self.is_whole, blocks = sample, is_whole, sample.document.blocks
        sample.wanted[list(said)] = list(said.values())
        words = np.maximum(sample.words, 1)
        if is_whole:
            sample.is_vouched[list(said)] = True
            # A text does not show whether it has a block without letters.
            words *= [bool(tokens(block.text)) for block in blocks]
        if (headline := sample.selection.headline) is not None:
            words[headline], sample.wanted[headline] = 0, sample.before[headline]  # An option of its own decides on it.
        sample.weights = words / (words @ sample.wanted + words @ sample.before + 1) * 2

    def unmet(self, kept: Collection[int], rules: int) -> Iterator[tuple[str, str]]:
        """Yield the text of each block that is wrong if so many rules keep these blocks, and the reason."""
        sample = self.sample
        for block in sample.document.blocks:
            wanted = sample.wanted[block.index]
            if not sample.weights[block.index] or wanted == (block.index in kept):
                continue
            if block.index in sample.settled:
                yield block.text, "the profile's own keep or drop list decides there"
            elif (sample.wanted[sample.inside(sample.holders[block.index])] != wanted).any():
                yield block.text, "no element holds that text without other text"
            elif sample.kept[block.index] == wanted:
                yield block.text, "the rules of another layout hold there too"
            elif rules >= MAX_RULES:
                yield block.text, f"a layout gets at most {MAX_RULES} rules at a time"
            else:
                yield block.text, "each rule for that would also change other text, on this page or on another"

    def places(self, *, keeps: bool) -> Iterator[tuple[int, bool]]:
        """Yield the places that it shows to be kept, or dropped. Each is that of a block, or of a box and all in it."""
        sample, document = self.sample, self.sample.document
        is_shown = (sample.wanted == keeps) & (sample.is_vouched | (sample.wanted != sample.before))
        is_silent = np.array([bool(block.hidden) for block in document.blocks], bool) | (sample.weights == 0)
        for box, place in zip(document.boxes, places_of(document).named, strict=True):
            blocks = slice(box.first_block, box.end_block)
            if is_shown[blocks].any():
                if (is_shown[blocks] | is_silent[blocks]).all():
                    yield place, True
                elif any(b.element is box and is_shown[b.index] for b in document.blocks[blocks]):
                    yield place, False


def learn_rules(lessons: Sequence[Lesson], others: Sequence[PageSample]) -> list[Rule]:
    """``others`` are further pages that the rules will hold on."""
    examples = [lesson.sample for lesson in lessons]
    places = {keeps: {one for lesson in lessons for one in lesson.places(keeps=keeps)} for keeps in (False, True)}
    is_stray = {(other, keeps): ~_within(other, places[keeps]) for other in others for keeps in (False, True)}
    is_marked = not any(lesson.is_whole for lesson in lessons)

    def price(rule: Rule) -> float:
        """Give the share of a page that a rule overturns in places that no example shows. No gain pays for harm."""
        for sample in (lesson.sample for lesson in lessons if not lesson.is_whole):
            if (sample.weights * (sample.wanted != rule.keeps))[sample.turned(rule)].any():
                return math.inf
        turned = {other: blocks for other in others if len(blocks := other.turned(rule))}
        strays = {other: blocks[is_stray[other, rule.keeps][blocks]] for other, blocks in turned.items()}
        if is_marked and any(map(len, strays.values())):
            return math.inf
        seen, changes = ([change for one in some if (change := one.change(rule))] for some in (examples, turned))
        if set(harms(rule, changes, seen, math.inf)) - set(harms(rule, seen, (), math.inf)):
            return math.inf
        return sum(_sure_share(other, blocks) for other, blocks in strays.items()) / max(len(others), 1)

    is_steady = _steadiness([*examples, *others])
    candidates = dict.fromkeys(rule for lesson in lessons for rule in _candidates(lesson, is_steady))
    return choose(candidates, examples, others, price)


def _within(sample: PageSample, places: set[tuple[int, bool]]) -> Mask:
    document, found = sample.document, np.zeros(len(sample.kept), bool)
    place_of = dict(zip(document.boxes, places_of(document).named, strict=True))
    for box, place in place_of.items():
        found[box.first_block : box.end_block] |= (place, True) in places
    found |= np.array([(place_of.get(block.element), False) in places for block in document.blocks], bool)
    return found


def _sure_share(sample: PageSample, blocks: Ints) -> float:
    sureness = np.maximum(np.abs(2 * np.array(sample.selection.scores)[blocks] - 1) ** 4, _LEAST_SURE)
    return min(float(sureness @ sample.words[blocks] / (sample.words @ sample.before + 1)), 1)


def _steadiness(samples: Sequence[PageSample]) -> Callable[[str], bool]:
    """Tell the layout's names from those of single pages. Of one page alone, they are all that have no number."""
    counts, pages = Counter(name for sample in samples for name in sample.tree.by_name), len(samples)
    return lambda name: counts[name] >= (max(2, pages / 2) if _HAS_NUMBER(name) else min(2, pages))


def _candidates(lesson: Lesson, is_steady: Callable[[str], bool]) -> Iterator[Rule]:
    sample = lesson.sample
    wrong = np.flatnonzero((sample.before != sample.wanted) * sample.weights).tolist()
    reaches = dict.fromkeys(sample.document.boxes if lesson.is_whole else (), _REACH)
    for holder in (sample.holders[index] for index in wrong):
        reaches |= dict.fromkeys(() if lesson.is_whole else holder.ancestors(), _REACH_IF_WRONG)
        reaches[holder] = _REACH if lesson.is_whole else _REACH_IF_WRONG
    content = sample.weights * sample.wanted
    for element, reach in reaches.items():
        blocks = sample.inside(element)
        weight, wanted = sample.weights[blocks].sum(), content[blocks].sum()
        keeps = bool(2 * wanted > weight)
        # What is dropped around the content takes all of it from a page where that has another name.
        if weight and element.tag != "body" and (keeps or 2 * wanted <= content.sum()):
            counted = by_position(sample.tree.node_of(element)) if _is_column(sample, element) else ()
            yield from (Rule(selector, keeps) for selector in (*by_path(element, reach, is_steady), *counted))
    beside = {sample.document.blocks[index].element.parent for index in np.flatnonzero(sample.wanted)}
    for block in sample.document.blocks:
        keeps = bool(sample.wanted[block.index])
        if block.index in wrong or (sample.is_vouched[block.index] and not keeps and block.element.parent in beside):
            yield from (Rule(selector, keeps) for selector in by_words(sample.tree.node_for(block)))


def _is_column(sample: PageSample, element: Element) -> bool:
    if element.tag not in ("td", "div") or element.classes or not element.parent:
        return False
    return 1 < sum(child.tag == element.tag for child in sample.document.children(element.parent)) <= _COLUMNS
