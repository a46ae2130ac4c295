"""What is known of one word on its own."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from crawler.core.lexicon.vocabulary import cue_words, fold, known_names, name_key, table

_CUES = (
    "honorifics",
    "legal_forms",
    "degrees",
    "organisations",
    "streets",
    "towns",
    "connectors",
    "particles",
    "roles",
)
#: The sorts of word that a person's name is made of.
PERSONAL = frozenset({"given", "given-word", "family", "unknown"})
_NAMING_SORTS = PERSONAL | frozenset({"acronym", "honorifics", "legal_forms", "organisations"})
_WEB_ADDRESS = re.compile(r"\.(?:com|org|net)$", re.I)


class Word(NamedTuple):
    folded: str
    shape: str
    #: The list of cues that holds it, if one does.
    cue: str
    #: How usual it is as an ordinary word, a given name and a family name, each from 0 to 2.
    use: str
    #: The above in one coarse class, for patterns over several words.
    sort: str
    #: Whether it is reason enough to look for a name around it.
    notable: bool
    #: How it is looked up as the first word of a listed name, or nothing if no name starts with it.
    key: str


@lru_cache(maxsize=1 << 15)
def word(text: str) -> Word:
    folded, shape, cue, use, sort = _sorted(text)
    key = name_key(folded)
    listed = key in known_names()
    notable = sort in _NAMING_SORTS or (listed and use[0] != "2")
    key = key if listed or key.partition(" ")[0] in _first_words() else ""
    return Word(folded, shape, cue, use, sort, notable, key)


def is_given_name(text: str) -> bool:
    """This needs no list of places, which takes long to load."""
    return sort_of(text) == "given"


def may_be_name(text: str) -> bool:
    """Tell whether a word can be part of a person's name."""
    return (sort := sort_of(text)) in PERSONAL or sort in ("initial", "particles", "honorifics")


@lru_cache(maxsize=1 << 12)
def sort_of(text: str) -> str:
    return _sorted(text)[-1]


@lru_cache(maxsize=1 << 12)
def is_ordinary(text: str) -> bool:
    """Tell whether a word is a common one that is nobody's given name, and seldom a family's."""
    *_, use, sort = _sorted(text)
    return use[0] != "0" and use[1] == "0" and sort in ("word", "connectors")


def _sorted(text: str) -> tuple[str, str, str, str, str]:
    folded = fold(text)
    ordinary = table("words").get(folded) or table("words").get(folded.rpartition("-")[2], "0")
    given, family = table("given_names").get(folded, "0"), table("family_names").get(folded, "0")
    shape, cue = _shape(text), _cue_of().get(folded, "")
    if shape == "initial" or (text in cue_words("regions") and text.isupper()):
        sort = cue = shape if shape == "initial" else "region"
    elif cue or shape in ("number", "mark"):
        sort = cue or (shape if shape == "number" else text)
    elif given > ordinary or given == "2":
        sort = "given" if ordinary == "0" else "given-word"
    elif family > ordinary:
        sort = "family"
    else:
        sort = "word" if ordinary != "0" else "acronym" if shape == "short-capitals" else "unknown"
    return folded, shape, cue, ordinary + given + family, sort


def _shape(text: str) -> str:
    if text[0].isdigit():
        return "number"
    if not text[0].isalpha():
        return "mark"
    if text.islower():
        return "lower"
    if text.isupper():
        letters = len(text.replace(".", ""))
        return "initial" if letters == 1 else "short-capitals" if letters <= 4 else "capitals"
    return "title" if text.istitle() and text.isalpha() else "web" if _WEB_ADDRESS.search(text) else "mixed"


@cache
def _first_words() -> frozenset[str]:
    return frozenset(name.partition(" ")[0] for name in known_names() if " " in name)


@cache
def _cue_of() -> dict[str, str]:
    return {cue: name for name in reversed(_CUES) for cue in cue_words(name)}
