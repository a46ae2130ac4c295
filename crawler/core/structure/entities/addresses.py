"""Finds postal addresses: a street with its number, and the town and postcode after it."""

import re
from collections.abc import Iterator
from functools import cache

from crawler.core.lexicon import any_of
from crawler.core.lexicon.vocabulary import CAPITALS, cue_words
from crawler.core.structure.entities.entity import Entity

# A street's name, where it stands before the number, is no longer than this.
_REACH = 50

POSTCODE = r"(?:[0-9]{5}(?:-[0-9]{4})?|[A-Z]{1,2}[0-9][0-9A-Z]? [0-9][A-Z]{2}|[A-Z][0-9][A-Z] ?[0-9][A-Z][0-9])\b"

_NAME = rf"[{CAPITALS}][\w'’.-]{{0,30}}"
_TOWN = rf"{_NAME}(?: {_NAME}){{0,2}}"
_NUMBER = r"[0-9](?<![\w.,:$/-].)[0-9]{0,4}(?:[-/][0-9]{1,4})?[A-Za-z]?\b"
_BREAK = r"(?:,?[ \n]| [|·•–-] )"
_UNIT = rf"(?:{_BREAK}(?:(?:Suite|Ste\.?|Unit|Apt\.?|Floor|Room) ?#? ?|# ?)\w{{1,5}}|{_BREAK}\w{{3,7}} Floor)?"
_POSTCODE_FIRST = rf"{_BREAK}(?:[A-Z]{{1,2}}-)?[0-9]{{4,5}}(?: ?[A-Z]{{2}})? {_NAME}(?: (?:am|an der|sur|de) {_NAME})?"


def find_addresses(text: str) -> Iterator[Entity]:
    number_first, number_last, street_before = _patterns()
    spans = [match.span() for match in number_first.finditer(text)]
    for match in number_last.finditer(text):
        if street := street_before.search(text, max(0, match.start() - _REACH), match.start()):
            spans.append((street.start(), match.end()))
    for start, end in spans:
        end -= text[end - 1] == "."
        yield Entity("address", start, end, one_line(text[start:end]), "pattern")


def one_line(address: str) -> str:
    return ", ".join(line.strip(" ,") for line in address.split("\n"))


@cache
def _patterns() -> tuple[re.Pattern[str], re.Pattern[str], re.Pattern[str]]:
    def written(name: str) -> str:
        return any_of({form for word in cue_words(name) for form in (word.title(), word.upper())})

    region = any_of(cue_words("regions"))
    place = (
        rf"(?:(?:{_BREAK}{_TOWN}){{1,3}}?{_BREAK}(?:{region},? [0-9]{{4}}\b|{POSTCODE})"
        rf"|{_BREAK}{_TOWN}, {region}\b|{_POSTCODE_FIRST})"
    )
    street = rf"(?:(?:{_NAME}|[0-9]{{1,3}}(?:st|nd|rd|th|ST|ND|RD|TH)) ){{1,4}}"
    # "Way", "Place" and "Drive" end many a headline too, so they make an address only with a town.
    english = (
        rf"(?={street}){street}(?:{written('plain_streets')}\b\.?(?: [NS][EW]\b)?{_UNIT}{place}?"
        rf"|{written('streets')}\b\.?(?: [NS][EW]\b)?{_UNIT}{place})"
    )
    kinds = rf"(?i:{any_of(cue_words('streets_before'))})(?: [\w'’.-]{{1,30}}){{1,5}}?"
    joined = any_of(cue_words("streets_joined"))
    return (
        re.compile(rf"{_NUMBER},? (?:{english}|{kinds}{_POSTCODE_FIRST})"),
        re.compile(rf"{_NUMBER}{_POSTCODE_FIRST}"),
        re.compile(rf"(?<!\w)(?:[{CAPITALS}][\w-]{{1,30}} ?(?i:{joined})|{kinds}),? \Z"),
    )
