"""Cuts a block into sentences."""

from bisect import bisect_left
from collections.abc import Container
from itertools import pairwise
from operator import attrgetter

from crawler.core.dom import tags
from crawler.core.dom.formulas import formulas_in
from crawler.core.dom.nodes import Block, Range, Text
from crawler.core.text.sentences.lines import line_ends
from crawler.core.text.sentences.rules import SentenceRules
from crawler.core.text.sentences.stops import sentence_ends

_BOLD = frozenset({"b", "strong"})
_end = attrgetter("end")


def split_block(block: Block, rules: SentenceRules) -> list[Range]:
    """List the ranges of ``block.text`` that are sentences. Together they hold all of it that is not white space."""
    text = block.text
    if block.kind == "code" or not (rules.spaced or "\n" in text or rules.stop.search(text, 0, len(text) - 1)):
        return [(0, len(text))]
    ends = list(sentence_ends(text, rules))
    if ends and any(_is_inside(piece, tags.CODE) for piece in block.texts):
        ends = [end for end in ends if not _in_code(block, end)]
    if ends and (formulas := list(formulas_in(block))):
        starts, stops = [start for start, _, _ in formulas], [0, *(stop for _, stop, _ in formulas)]
        ends = [end for end in ends if stops[bisect_left(starts, end)] <= end]
    if "\n" in text:
        headings = _bold_lines(block)
        stretches = _trimmed(text, ends)
        ends = sorted(ends + [at for start, end in stretches for at in line_ends(text, start, end, rules, headings)])
    return _trimmed(text, ends) if ends else [(0, len(text))]


def _trimmed(text: str, ends: list[int]) -> list[Range]:
    """Outside code, a block never has two white-space characters in a row."""
    ranges = pairwise([0, *ends, len(text)])
    return [(first, end) for start, end in ranges if (first := start + text[start].isspace()) < end]


def _in_code(block: Block, end: int) -> bool:
    """Tell whether the stop before ``end`` is part of inline code."""
    return _is_inside(block.texts[bisect_left(block.texts, end, key=_end)], tags.CODE)


def _bold_lines(block: Block) -> Container[int]:
    text = block.text
    whole_lines = (
        t for t in block.texts if text.startswith("\n", t.end) and (not t.start or text[t.start - 1] == "\n")
    )
    return {line.end for line in whole_lines if _is_inside(line, _BOLD)}


def _is_inside(text: Text, names: frozenset[str]) -> bool:
    """Highlighters and links put one more element between such a tag and its text."""
    parent = text.parent
    return parent.tag in names or (parent.parent is not None and parent.parent.tag in names)
