"""Finds what could be the name of a writer: by the word before it, by its markup, or by its link."""

import re
from functools import lru_cache

from crawler.core.content.marks.markup import Mark, all_names_of, around, is_line, is_quoted, key_of, names_of
from crawler.core.content.marks.times import DIGIT, LABEL_REACH, MODIFIED, UNRELATED, vague_start
from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Element
from crawler.core.lexicon import any_of, terms
from crawler.core.values.dates import is_weekday, next_date, read_date

_MAX_NAME, _MAX_NAME_WORDS = 50, 5
#: So many elements above a piece of text say what it is.
LEVELS = 4
# What a name loses if it reads like a few words of a sentence.
_PHRASE_PENALTY = 1.5

_AUTHOR = re.compile(r"author(?!it|iz)|by-?line|autor|auteur|writer|user-?_?(?:name|link)|posted-?by|\bfn\b|creator")
# Only in a post do these mean its writer.
_POSTER = re.compile(r"nick|poster|sender|\bfrom\b|display-?name|(?:^| )(?:\w+[-_])?(?:name|user|member)(?: |$)")
_PROFILE = re.compile(
    r"(?:^|/)(?:u|users?|members?|profiles?|authors?|autor(?:en|in|es)?|auteurs?|writers?|contributors?|staff|byline"
    r"|mitglied\w*|membres?)/(?!sign|log|regist|join|new|account)[^/]|(?:member|profile)\w{0,9}\.php"
)
_POSTERS_PROFILE = re.compile(
    r"(?:^|/)(?:people|users?)/[^/]|/[@~]\w|(?:^|/)(?:user|member|profile)-\d"
    r"|(?:member|profile|user)\w{0,9}(?:\.\w{3,4})?\?|[?;&](?:show)?u(?:ser|id)?="
)
_NO_NAME = re.compile(
    r"avatar|badge|rank|title|locat|count|role|status|group|flair|label|subject|rep(?:ut|s?\b)|icon|btn|button"
    r"|categor"
)
_LEAD = re.compile(
    rf"(?:^|[\s»·|,-])(?:{any_of(terms('bylines', 'leads') | terms('bylines', 'post_leads'))}:?"
    rf"|{any_of(terms('bylines', 'labels'))} ?[:：])(?:\s+|$)",
    re.I,
)
_SAYS = re.compile(rf"\s+{any_of(terms('bylines', 'post_verbs'))}(?!\w)", re.I)
_NAME_END = re.compile(r"\s(?:on|at|am|le|el|[-–—/]+)(?:\s|$)|\s?[|•·»<\n,]|\s[(\[]|:(?:\s|$)")
_BETWEEN = re.compile(r"[|｜•·»«›()（）\[\],，\n]|\s(?:[-–—/~@]+|::)\s")
_PHRASE = re.compile(r"\w{3}[.!?]$| [a-z]{4,} | [a-z]+ [a-z]")
_COUNT = re.compile(r"[\d.,]+[kK]? ")
_SENTENCE = re.compile(r"(?: [^ ]+){4}[.!?]$")
_EDGES = ' ,;:|/–—~*•·»"“”\n'


def marks_author(element: Element) -> bool:
    """Tell whether an element is called an author's, or links to one, wherever it stands."""
    return _names_author(all_names_of(element)) or (element.tag == "a" and bool(_PROFILE.search(element.get("href"))))


@lru_cache(maxsize=4096)
def _names_author(names: str) -> bool:
    return _AUTHOR.search(names) is not None


@lru_cache(maxsize=4096)
def is_profile(address: str) -> bool:
    return bool(_PROFILE.search(address) or _POSTERS_PROFILE.search(address))


def find_names(document: Document, blocks: range) -> list[Mark]:
    """List what could be the name of a post's writer, each scored by its own looks."""
    marks = []
    for block in filter(is_line, document.blocks[blocks.start : blocks.stop]):
        if block.text[-1] in ".!?" and _SENTENCE.search(block.text) and not DIGIT.search(block.text):
            continue
        for piece in block.texts:
            name, score, penalty, fields = _read(block.text, piece.start, piece.end)
            if not (name or fields) or is_quoted(holder := piece.parent):
                continue
            key = key_of(holder)
            if name and (standing := _name_standing(holder)) is not None:
                marks.append(Mark(name, holder, block.index, key, score + (standing - 2 * (len(name) < 3) - penalty)))
            for place, other in fields:
                marks.append(Mark(other, holder, block.index, f"{place}:{key}", -_PHRASE_PENALTY * _is_phrase(other)))
    return marks


