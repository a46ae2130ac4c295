"""Lists that count in letters or in Roman numerals, by which a text refers to their items."""

import re

from crawler.core.dom.nodes import Element

_STYLE = re.compile(r"list-style(?:-type)?\s*:[^;]*?(?:(lower|upper)-(alpha|latin|roman)|decimal)")
_ROMAN = (1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"), (50, "l"), (40, "xl"), (10, "x")
_UNITS = (9, "ix"), (5, "v"), (4, "iv"), (1, "i")
# As in a browser, other numbers stay as they are.
_MAX_ROMAN = 3999


def counter_of(items: Element) -> str | None:
    if style := _STYLE.search(items.get("style").lower()):
        counter = "i" if style[2] == "roman" else "a"
        return style[1] and (counter.upper() if style[1] == "upper" else counter)
    return counter if (counter := items.get("type")) in ("a", "A", "i", "I") else None


def label(number: int, counter: str) -> str:
    written, rest = "", number
    if counter in "aA":
        while rest > 0:
            rest, letter = divmod(rest - 1, 26)
            written = chr(ord("a") + letter) + written
    elif 0 < number <= _MAX_ROMAN:
        for worth, letters in *_ROMAN, *_UNITS:
            count, rest = divmod(rest, worth)
            written += letters * count
    return (written.upper() if counter.isupper() else written) or str(number)
