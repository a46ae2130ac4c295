"""Makes the terms by which a search finds a text: stems of words, operators, and pairs of unspaced characters."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from importlib import metadata
from itertools import chain, pairwise, repeat

from Stemmer import Stemmer

from crawler.core.lexicon import lexicon
from crawler.core.lexicon.unspaced import IDEOGRAPHS, UNSPACED_LETTERS
from crawler.core.text.folding import fold

#: Stored terms hold while this is the same. Raise the number with any change to what a text gives.
EDITION = f"1 {unicodedata.unidata_version} {metadata.version('pystemmer')}"

# For re, a vowel sign is no part of a word. A soft hyphen and a joiner stand within words too.
_MARKS = "".join(c for c in map(chr, range(0x300, 0x3100)) if unicodedata.category(c)[0] == "M") + "\xad\u200c\u200d"
# Korean has spaces, but joins its particles to the words.
_HANGUL = "\uac00-\ud7a3"
_PAIRED = IDEOGRAPHS + UNSPACED_LETTERS + _HANGUL
_LETTER = rf"[^\W_{_PAIRED}]"
_TOKEN = re.compile(
    rf"(?P<paired>(?:(?=\w)[{_PAIRED}][{_MARKS}]*)+)"
    rf"|[A-Za-z](?:\+\+|#(?![A-Za-z0-9]))"
    rf"|(?P<word>{_LETTER}+(?:[{_MARKS}]+{_LETTER}*)*)"
    r"|[-+*/=<>!&|^%~:?@#$]{2,3}|[\u20a0-\u20bf\u2190-\u2bff\U0001f000-\U0001faff]"
)
_CHARACTER = re.compile(f".[{_MARKS}\uff9e\uff9f]*")
# One of these can be a word by itself.
_SYLLABLE = re.compile(f"[\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003134f{_HANGUL}]")
# Folding makes signs of a few letters and digits, such as ⑴.
_SIGN = re.compile(r"[^a-z0-9\x80-\U0010ffff]")
# What is longer is a hash or a key, and is found by its start.
_LONGEST = 64


def terms(text: str, language: str) -> list[str]:
    """A text has as many terms in one language as in any other."""
    return list(chain.from_iterable(map(_terms_between_spaces, text.split(), repeat(language))))


@lru_cache(256)
def question_terms(language: str) -> frozenset[str]:
    """Give the terms of "how do I" and the like. A record with no language is taken for English."""
    return frozenset(terms(lexicon("questions").get(language or "en", ""), language))


def placed_terms(text: str, language: str) -> Iterator[tuple[int, int, str]]:
    """Yield each term with its start and its end."""
    for token in _TOKEN.finditer(text):
        if token["paired"]:
            yield from _pairs(text, *token.span())
        elif term := _stem(token[0], language) if token["word"] else token[0].lower():
            yield *token.span(), term


@lru_cache(1 << 16)
def _terms_between_spaces(word: str, language: str) -> tuple[str, ...]:
    return tuple(term for *_, term in placed_terms(word, language))


def _pairs(text: str, start: int, end: int) -> Iterator[tuple[int, int, str]]:
    characters = [(*one.span(), _character(one[0])) for one in _CHARACTER.finditer(text, start, end)]
    for own, following in pairwise([*characters, None]):
        if own and own[2] and (len(characters) == 1 or _SYLLABLE.match(own[2])):
            yield own
        if own and following:
            yield own[0], following[1], own[2] + following[2]


@lru_cache(1 << 14)
def _character(character: str) -> str:
    return unicodedata.normalize("NFC", fold(character))


def _stem(word: str, language: str) -> str:
    """People leave accents out of a query, so those go first. Other scripts need their marks for the stem."""
    if not (plain := _SIGN.sub("", fold(word))[:_LONGEST]):
        return ""
    stemmer = _stemmer(language)
    whole = plain if plain.isascii() else unicodedata.normalize("NFKC", word).lower()
    return _SIGN.sub("", fold(stemmer.stemWord(whole)))[:_LONGEST] or plain


@lru_cache(256)
def _stemmer(language: str) -> Stemmer:
    """Where Snowball has no rules, the words in Latin letters are most often English."""
    try:
        return Stemmer(language, 0)
    except (KeyError, UnicodeError):
        return Stemmer("en", 0)