# A forum's pages have the same labels, and the same few writers.
@lru_cache(maxsize=8192)
def _read(line: str, start: int, end: int) -> tuple[str | None, float, float, list[tuple[int, str]]]:
    """Give the name in a piece of a line, what the words around it and its own say of it, and its other fields."""
    text, score = line[start:end], 0.0
    if lead := _LEAD.search(text):
        text, score = text[lead.end() :], _lead_score(line, start + lead.start())
    elif start and (lead := _last_lead(line, start)):
        score = _lead_score(line, lead.start())
    if verb := _SAYS.search(f"{text}{line[end : end + LABEL_REACH]}"):
        text, score = text[: verb.start()], max(score, 2.0 * (verb.start() <= len(text)))
    name = name_in(text)
    others = [field for field in _fields(line[start:end]) if field[1] != name]
    return name, score, _PHRASE_PENALTY * bool(name and _is_phrase(name)), others


def _fields(text: str) -> list[tuple[int, str]]:
    """A byline with no markup is a row of fields. List those that could be a name, by their distance from its time."""
    if not DIGIT.search(text):
        return []
    if date := next_date(text, 0, len(text)):
        end = (read_date(text, date, lambda: True) or date).end
        text = f"{text[: date.start]}|\0|{text[end:]}"
    fields = [field for field in map(str.strip, _BETWEEN.split(text)) if field and not is_weekday(field.rstrip("."))]
    time = next((at for at, field in enumerate(fields) if field == "\0" or vague_start(field) is not None), None)
    if time is None:
        return []
    return [(at - time, name) for at, name in enumerate(map(_name_in_field, fields)) if name]


@lru_cache(maxsize=1024)
def _name_in_field(field: str) -> str | None:
    return name_in(_SAYS.split(_LEAD.split(field)[-1])[0])


def _last_lead(text: str, end: int) -> re.Match[str] | None:
    leads = _LEAD.finditer(text, max(0, end - LABEL_REACH), end)
    return next((lead for lead in leads if lead.end() == end), None)


def _lead_score(text: str, start: int) -> float:
    before = text[max(0, start - LABEL_REACH) : start].lower()
    return -9 if MODIFIED.search(before) or UNRELATED.search(before) else 2.0


@lru_cache(maxsize=4096)
def name_in(text: str) -> str | None:
    if written := next_date(text, 0, len(text)):
        text = text[: written.start]
    elif _COUNT.match(text):
        return None
    name = _NAME_END.split(text.strip(_EDGES), maxsplit=1)[0].strip(_EDGES)
    if text.endswith(":") and name == text[:-1].strip() and " " in name:
        return None
    is_name = len(name) <= _MAX_NAME and name.count(" ") < _MAX_NAME_WORDS and any(map(str.isalpha, name))
    is_word = name.lower() in terms("bylines", "post_words") or vague_start(name) is not None
    is_day = written is not None and is_weekday(name)
    return name if is_name and not (is_word or is_day) and name[0] not in "#([" else None


def _is_phrase(name: str) -> bool:
    return bool(_PHRASE.search(name)) or not terms("bylines", "post_words").isdisjoint(name.lower().split()[-1:])


def _name_standing(element: Element) -> float | None:
    level, link, is_other, is_bold = None, None, False, False
    for height, holder in enumerate(around(element, LEVELS)):
        if "crumb" in holder.classes.lower():
            return None
        if level is None:
            names_author, names_other = _naming(names_of(holder))
            level, is_other = height if names_author else None, is_other or (names_other and height < 2)
        if link is None and holder.tag == "a":
            link = holder.get("href")
        is_bold = is_bold or (height < 2 and holder.tag in ("b", "strong", "cite"))
    return (
        (0 if level is None else 3 - 0.5 * level)
        + (0 if link is None else 2.5 if is_profile(link) else 0.3)
        + 0.5 * is_bold
        - 2.5 * is_other
        - 2 * (element.tag in ("button", "label", "option", "time") and level != 0)
    )


@lru_cache(maxsize=4096)
def _naming(names: str) -> tuple[bool, bool]:
    """Tell whether the names of an element say that it holds an author, and whether that it holds something else."""
    return bool(_AUTHOR.search(names) or _POSTER.search(names)), bool(_NO_NAME.search(names))
