"""Settles whether a site puts the day or the month first in 03/04/2024."""

import re
from collections.abc import Iterable
from functools import cache

from crawler.core.dom.caching import per_document
from crawler.core.dom.document import Document
from crawler.core.values.dates import DayFirst, next_date
from crawler.core.values.locale import Locale, locale_of

# A date in a longer block is an author's, who may write it another way than the site does.
_MAX_LINE = 200
# One order wins if it is this many times as common as the other.
_LEAD = 4

_NUMERIC = re.compile(r"(?<![\w./-])(0?[1-9]|[12]\d|3[01])([/-])(0?[1-9]|[12]\d|3[01])\2(?:19|20)?\d\d(?![\w/-])")
_MONTH_FIRST = ("US", "PH")
# Those who write the year first have no custom for the rest.
_NO_CUSTOM = frozenset({"hu", "ja", "ko", "zh"})

#: How many of a page's dates can only have the day first, and how many only the month.
Orders = tuple[int, int]


def day_first(document: Document, url: str | None, siblings: Iterable[Orders] = ()) -> DayFirst:
    """Go by the other dates of the page and of its siblings, and where there are none by its language and country."""

    @cache
    def decide() -> bool | None:
        days, months = map(sum, zip(orders_in(document), *siblings, strict=True))
        if not days and not months:
            return customary(locale_of(document, url))
        return days > months if max(days, months) >= _LEAD * min(days, months) else None

    return decide


@per_document
def orders_in(document: Document) -> Orders:
    lines = "\n".join(
        [block.text for block in document.blocks if len(block.text) <= _MAX_LINE and block.kind != "code"]
    )
    pairs = [(int(first), int(second)) for first, _, second in _NUMERIC.findall(lines)]
    return sum(first > 12 >= second for first, second in pairs), sum(second > 12 >= first for first, second in pairs)


def order_of(day: str, lines: Iterable[str]) -> Orders:
    """Count the dates that could be read either way, by the reading in which they are a known day."""
    dates = (next_date(line, 0, len(line)) for line in lines)
    readings = [[reading.isoformat() for reading in date.readings] for date in dates if date and len(date.readings) > 1]
    return sum(first == day[:10] for first, _ in readings), sum(second == day[:10] for _, second in readings)


def customary(locale: Locale) -> bool | None:
    """An English page that does not say where it is from has no custom."""
    if locale.language != "en":
        return None if locale.language in _NO_CUSTOM else True
    return None if locale.country in (None, "CA") else locale.country not in _MONTH_FIRST
