"""Checks and writes the lines of a crontab."""

import re
import shlex
from collections.abc import Sequence

from crawler.core.errors import SitemillError

_NICKNAMES = ("@hourly", "@daily", "@midnight", "@weekly", "@monthly", "@yearly", "@annually", "@reboot")
_MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_DAYS = "sun|mon|tue|wed|thu|fri|sat"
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
    for word, (name, low, high, names) in zip(words, _FIELDS, strict=True):
        value = f"(?:{'|'.join(f'0?{number}' for number in range(low, high + 1))}{'|' + names if names else ''})"
        item = rf"(?:(?:\*|{value}-{value})(?:/0*[1-9]\d*)?|{value})"
        if not re.fullmatch(f"{item}(?:,{item})*", word):
            raise SitemillError(f"when has {word!r} for the {name}, which goes from {low} to {high}")
    return " ".join(words)


def cron_line(when: str, command: Sequence[str]) -> str:
    if any("\n" in word for word in command):
        raise SitemillError("a crontab cannot name a path that has a line break in it")
    # To cron, a percent sign ends the command.
    return f"{when} " + shlex.join(command).replace("%", r"\%")
