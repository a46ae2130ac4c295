"""Decides which stops end a sentence. Each decision reads a few words, so the time is linear."""

import re
from collections.abc import Iterator

from crawler.core.lexicon.unspaced import CJK_CODES, THAI_AND_LAO
from crawler.core.text.sentences.rules import FIRM_STOPS, SentenceRules

# No abbreviation is longer, so a longer word is not read to its start.
_WORD_REACH = 24
# A shorter word before a stop and a small letter is more likely an abbreviation that is not listed.
_PLAIN_WORD = 7
# An aside in brackets, such as "(really!)", is no longer than this.
_ASIDE_REACH = 120
# Thai parts clauses and names by spaces too; only a stretch this long is likely to be a sentence.
_SPACED_SENTENCE = 40

_OPENERS = "\"'`‘“„‚«»‹([{¿¡「『（"
# Past white space and whatever opens a sentence, to the character that tells whether one does.
_NEXT = re.compile(rf"(\s*)[{re.escape(_OPENERS)}\s*•·>~—–-]{{0,12}}(.?)", re.S)
_EMOTICONS = re.compile(r"(?: ?(?:[:;]-?[()DP]+(?!\w)|[\u2600-\u27bf\ufe0f\u200d\U0001f300-\U0001faff]+))+")
_DOTTED = re.compile(r"(?:[^\W\d_]{1,2}\.-?)+[^\W\d_]{1,2}")
_ORDINAL = re.compile(r"(?:\d{1,3}[./–-]+)*\d{1,3}|[IVX]{1,5}")
_ITEM_NUMBER = re.compile(r"\(?(?:\d{1,3}(?:\.\d{1,3})*|[IVXivx]{1,5}|[^\W\d_])")
_SPACE_IN_THAI = re.compile(rf"(?<=[{THAI_AND_LAO}])(?<![ๆฯ]) (?=[\u0e01-\u0e2e\u0e40-\u0e44\u0e81-\u0ec4])")
# Japanese goes on after a quotation with a particle: 「行こう。」と言った。
_QUOTING_PARTICLES = "とっのをがはにも"


def sentence_ends(text: str, rules: SentenceRules) -> Iterator[int]:
    """Yield the end of each sentence but the last."""
    start = 0
    if rules.spaced:
        for space in _SPACE_IN_THAI.finditer(text):
            if min(space.start() - start, len(text) - space.end()) >= _SPACED_SENTENCE:
                yield (start := space.start())
        return
    for stop in rules.stop.finditer(text):
        if stop.start() >= start and (end := _end_at(stop, start, rules)):
            yield end
            start = end + text[end].isspace()


def _end_at(stop: re.Match[str], start: int, rules: SentenceRules) -> int:
    """Give the end of the sentence that began at ``start`` if it ends at this stop, or else 0."""
    text, end, marks = stop.string, stop.end(), stop[1]
    if end == len(text) or stop.start() == start:
        return 0
    if stop[0] == "." and text[end] == " " and text[end + 1 : end + 2].isalpha():
        return end if _is_full_stop(stop, start, text[end + 1], end + 1, rules) else 0
    if marks[-1] in FIRM_STOPS or (
        marks[-1] in "!?" and ord(text[stop.start() - 1]) in CJK_CODES and text[end].isalnum()
    ):
        return _firm_end(stop)
    if not text[end].isspace():
        return 0
    if emoticons := _EMOTICONS.match(text, end):
        end = emoticons.end()
    following = _NEXT.match(text, end)
    assert following is not None
    first, position = following[2], following.start(2)
    if not first or first in ",;:/)]%":
        return 0
    if marks[0] not in rules.stops:
        # A semicolon is a stop where the writer goes on as if a new sentence began.
        return end if rules.opens(text, position) else 0
    if marks == ".":
        return end if _is_full_stop(stop, start, first, position, rules) else 0
    if stop[2][:1] in (")", "]") and not text.startswith(("(", "["), start):
        return end if first.isupper() and rules.has_starter(text, position) else 0
    if not first.islower():
        return end
    exclaimed = marks[-1] in "!?" and not stop[2] and not following[0].strip().startswith(("—", "–", "-"))
    return end if exclaimed and not _word_before(stop, start).istitle() else 0


def _firm_end(stop: re.Match[str]) -> int:
    text, end = stop.string, stop.end()
    if stop[2][:1] == "“":  # In Chinese this mark opens the next sentence.
        return stop.end(1)
    goes_on = stop[2] and text[end] in _QUOTING_PARTICLES
    return 0 if goes_on or text[end] in FIRM_STOPS or text[end] in "，、；" else end


def _is_full_stop(stop: re.Match[str], start: int, first: str, position: int, rules: SentenceRules) -> bool:
    text, word = stop.string, _word_before(stop, start)
    lower = word.lower()
    if stop.start() - start < _WORD_REACH and _ITEM_NUMBER.fullmatch(text, start, stop.start()):
        return False
    if not stop[2] and (
        (lower in rules.prefixes and not (len(word) > 1 and word.isupper() and rules.opens(text, position)))
        or (lower in rules.numbering and first.isdigit())
    ):
        return False
    if (
        lower in rules.abbreviations
        or (len(word) == 1 and word.lower() != word.upper())
        or ("." in word and _DOTTED.fullmatch(word))
        or (rules.ordinals and _ORDINAL.fullmatch(word))
    ):
        return first.isupper() and rules.has_starter(text, position)
    if first.islower():
        if stop[2] or _in_brackets(text, start, stop.start()):
            return False
        return text[start].islower() or len(word) >= _PLAIN_WORD or rules.has_starter(text, position)
    return len(word) >= _PLAIN_WORD or not _in_brackets(text, start, stop.end())


def _word_before(stop: re.Match[str], start: int) -> str:
    before = stop.string[max(start, stop.start() - _WORD_REACH) : stop.start()]
    return before.rpartition(" ")[2].rpartition("\n")[2].lstrip(_OPENERS)


def _in_brackets(text: str, start: int, position: int) -> bool:
    """Tell whether ``position`` is in brackets that opened inside this sentence, and that close soon."""
    opened = text.rfind("(", max(start + 1, position - _ASIDE_REACH), position)
    return opened >= 0 and text.find(")", opened, position + _ASIDE_REACH) >= position
