"""Finds dates that name their year, and writes them in ISO 8601."""

import re
from collections.abc import Iterator
from datetime import date

from crawler.core.extract.entities.entity import Entity
from crawler.core.extract.entities.locale import Locale
from crawler.core.extract.entities.vocabulary import table

# The longest day and month that can stand before a year: "30th of September, ".
_REACH = 28

_YEAR = re.compile(r"[12](?<![\w$€£].)(?:(?<=1)[5-9]|(?<=2)[01])[0-9][0-9](?![0-9])")
_DAY = r"(?P<day>[0-3]?[0-9])(?:st|nd|rd|th|er|º|\.)?"
_MONTH = r"(?P<month>[^\W\d_]{3,12})\.?"
_DAY_FIRST = re.compile(rf"(?<![\w.,:]){_DAY}(?: of | de |[ -]){_MONTH}(?:,? | de |-)\Z")
_MONTH_FIRST = re.compile(rf"(?<!\w){_MONTH} (?:{_DAY}(?:, ?| ))?\Z")
_NUMBERS_BEFORE = re.compile(r"(?<![\w./-])([0-3]?[0-9])([./-]) ?([0-3]?[0-9])\2 ?\Z")
_NUMBERS_AFTER = re.compile(
    r"([./-])([01]?[0-9])\1([0-3]?[0-9])(?![0-9]|[./-][0-9])|[年년] ?([0-9]{1,2})[月월] ?([0-9]{1,2})[日일]"
)
_ISO = re.compile(r"\s*([0-9]{4})-([0-9]{2})-([0-9]{2})")


def find_dates(text: str, locale: Locale) -> Iterator[Entity]:
    months = table("months")
    for match in _YEAR.finditer(text):
        year, (start, end) = match[0], match.span()
        reach, value = max(0, start - _REACH), None
        if after := _NUMBERS_AFTER.match(text, end):
            if text[start - 1 : start] != "/" and (value := _iso(year, after[2] or after[4], after[3] or after[5])):
                yield Entity("date", start, after.end(), value, "pattern")
        elif numbers := _NUMBERS_BEFORE.search(text, max(0, start - len("31. 12. ")), start):
            day_first, month_first = _iso(year, numbers[3], numbers[1]), _iso(year, numbers[1], numbers[3])
            if day_first and month_first and day_first != month_first:
                value = _by_custom(day_first, month_first, numbers[2], locale)
            else:
                value = day_first or month_first
            if day_first or month_first:
                yield Entity("date", numbers.start(), end, value, "pattern")
        elif any(word.strip(".,") in months for word in text[reach:start].lower().replace("-", " ").split()[-2:]):
            words = _DAY_FIRST.search(text, reach, start) or _MONTH_FIRST.search(text, reach, start)
            if words and (month := months.get(words["month"].lower())):
                if words["day"]:
                    value = _iso(year, month, words["day"])
                elif words["month"][0].isupper() or locale.language != "en":
                    value = f"{year}-{month:0>2}"
                if value:
                    yield Entity("date", words.start(), end, value, "pattern")


def read_machine_date(written: str) -> str | None:
    found = _ISO.match(written)
    return _iso(*found.groups()) if found else None


def _by_custom(day_first: str, month_first: str, separator: str, locale: Locale) -> str | None:
    """Choose a reading of 01/02/2024, or none on an English page that does not say where it is from."""
    if separator == "." or locale.language != "en":
        return day_first
    return None if locale.country in (None, "CA") else month_first if locale.country in ("US", "PH") else day_first


def _iso(year: str, month: str, day: str) -> str | None:
    try:
        return date(int(year), int(month), int(day)).isoformat()
    except ValueError:
        return None
