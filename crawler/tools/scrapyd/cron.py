"""Checks and writes the lines of a crontab."""

import re
import shlex
from collections.abc import Sequence

from crawler.core.errors import SitemillError

_NICKNAMES = ("@hourly", "@daily", "@midnight", "@weekly", "@monthly", "@yearly", "@annually", "@reboot")
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec"
_DAYS = "sun mon tue wed thu fri sat"
_FIELDS = (
    ("minute", 0, 59, ""),
    ("hour", 0, 23, ""),
    ("day", 1, 31, ""),
    ("month", 1, 12, _MONTHS),
    ("weekday", 0, 7, _DAYS),
)


def read_when(text: str) -> str:
    """Give cron's five fields, or one of its nicknames. cron would refuse a whole crontab for one bad line."""
    words = text.lower().split()
    if len(words) == 1 and (nickname := "@" + words[0].lstrip("@")) in _NICKNAMES:
        return nickname
    if len(words) != len(_FIELDS):
        raise SitemillError(f'when must be cron\'s five fields, such as "30 2 * * *", or "@daily", not {text!r}')
    return " ".join(_read_field(word, *field) for word, field in zip(words, _FIELDS, strict=True))


def _read_field(word: str, name: str, low: int, high: int, names: str) -> str:
    numbers = {text: number for number in range(low, high + 1) for text in (str(number), f"0{number}")}
    numbers |= {text: number for number, text in enumerate(names.split(), low)}
    value, items = f"(?:{'|'.join(numbers)})", []
    for item in word.split(","):
        if not (match := re.fullmatch(rf"(?:\*|({value})-({value}))(?:/(0*[1-9]\d*))?|{value}", item)):
            raise SitemillError(f"when has {word!r} for the {name}, which goes from {low} to {high}")
        if match[1] and (first := numbers[match[1]]) > (last := numbers[match[2]]):
            # cron has no range that wraps, such as 22-2, so its values are listed. Sunday is both 7 and 0.
            wrapped = [*range(first, high + (name != "weekday")), *range(low, last + 1)]
            item = ",".join(map(str, wrapped[:: int(match[3] or 1)]))
        items.append(item)
    return ",".join(items)


def cron_line(when: str, command: Sequence[str]) -> str:
    if any("\n" in word for word in command):
        raise SitemillError("a crontab cannot name a path that has a line break in it")
    # To cron, a percent sign ends the command.
    return f"{when} " + shlex.join(command).replace("%", r"\%")
