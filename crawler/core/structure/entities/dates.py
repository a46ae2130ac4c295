"""Finds the dates in a page's text that name their year in full."""

import re
from collections.abc import Iterator
from datetime import date

from crawler.core.structure.entities.entity import Entity
from crawler.core.values.date_order import customary
from crawler.core.values.dates import month_number, next_date
from crawler.core.values.locale import Locale

# The most that can stand before a year, "30th of September, ", and after it, with a character to spare.
_BEFORE, _AFTER = 28, 11

# Looking for years first is much faster than looking for dates everywhere.
_YEAR = re.compile(r"[12](?<![\w$€£].)(?:(?<=1)[5-9]|(?<=2)[01])[0-9][0-9](?![0-9])")
_MONTH = re.compile(r"(?<!\w)([^\W\d_]{3,12})\.? \Z")
# These make numbers part of a path, a version or a time.
_JOINED_BEFORE = re.compile(r"(?:(?<=/)|(?<=[0-9][,:]))[0-9]|(?<=-)[0-9]{1,2}[./-][0-9]")
_JOINED_AFTER = re.compile(r"[./-][0-9]")


def find_dates(text: str, locale: Locale) -> Iterator[Entity]:
    done = 0
    for year in _YEAR.finditer(text):
        start, end = year.span()
        reach = max(done, start - _BEFORE)
        reach = max(reach, text.rfind("\n", reach, start) + 1)
        written = next_date(text, reach, end + _AFTER)
        while written and written.end < end:
            written = next_date(text, written.start + 1, end + _AFTER)
        if written and written.start <= start:
            is_joined = _JOINED_BEFORE.match(text, written.start) or (
                written.start == start and _JOINED_AFTER.match(text, written.end)
            )
            if not is_joined:
                done = written.end
                yield Entity("date", written.start, done, _by_custom(written.readings, locale), "pattern")
        elif (word := _MONTH.search(text, reach, start)) and (month := month_number(word[1])):
            if locale.language == "en" and not word[1][0].isupper():
                continue  # "may" and "march" are verbs.
            yield Entity("date", word.start(), end, f"{year[0]}-{month:02}", "pattern")


def read_machine_date(written: str) -> str | None:
    found = next_date(written := written.lstrip(), 0, len("2024-01-02T"))
    return written[: found.end] if found and written.startswith(found.readings[0].isoformat()) else None


def _by_custom(readings: tuple[date, ...], locale: Locale) -> str | None:
    day_first = len(readings) == 1 or customary(locale)
    return None if day_first is None else readings[not day_first].isoformat()
