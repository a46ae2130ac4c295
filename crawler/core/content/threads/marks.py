"""Finds what could be the name or the time in a post's byline, and scores each by its own looks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from crawler.core.dom.caching import per_document
from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Block, Element, Text
from crawler.core.layout.shapes import label_of
from crawler.core.lexicon import any_of, terms
from crawler.core.values.dates import DayFirst, is_month, is_weekday, next_date, parse_date

# A longer block is no byline, unless it is set in several pieces.
_MAX_LINE = 100
_MAX_BYLINE = 260
_MAX_NAME, _MAX_NAME_WORDS = 50, 5
# So many elements above a piece of text say what it is, and so many whether it is quoted.
_LEVELS, _QUOTE_LEVELS = 4, 6
_LABEL_REACH = 24

PUBLISHED, MODIFIED, UNRELATED = (
    re.compile(any_of(terms("dates", key))) for key in ("published", "modified", "unrelated")
)
_RELATIVE = any_of(terms("dates", "relative"))
_VAGUE_TIME = re.compile(
    rf"(?:\d+|\ban?|\bone) ?[^\W\d]{{1,9}}\.? ?{_RELATIVE}(?!\w)|\b{_RELATIVE} (?:\d+|ein\w*|un\w?) \w"
    rf"|^{any_of(terms('dates', 'recent'))}(?:$|,? (?:\w{{1,2}} )?\d)|(?<![\d:])\d\d?:\d\d(?: ?[ap]m\b|$)"
)
_DAY_OF_MONTH = re.compile(r"(?:\d\d? ([^\W\d]{3,9})|([^\W\d]{3,9}) \d\d?)(?: '\d\d)?")
_CLOCK = re.compile(r"\d:\d\d")
_DIGIT = re.compile(r"\d")
_TIME_ATTRIBUTES = ("datetime", "content", "title", "data-time", "data-timestamp", "data-date")
_TIME_ELEMENTS = "time, relative-time, .timeago, [itemprop=datePublished], [itemprop=dateCreated]"
_QUOTE = re.compile(r"quote(?!able)|onebox|mention|reactions?(?:bar|-?list)|(?<![a-z])likes")
_AUTHOR = re.compile(
    r"author(?!it|iz)|user-?_?(?:name|link)|byline|nick|poster|creator|autor|auteur|\bfn\b|sender|\bfrom\b|display-?name"
    r"|(?:^| )(?:\w+[-_])?(?:name|user|member)(?: |$)"
)
_PROFILE = re.compile(
    r"(?:^|/)(?:u|users?|members?|profiles?|people|authors?|mitglied\w*|membres?)/[^/]|/[@~]\w"
    r"|(?:^|/)(?:user|member|profile)-\d"
    r"|(?:member|profile|user)\w{0,9}(?:\.\w{3,4})?\?|[?;&](?:show)?u(?:ser|id)?="
)
_NO_NAME = re.compile(
    r"avatar|badge|rank|title|locat|count|role|status|group|flair|label|subject|rep(?:ut|s?\b)|icon|btn|button"
)
_LEAD = re.compile(
    rf"(?:^|[\s»·|,-])(?:{any_of(terms('bylines', 'leads') | terms('bylines', 'post_leads'))}:?"
    rf"|{any_of(terms('bylines', 'labels'))} ?[:：])(?:\s+|$)",
    re.I,
)
_SAYS = re.compile(rf"\s+{any_of(terms('bylines', 'post_verbs'))}(?!\w)", re.I)
_NAME_END = re.compile(r"\s(?:on|at|am|le|el|[-–—/]+)(?:\s|$)|\s?[|•·»<\n,]|\s[(\[]|:(?:\s|$)")
_PHRASE = re.compile(r"\w{3}[.!?]$| [a-z]{4,} | [a-z]+ [a-z]")
_COUNT = re.compile(r"[\d.,]+[kK]? ")
_SENTENCE = re.compile(r"(?: [^ ]+){4}[.!?]$")
_EDGES = ' ,;:|/–—~*•·»"“”\n'


@dataclass(frozen=True, slots=True)
class Mark:
    #: The name, or the time in ISO 8601. A time such as "2 days ago" has none.
    value: str | None
    element: Element
    block: int
    #: What the marks of one kind have in common in all of a thread's posts.
    key: str
    score: float
    #: Whether it is text that a reader sees.
    is_shown: bool = True


def find_times(document: Document, blocks: range, day_first: DayFirst) -> list[Mark]:
    marks, timed = list[Mark](), _timed(document)
    for block in _lines(document, blocks):
        previous = 0
        for piece in block.texts:
            if piece.start >= previous and (found := _time_at(block, piece, timed, day_first)):
                value, start, end, score = found
                label = block.text[max(previous, start - _LABEL_REACH) : start] or _label_above(document, block)
                previous = end
                if (score := score + _time_standing(piece.parent, label.lower())) > 0:
                    marks.append(Mark(value, piece.parent, block.index, _key(piece.parent), score))
    # A script would fill these in.
    for element in (e for e in timed if e.end_text == e.first_text and e.first_block in blocks):
        value, score = machine_time(element, day_first), 1.5 + _time_standing(element, "")
        if value and score > 0:
            marks.append(Mark(value, element, element.first_block, _key(element), score, False))
    return sorted(marks, key=lambda mark: mark.block)


def find_names(document: Document, blocks: range) -> list[Mark]:
    marks = []
    for block in _lines(document, blocks):
        if _SENTENCE.search(block.text) and not _DIGIT.search(block.text):
            continue
        for piece in block.texts:
            text, score = block.text[piece.start : piece.end], 0.0
            if lead := _lead_in(text):
                text, score = text[lead.end() :], _lead_score(block.text, piece.start + lead.start())
            elif piece.start and (lead := _last_lead(block.text, piece.start)):
                score = _lead_score(block.text, lead.start())
            if verb := _SAYS.search(f"{text}{block.text[piece.end : piece.end + _LABEL_REACH]}"):
                text, score = text[: verb.start()], max(score, 2.0 * (verb.start() <= len(text)))
            if (name := name_in(text)) and (standing := _name_standing(piece.parent)) is not None:
                score += standing - 2 * (len(name) < 3) - 1.5 * _is_phrase(name)
                marks.append(Mark(name, piece.parent, block.index, _key(piece.parent), score))
    return marks


@per_document
def _timed(document: Document) -> dict[Element, None]:
    return dict.fromkeys(document.select(_TIME_ELEMENTS))


def _lines(document: Document, blocks: range) -> Iterator[Block]:
    for block in document.blocks[blocks.start : blocks.stop]:
        is_short = len(block.text) <= min(_MAX_BYLINE, _MAX_LINE * len(block.texts))
        if is_short and not block.hidden and block.kind != "code":
            yield block


def _time_at(
    block: Block, piece: Text, timed: dict[Element, None], day_first: DayFirst
) -> tuple[str | None, int, int, float] | None:
    """Give the value, the range and the score of a time that starts in a piece of text."""
    text, own = block.text, block.text[piece.start : piece.end]
    holders = [element for element in (piece.parent, piece.parent.parent) if element]
    is_marked = any(element in timed for element in holders)
    if not is_marked and len(own) > _MAX_LINE:
        return None
    written = next_date(text, piece.start, len(text)) if _DIGIT.search(own) else None
    if written and written.start < piece.end:
        start, end = written.start, written.end
        value = parse_date(text[max(0, start - _LABEL_REACH, piece.start) :], day_first=day_first)
    elif (vague := _vague_time(own)) or is_marked or _is_day(own) or _is_ctime(own):
        start, end = piece.start + (vague.start() if vague else 0), piece.end
        value = parse_date(own, day_first=day_first)
    else:
        return None
    machine = next(filter(None, (machine_time(element, day_first) for element in holders)), None)
    is_sentence = not is_marked and len(own) - (end - start) > 2 * _LABEL_REACH
    score = 1 + (machine is not None) + bool(_CLOCK.search(own)) + 0.5 * bool(machine or value) - is_sentence
    return machine or value, start, end, score


@lru_cache(maxsize=4096)
def _vague_time(text: str) -> re.Match[str] | None:
    return _VAGUE_TIME.search(text.lower())


def _is_ctime(text: str) -> bool:
    return text.count(":") == 2 and parse_date(text) is not None


def _is_day(text: str) -> bool:
    day = _DAY_OF_MONTH.fullmatch(text)
    return day is not None and is_month(day[1] or day[2])


def machine_time(element: Element, day_first: DayFirst) -> str | None:
    values = (element.get(name) for name in _TIME_ATTRIBUTES)
    return next((date for value in values if value and (date := parse_date(value, day_first=day_first))), None)


def _label_above(document: Document, block: Block) -> str:
    above = document.blocks[block.index - 1].text if block.index else ""
    return above if len(above) < _LABEL_REACH and not _DIGIT.search(above) else ""


def _time_standing(element: Element, label: str) -> float:
    """When a user joined, or a post was edited or quoted, is not when it was written."""
    names = " ".join(map(_names, around(element, 3)))
    if is_quoted(element) or UNRELATED.search(label) or "join" in names:
        return -9
    is_edit = (MODIFIED.search(label) and not PUBLISHED.search(label)) or "datemodified" in names or "lastedit" in names
    return -9 if is_edit else 0.5 * bool(PUBLISHED.search(label)) - 0.6 * (element.tag == "dd")


@lru_cache(maxsize=4096)
def _lead_in(text: str) -> re.Match[str] | None:
    return _LEAD.search(text)


def _last_lead(text: str, end: int) -> re.Match[str] | None:
    leads = _LEAD.finditer(text, max(0, end - _LABEL_REACH), end)
    return next((lead for lead in leads if lead.end() == end), None)


def _lead_score(text: str, start: int) -> float:
    before = text[max(0, start - _LABEL_REACH) : start].lower()
    return -9 if MODIFIED.search(before) or UNRELATED.search(before) else 2.0


@lru_cache(maxsize=4096)
def name_in(text: str) -> str | None:
    if written := next_date(text, 0, len(text)) if _DIGIT.search(text) else None:
        text = text[: written.start]
    elif _COUNT.match(text):
        return None
    name = _NAME_END.split(text.strip(_EDGES), maxsplit=1)[0].strip(_EDGES)
    if text.endswith(":") and name == text[:-1].strip() and " " in name:
        return None
    is_name = len(name) <= _MAX_NAME and name.count(" ") < _MAX_NAME_WORDS and any(map(str.isalpha, name))
    is_word = name.lower() in terms("bylines", "post_words") or _vague_time(name) or _is_day(name)
    is_day = written is not None and is_weekday(name)
    return name if is_name and not (is_word or is_day) and name[0] not in "#([" else None


def _is_phrase(name: str) -> bool:
    return bool(_PHRASE.search(name)) or not terms("bylines", "post_words").isdisjoint(name.lower().split()[-1:])


def _name_standing(element: Element) -> float | None:
    if is_quoted(element):
        return None
    level, link, is_other, is_bold = None, None, False, False
    for height, holder in enumerate(around(element, _LEVELS)):
        if level is None:
            names_author, names_other = _naming(_names(holder))
            level, is_other = height if names_author else None, is_other or (names_other and height < 2)
        if link is None and holder.tag == "a":
            link = holder.get("href")
        is_bold = is_bold or (height < 2 and holder.tag in ("b", "strong", "cite"))
    return (
        (0 if level is None else 3 - 0.5 * level)
        + (0 if link is None else 2.5 if _PROFILE.search(link) else 0.3)
        + 0.5 * is_bold
        - 2.5 * is_other
        - 2 * (element.tag in ("button", "label", "option", "time") and level != 0)
    )


@lru_cache(maxsize=4096)
def _naming(names: str) -> tuple[bool, bool]:
    """Tell whether the names of an element say that it holds an author, and whether that it holds something else."""
    return bool(_AUTHOR.search(names)), bool(_NO_NAME.search(names))


def is_quoted(element: Element) -> bool:
    for holder in around(element, _QUOTE_LEVELS):
        if holder.tag == "blockquote" or (holder.classes and _is_quote_class(holder.classes)):
            return True
    return False


@lru_cache(maxsize=4096)
def _is_quote_class(classes: str) -> bool:
    return bool(_QUOTE.search(" ".join(classes.lower().split()[:2])))


def _key(element: Element) -> str:
    return " ".join([label_of(holder.tag, holder.classes) for holder in around(element, 3)])


def around(element: Element, levels: int) -> list[Element]:
    """List an element and those above it, so many in all."""
    found = [element]
    while (levels := levels - 1) and (parent := found[-1].parent):
        found.append(parent)
    return found


def _names(element: Element) -> str:
    return f"{element.classes} {element.get('itemprop')} {element.get('rel')}".lower()
