"""Turns a byline, or the value of an author tag, into names."""

import re
from collections.abc import Iterable
from itertools import takewhile

from crawler.core.lexicon import any_of, terms
from crawler.core.lexicon.name_words import is_given_name, is_ordinary, may_be_name, sort_of
from crawler.core.values.dates import find_dates, is_month

# The longest names of people and of editorial teams have about this many words.
_MAX_WORDS = 7
# After the given name, a person has at most so many more.
_MAX_PERSON = 2
# A paper can have many authors, but a value this long is a biography.
_MAX_LENGTH = 600

#: Matches what announces a name, with the punctuation after it.
LEAD = re.compile(
    rf"(?:{any_of(terms('bylines', 'leads'))}(?:\s*:\s*|\s+|$)"
    rf"|{any_of(terms('bylines', 'labels'))}\s*(?:[:：/]\s*|\n|$))",
    re.I,
)
_END = re.compile(
    rf"[|•·⋅∙●»<\n]|\.(?<=\w{{4}}\.)\s"
    rf"|\s(?:[-–—/]+\s|[|•·⋅∙●»<\n(\[@\d]|for the\s|\w++ ?:\s|{any_of(terms('bylines', 'stops'))}\b(?!['’-]))"
)
_BETWEEN = re.compile(rf"\s*[,;、]\s*(?:(?:and|&)\s)?|\s(?:&|\+|{any_of(terms('bylines', 'conjunctions'))})\s")
_NOT_A_NAME = re.compile(r"https?:|www\.|\w@\w|\[|[{}<>=?!%:]|^\W*\d+\W*$|^[/#]")
_DEGREE = re.compile(r"(?:[A-Z][a-z]?\.){2,}[A-Z]?|[A-Z][A-Z®™/.-]{1,8}")
_EDGES = " ,;:|/-–—~*•·∙●\"'“”"


def declared_names(values: Iterable[str]) -> list[str]:
    """Read the values of tags. They are trusted to be names, in whatever case they are written."""
    return _distinct(name for value in values for name in _split(value) if _is_name(name))


def shown_names(text: str) -> list[str]:
    """Read visible text, in which a name is known by its capitals. What follows the names is left out."""
    names = list[str]()
    for part in _split(text):
        name = _capitalised(part)
        if not _is_name(name) or is_job(name) or is_month(name) or (names and " " not in name and " " in names[0]):
            break
        # After a person, a comma may lead to their post or their town.
        if names and may_be_person(names[0]) and not may_be_name(name.split()[-1]) and f", {name}" in text:
            break
        names.append(name)
        if name != part:
            break
    return _distinct(names)


def is_personal(name: str) -> bool:
    """Tell whether a few capitalised words start with a known given name."""
    first, *rest = name.split() or [""]
    if not (0 < len(rest) <= _MAX_PERSON and rest[-1][0].isupper() and rest[-1][-1].isalpha() and is_given_name(first)):
        return False
    # Streets and institutions are named after people, or after words that are given names too.
    return len(rest) == 1 or sort_of(rest[-1]) not in ("streets", "towns", "organisations", "legal_forms")


def may_be_person(name: str) -> bool:
    """Tell whether a name is a person's for all that is known: the lists have few of the world's given names."""
    words = [word.strip(".") for word in name.partition(",")[0].split() if word.strip(".")]
    if not 1 < len(words) <= _MAX_PERSON + 2 or not (words[0][0].isupper() and words[-1][0].isupper()):
        return False
    return is_personal(" ".join(words)) or all(map(may_be_name, words))


def is_phrase(name: str) -> bool:
    """Tell whether what is capitalised like a name has only everyday words, none of them for a team or a job."""
    words = name.lower().split()
    is_team = is_job(name) or not terms("bylines", "collectives").isdisjoint(set(words) - {"the"})
    return not is_team and all(word in terms("bylines", "particles") or is_ordinary(word) for word in words)


def _split(value: str) -> list[str]:
    value = value[:_MAX_LENGTH].strip(_EDGES + "\n")
    if lead := LEAD.match(value):
        value = value[lead.end() :]
    if dated := next(find_dates(value), None):
        value = value[: dated.start]
    value = _END.split(value, maxsplit=1)[0]
    parts = [part for part in (part.strip(_EDGES) for part in _BETWEEN.split(value)) if part]
    if len(parts) < 2 and ";" not in value:
        return parts
    parts[1:] = takewhile(lambda part: not is_job(part), parts[1:])
    if len(parts) == 2 and ", ".join(parts) == value and " " not in parts[0] and not _is_suffix(parts[1]):
        return [value]  # Family name first, as in citations.
    if ";" in value and all(name.count(",") == 1 for name in value.split(";")):
        return [name.strip() for name in value.split(";")]
    names = list[str]()
    for part in parts:
        if names and _is_suffix(part):
            names[-1] += f", {part}"
        else:
            names.append(part)
    return names


def is_job(part: str) -> bool:
    return not terms("bylines", "jobs").isdisjoint(part.lower().split())


def _is_suffix(part: str) -> bool:
    return part.lower().rstrip(".") in terms("bylines", "suffixes") or _DEGREE.fullmatch(part) is not None


def _capitalised(text: str) -> str:
    """Keep the words up to the first in lower case. One word alone may be a user's name, in any case."""
    words, particles = text.split(), terms("bylines", "particles")
    if len(words) > 1:
        count = next((i for i, one in enumerate(words) if one.islower() and one not in particles), len(words))
        words = words[:count] if count > 1 or len(words) <= 2 else []
        if words[:1] == ["the"]:
            del words[0]
        while words and words[-1] in particles:
            words.pop()
    return " ".join(words)


def _is_name(name: str) -> bool:
    if len(name) < 2 or name.partition(",")[0].count(" ") >= _MAX_WORDS or _NOT_A_NAME.search(name):
        return False
    return name.lower() not in terms("bylines", "placeholders") and any(map(str.isalpha, name))


def _distinct(names: Iterable[str]) -> list[str]:
    first: dict[str, str] = {}
    for name in names:
        first.setdefault(name.casefold(), name)
    return list(first.values())
