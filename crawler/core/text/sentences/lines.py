"""Tells a ``<br>`` that parts two things from one that only wraps a line."""

import re
from collections.abc import Container, Iterator

from crawler.core.text.sentences.rules import CLOSERS, SentenceRules

_BULLET = re.compile(r"[•·▪●○■□◆◇★☆✓✔→►»*・※]|[–—-] |\(?\d{1,2}[.)] |[a-z]\) ")
_LABEL = re.compile(r"[^\W\d_][\w ./-]{0,24}[:：]")
_CONTINUING = ",-–—(/&+=、，"


def line_ends(text: str, start: int, end: int, rules: SentenceRules, headings: Container[int]) -> Iterator[int]:
    """Yield the line ends in ``text[start:end]`` that are breaks. No stop in that stretch ends a sentence.

    Lines that lead up to a stop are prose, unless one plainly starts afresh. Lines with no stop are a list, such as
    an address, unless one plainly goes on. A line that ends at one of ``headings`` is set in bold.
    """
    is_prose = text[start:end].rstrip(CLOSERS + " ")[-1:] in rules.stops
    while (newline := text.find("\n", start, end)) >= 0:
        line, start = text[start:newline], newline + 1
        if _BULLET.match(text, start):
            yield newline
        elif not line or text[start].islower() or line[-1] in _CONTINUING or line.split()[-1] in rules.joiners:
            continue
        elif not is_prose or newline in headings or line[-1] in ":：" or _starts_afresh(text, start, rules):
            yield newline


def _starts_afresh(text: str, position: int, rules: SentenceRules) -> bool:
    return rules.opens(text, position) or _LABEL.match(text, position) is not None
