"""Reads dates as machines and people write them, into ISO 8601. It never guesses between two readings."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone
from functools import cache, lru_cache
from typing import NamedTuple

from crawler.core.lexicon import any_of, lexicon
from crawler.core.lexicon.unspaced import CJK, THAI_AND_LAO
from crawler.core.lexicon.vocabulary import table
from crawler.core.values.calendars import BUDDHIST_YEARS, ERAS, from_solar, gregorian, solar_month

# Outside these years a value is a placeholder, such as 0001-01-01, or no date at all.
_YEARS = range(1800, 2200)
_PLACEHOLDERS = frozenset({date(1900, 1, 1), date(1969, 12, 31), date(1970, 1, 1)})
# Two digits up to this are a year of this century.
_LAST_SHORT_YEAR = 68
# With a Thai month, they are one of the Buddhist era.
_BUDDHIST_CENTURY = 2500
# No date needs more characters, even with its weekday and time.
_MAX_LENGTH = 100
_MAX_WEEKDAY = 22
# Only the name of a month or of an era stands before a date's first digit.
_BEFORE_DIGIT = 16
# The date in a line that is no longer than this is remembered, since a byline is asked about several times.
_MAX_LINE = 260
# The zones in which people live.
_WEST, _EAST, _ZONE_STEP = timedelta(hours=-10), timedelta(hours=13), timedelta(minutes=15)

# The scripts of India and Thailand write vowels as marks, which are no letters to a pattern.
_MONTH = r"(?:[^\W\d_]{3,12}|[\u0900-\u0963\u0981-\u09e3\u0a01-\u0d63]{2,14}|[\u0620-\u06ff]{2})"
_DATE = re.compile(
    rf"""(?<![^\W{CJK}{THAI_AND_LAO}])(?<!\.)(?:
        (?P<y1>\d{{4}}|1[0-3]\d(?=[-/.]\d\d[-/.]\d\d(?![-/.]\d)))(?P<s1>[-/.]|\.\ )(?P<m1>\d\d?)(?P=s1)(?P<d1>\d\d?)
      | (?P<d2>\d\d?)(?P<s2>[-/.])\ ?(?P<m2>\d\d?)(?P=s2)\ ?(?P<y2>\d{{4}}|(?<![-\ ])\d\d(?!\.\d))
      | (?P<d6>\d\d?)\ ?(?P<m6>[ก-๎][ก-๎.]{{2,10}}?)\ ?(?:[พค]\.ศ\.\ ?)?(?P<y6>\d{{4}}|\d\d(?!:))
      | (?P<d7>\d\d?)\ (?:tháng|thg)\ (?P<m7>\d\d?)(?:,|\ năm)?\ (?P<y7>\d{{4}})
      | (?P<d3>\d\d?)(?:st|nd|rd|th|er|º)?\.?[\s-]?(?:de\ |of\ |d['’]|ב)?
        (?P<m3>{_MONTH}(?:\ ال\w+)?)\.?(?:\ ماه)?[,،]?[\s-](?:del?\ )?(?P<y3>\d{{4}})
      | (?P<m4>{_MONTH})\.?\s(?P<d4>\d\d?)(?:st|nd|rd|th)?(?:\ ?[,،]\s?|\.?\s)(?P<y4>\d{{4}})
      | (?P<y8>\d{{4}})\.\ (?P<m8>{_MONTH})\.?\ (?P<d8>\d\d?)(?=\.(?!\d))
    )(?!\d)
    | (?:(?P<era>{any_of(ERAS)})\ ?|(?<!\d)(?=\d{{3}}))(?P<y5>\d{{1,4}}|元)\ ?[年년]
      \ ?(?P<m5>\d\d?)\ ?[月월]\ ?(?P<d5>\d\d?)\ ?[日일]""",
    re.X | re.I,
)
_TIME = re.compile(
    r"""(?:T|,?\s(?:(?:at|um|à|[-–|@])\s)?)(\d\d?):(\d\d)(?::(\d\d)(?:[.,]\d+)?)?(?:\ ?([apAP])\.?[mM]\b\.?)?(?:\ Uhr)?
        (?:(?:\ ?(?:GMT|UTC))?(?:\ (?=[+-]\d\d:?\d\d(?!\d))(?!-\d\d:))?
           ([+-])(\d\d?)(?::?(\d\d))?(?![\d:])
         | \ ?([A-Z]{1,4})\b)?""",
    re.X,
)
_ISO = re.compile(r"20\d\d-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)?", re.A)
_COMPACT = re.compile(r"(\d{4})(\d\d)(\d\d)(?:T?(\d\d):?(\d\d):?(\d\d)?)?(?!\d)")
_UNIX = re.compile(r"(1\d{9})(?:\d{3})?")
_CTIME = re.compile(r"\w{3} (\w{3} +\d\d?) (\d\d:\d\d:\d\d(?: \S+)?) (\d{4})")
_PARTIAL = re.compile(r"(?:19|20)\d\d(?:[-/](?:0[1-9]|1[0-2]))?")
_MAY_HAVE_DATE = re.compile(r"\d[\d月]")
# Every date has one of these, which are much quicker to find.
_SIGN_OF_DATE = re.compile(r"\d(?:\d\d|[-/.] ?\d\d?[-/.]| ?[ก-๎月월])")
_DIGIT = re.compile(r"\d")
_WORD_BEFORE = re.compile(r"(?<!\w)([^\W\d_][\w-]{1,14})\.?,? (?:den |le |the )?\Z")
_WORD_AFTER = re.compile(r",? ?\(?([^\W\d_]{1,12})")

#: Tells whether the day comes first in 03/04/2024, or gives ``None``. It is asked only when such a date is met.
DayFirst = Callable[[], bool | None]


class WrittenDate(NamedTuple):
    """``readings`` has two days for one such as 01/02/2024, the one with the day first before the other."""

    readings: tuple[date, ...]
    start: int
    end: int


class DateMatch(NamedTuple):
    value: str
    start: int
    end: int


def parse_date(value: str, partial: bool = False, day_first: DayFirst | None = None) -> str | None:
    """Read a value that is meant to be a date. With ``partial``, a year or a month alone is one too."""
    if _ISO.fullmatch(value):
        with suppress(ValueError):
            return datetime.fromisoformat(value).replace(microsecond=0).isoformat()
    value = " ".join(value[:_MAX_LENGTH].split())
    if partial and _PARTIAL.fullmatch(value):
        return value.replace("/", "-")
    if unix := _UNIX.fullmatch(value):
        return datetime.fromtimestamp(int(unix[1]), UTC).isoformat()
    if compact := _COMPACT.match(value):
        clock = f"T{compact[4]}:{compact[5]}:{compact[6] or '00'}" if compact[4] else ""
        value = f"{compact[1]}-{compact[2]}-{compact[3]}{clock}{value[compact.end() :]}"
    elif ctime := _CTIME.fullmatch(value):
        value = f"{ctime[1]} {ctime[3]} {ctime[2]}"
    return next((found.value for found in find_dates(value, day_first)), None)


def find_dates(text: str, day_first: DayFirst | None = None) -> Iterator[DateMatch]:
    """Yield the dates in a text, each with its time and zone if they follow it."""
    done = 0 if _MAY_HAVE_DATE.search(text) else len(text)
    while written := next_date(text, done, len(text)):
        if found := read_date(text, written, day_first):
            yield found
        done = found.end if found else written.start + 1


def read_date(text: str, written: WrittenDate, day_first: DayFirst | None) -> DateMatch | None:
    """Give nothing for a placeholder, or if nothing settles which of two days is meant."""
    (day, *others), start, end = written
    if others and day_first and (order := day_first()) is not None:
        day, others = day if order else others[0], []
    if others or day.year not in _YEARS or day in _PLACEHOLDERS:
        return None
    clock = _TIME.match(text, end)
    end, moment = (clock.end(), _time(clock)) if clock else (end, None)
    return DateMatch((datetime.combine(day, moment) if moment else day).isoformat(), start, end)


def next_date(text: str, start: int, end: int) -> WrittenDate | None:
    """Find the first day of the calendar that is written in ``text[start:end]``."""
    if not (digit := _DIGIT.search(text, start, end)) or not _SIGN_OF_DATE.search(text, digit.start(), end):
        return None
    search = _remembered_date if len(text) <= _MAX_LINE else _first_date
    return search(text, max(start, digit.start() - _BEFORE_DIGIT), end)


def _first_date(text: str, start: int, end: int) -> WrittenDate | None:
    while match := _DATE.search(text, start, end):
        if readings := _readings(match):
            return WrittenDate(_by_weekday(readings, match), *match.span())
        start = match.start() + 1
    return None


_remembered_date = lru_cache(maxsize=1024)(_first_date)


def in_local_time(utc: str, shown: str | None) -> str:
    """Publishing systems declare UTC. Where that is another day than readers are shown, give the readers' day."""
    if shown is None or shown[:10] == utc[:10]:
        return utc
    instant, local = datetime.fromisoformat(utc), datetime.fromisoformat(shown)
    if local.tzinfo:
        return shown if abs(local - instant) < _ZONE_STEP else utc
    if "T" in shown:
        offset = round((local.replace(tzinfo=UTC) - instant) / _ZONE_STEP) * _ZONE_STEP
        return instant.astimezone(timezone(offset)).isoformat() if _WEST <= offset <= _EAST else utc
    return shown if (instant + _WEST).date() <= local.date() <= (instant + _EAST).date() else utc


def is_month(word: str) -> bool:
    """The rarer names are left out, since some are people's too: "Ian" is January in Romanian."""
    return word.lower() in _numbered("months")


def is_weekday(word: str) -> bool:
    return word.lower() in _numbered("weekdays")


def month_number(name: str) -> int:
    """Give 0 for a word that names no month."""
    name = name.lower().rstrip(".")
    return _numbered("months").get(name) or int(table("months").get(name, 0))


def _readings(match: re.Match[str]) -> tuple[date, ...]:
    form = (match.lastgroup or "")[1]
    written, day, name = match[f"y{form}"], int(match[f"d{form}"]), match[f"m{form}"]
    year = (1 if written == "元" else int(written)) + ERAS.get(match["era"], 0)
    month = int(name) if name.isdecimal() else month_number(name)
    orders = [(month, day)]
    if form == "6" and len(written) == 2:
        year += _BUDDHIST_CENTURY
    elif form == "2":
        if len(written) == 2:
            if match["s2"] == "." and len(match["d2"] + name) < 4:
                return ()  # As likely a version number.
            year += 2000 if year <= _LAST_SHORT_YEAR else 1900
        # Dots put the day first everywhere, as does Thailand. Slashes and dashes do so only in some countries.
        if month > 12:
            orders = [(day, month)]
        elif match["s2"] != "." and month != day <= 12 and year not in BUDDHIST_YEARS:
            orders.append((day, month))
    try:
        if not month and (solar := solar_month(name)):
            return (from_solar(year, solar, day),)
        return tuple(gregorian(year, *order, match.string) for order in orders)
    except (ValueError, OverflowError):
        return ()


def _by_weekday(readings: tuple[date, ...], match: re.Match[str]) -> tuple[date, ...]:
    if len(readings) == 1:
        return readings
    text, (start, end) = match.string, match.span()
    beside = _WORD_BEFORE.search(text, max(0, start - _MAX_WEEKDAY), start), _WORD_AFTER.match(text, end)
    named = {_numbered("weekdays").get(word[1].lower()) for word in beside if word}
    return tuple(day for day in readings if day.isoweekday() in named) or readings


def _time(clock: re.Match[str]) -> time | None:
    hours, minutes, seconds, half, sign, zone_hours, zone_minutes, zone = clock.groups()
    hour = int(hours) % 12 + 12 * (half in "pP") if half and int(hours) <= 12 else int(hours)
    offset = None
    if sign:
        offset = timedelta(hours=int(zone_hours), minutes=int(zone_minutes or 0)) * int(f"{sign}1")
    elif zone in (zones := lexicon("dates")["zones"]):
        offset = timedelta(hours=zones[zone])
    try:
        return time(hour, int(minutes), int(seconds or 0), tzinfo=None if offset is None else timezone(offset))
    except ValueError:
        return None


@cache
def _numbered(key: str) -> dict[str, int]:
    return {name: number for number, names in enumerate(lexicon("dates")[key], 1) for name in names.split()}
