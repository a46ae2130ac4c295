"""Turns the days of the Thai, Persian, Japanese and Taiwanese calendars into Gregorian ones."""

import re
from datetime import date, timedelta

from crawler.core.lexicon import lexicon
from crawler.core.lexicon.unspaced import HAN

#: The Gregorian year before the first of each era, by the era's name.
ERAS: dict[str, int] = lexicon("dates")["eras"]
#: The years of the Buddhist era that a page may mean. No Gregorian date has one of them.
BUDDHIST_YEARS = range(2443, 2643)
_BUDDHIST = -543
# Taiwan counts from 1912, and often leaves the era's name out.
_MINGUO, _MINGUO_YEARS = 1911, range(100, 140)
# The lunar calendar has passed these, so a page of today that has one means the solar year.
_SOLAR_YEARS = range(1300, 1421)
# The Persian calendar has 8 leap years in 33. It agrees with that rule in all those years.
_SOLAR_START = date(622, 3, 21)

_PERSIAN = re.compile("[۰-۹پچژگکی]")
_HAN = re.compile(f"[{HAN}]")
_SOLAR_MONTHS = {name: n for n, names in enumerate(lexicon("dates")["persian_months"], 1) for name in names.split()}
# Many Persian pages are typed with the Arabic forms of two letters.
_PERSIAN_FORMS = str.maketrans("يك", "یک")


def solar_month(name: str) -> int:
    """Give 0 for a word that names no month of the Persian calendar."""
    return _SOLAR_MONTHS.get(name.translate(_PERSIAN_FORMS), 0)


def gregorian(year: int, month: int, day: int, line: str) -> date:
    """Tell the calendar by the year, and by the script of the date's line. A day that it lacks is a ``ValueError``."""
    if year in BUDDHIST_YEARS:
        year += _BUDDHIST
    elif year in _SOLAR_YEARS and _PERSIAN.search(line):
        return from_solar(year, month, day)
    elif year in _MINGUO_YEARS and _HAN.search(line):
        year += _MINGUO
    elif year < 1000:
        raise ValueError(f"the year {year} is of no known era")
    return date(year, month, day)


def from_solar(year: int, month: int, day: int) -> date:
    found = _solar_new_year(year) + timedelta(30 * (month - 1) + min(month - 1, 6) + day - 1)
    if not (1 <= month <= 12 and 1 <= day <= 30 + (month <= 6)) or found >= _solar_new_year(year + 1):
        raise ValueError(f"the Persian calendar has no {year}/{month}/{day}")
    return found


def _solar_new_year(year: int) -> date:
    return _SOLAR_START + timedelta(365 * (year - 1) + (8 * year + 21) // 33)
