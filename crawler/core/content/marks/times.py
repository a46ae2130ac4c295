"""Finds the times that a line shows, and tells what each is the time of."""

import re
from collections.abc import Container, Iterator
from functools import lru_cache
from typing import NamedTuple

from crawler.core.content.marks.markup import MAX_LINE, Mark, around, is_line, is_quoted, key_of, names_of
from crawler.core.declared.annotated import TIMES, annotated
from crawler.core.dom.caching import per_document
from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Block, Element, Text
from crawler.core.lexicon import any_of, terms
from crawler.core.values.dates import DayFirst, is_month, next_date, parse_date, read_date

#: A label stands within this many characters before what it names.
LABEL_REACH = 24

PUBLISHED, MODIFIED, UNRELATED = (
    re.compile(any_of(terms("dates", key))) for key in ("published", "modified", "unrelated")
)
_RELATIVE = any_of(terms("dates", "relative"))
_VAGUE_TIME = re.compile(
    rf"(?:\d+|\ban?|\bone) ?[^\W\d]{{1,9}}\.? ?{_RELATIVE}(?!\w)|\b{_RELATIVE} (?:\d+|ein\w*|un\w?) \w"
    rf"|^{any_of(terms('dates', 'recent'))}(?:$|,? (?:\w{{1,2}} )?\d)|(?<![\d:])\d\d?:\d\d(?: ?[ap]m\b|$)"
)
# Each of those has one of these, which are much quicker to find.
_SIGN_OF_TIME = re.compile(any_of(terms("dates", "relative") | terms("dates", "recent") | {":"}))
_DAY_OF_MONTH = re.compile(r"(?:\d\d? ([^\W\d]{3,9})|([^\W\d]{3,9}) \d\d?)(?: '\d\d)?")
_CLOCK = re.compile(r"\d:\d\d")
DIGIT = re.compile(r"\d")
_ATTRIBUTES = ("datetime", "content", "title", "data-time", "data-timestamp", "data-date")
_STAMPED = frozenset(_ATTRIBUTES)


class Time(NamedTuple):
    piece: Text
    length: int
    #: In ISO 8601, as the text has it and as an attribute does. "2 days ago" has no written value.
    written: str | None
    stamp: str | None
    #: The words before it, in lower case.
    label: str


def times_in(document: Document, block: Block, day_first: DayFirst, reach: int = LABEL_REACH) -> Iterator[Time]:
    text, previous, timed = block.text, 0, _timed(document)
    for piece in block.texts:
        own, is_marked = text[piece.start : piece.end], _is_marked(timed, piece)
        if not (is_marked or DIGIT.search(own) or vague_start(own) is not None):
            continue
        for written, start, end in _shown(text, piece, is_marked, previous, day_first):
            label = text[max(previous, start - reach) : start]
            if not start and block.index and len(above := document.blocks[block.index - 1].text) < reach:
                label = "" if DIGIT.search(above) else above
            holder = piece.parent
            stamp = _stamp(holder, day_first) or (_stamp(holder.parent, day_first) if holder.parent else None)
            yield Time(piece, end - start, written, stamp, label.lower())
            previous = end


def find_times(document: Document, blocks: range, day_first: DayFirst) -> list[Mark]:
    """List what could be the time of a post, each scored by its own looks."""
    marks, timed = list[Mark](), _timed(document)
    for block in filter(is_line, document.blocks[blocks.start : blocks.stop]):
        for piece, length, written, stamp, label in times_in(document, block, day_first):
            own, is_marked = block.text[piece.start : piece.end], _is_marked(timed, piece)
            is_sentence = not is_marked and len(own) - length > 2 * LABEL_REACH
            score = 1 + bool(stamp) + bool(_CLOCK.search(own)) + 0.5 * bool(stamp or written) - is_sentence
            if (is_marked or len(own) <= MAX_LINE) and (score := score + _standing(piece.parent, label)) > 0:
                marks.append(Mark(stamp or written, piece.parent, block.index, key_of(piece.parent), score))
    # A script would fill these in.
    for element in (e for e in timed if e.end_text == e.first_text and e.first_block in blocks):
        value, score = _stamp(element, day_first), 1.5 + _standing(element, "")
        if value and score > 0:
            marks.append(Mark(value, element, element.first_block, key_of(element), score, False))
    return sorted(marks, key=lambda mark: mark.block)


@lru_cache(maxsize=4096)
def vague_start(text: str) -> int | None:
    """Tell where a time starts that names no day of the calendar, such as "2 days ago" or "May 14"."""
    if _SIGN_OF_TIME.search(lower := text.lower()) and (vague := _VAGUE_TIME.search(lower)):
        return vague.start()
    return 0 if (day := _DAY_OF_MONTH.fullmatch(text)) and is_month(day[1] or day[2]) else None


def _shown(
    text: str, piece: Text, is_marked: bool, done: int, day_first: DayFirst
) -> Iterator[tuple[str | None, int, int]]:
    """Yield the value and the range of each time that starts in a piece of text, after ``done``."""
    own, position = text[piece.start : piece.end], max(done, piece.start)
    has_digit = DIGIT.search(own) is not None
    while has_digit and (date := next_date(text, position, len(text))) and date.start < piece.end:
        found = read_date(text, date, day_first)
        yield (found.value if found else None), date.start, (position := (found or date).end)
    if position == piece.start:
        start = vague_start(own)
        # A tooltip tells what "3 Wochen her" means, in any language.
        is_explained = has_digit and len(own) <= 2 * LABEL_REACH and _is_date(piece.parent.get("title"))
        is_ctime = own.count(":") == 2 and parse_date(own)
        if start is not None or is_explained or is_ctime or is_marked:
            yield parse_date(own, day_first=day_first), piece.start + (start or 0), piece.end


def _is_date(text: str) -> bool:
    return bool(text) and len(text) <= 2 * LABEL_REACH and parse_date(text, day_first=lambda: True) is not None


@per_document
def _timed(document: Document) -> dict[Element, None]:
    return dict.fromkeys(annotated(document, TIMES))


def _is_marked(timed: Container[Element], piece: Text) -> bool:
    return piece.parent in timed or piece.parent.parent in timed


def _stamp(element: Element, day_first: DayFirst) -> str | None:
    if not _STAMPED.isdisjoint(element.attr_names):
        for value in filter(None, map(element.attr, _ATTRIBUTES)):
            if date := parse_date(value, day_first=day_first):
                return date
    return None


def _standing(element: Element, label: str) -> float:
    """When a user joined, or a post was edited or quoted, is not when it was written."""
    names = " ".join(map(names_of, around(element, 3)))
    if is_quoted(element) or UNRELATED.search(label) or "join" in names:
        return -9
    is_edit = (MODIFIED.search(label) and not PUBLISHED.search(label)) or "datemodified" in names or "lastedit" in names
    return -9 if is_edit else 0.5 * bool(PUBLISHED.search(label)) - 0.6 * (element.tag == "dd")
