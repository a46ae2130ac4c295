"""Loads the shipped word lists. Each is a TOML file, in this package or beside the only code that reads it."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from importlib import resources
from typing import Any


@cache
def lexicon(name: str, package: str | None = None) -> dict[str, Any]:
    return tomllib.loads(resources.files(package or __name__).joinpath(f"{name}.toml").read_text("utf-8"))


@cache
def terms(name: str, key: str) -> frozenset[str]:
    return entries(lexicon(name)[key])


def entries(listed: str) -> frozenset[str]:
    """Read a list whose entries are parted by commas or line ends."""
    return frozenset(filter(None, map(str.strip, listed.replace("\n", ",").split(","))))


def any_of(words: Iterable[str]) -> str:
    """Give a pattern for the longest of some words. Grouped by their first letters, few are tried at each place."""
    endings = defaultdict[str, list[str]](list)
    for word in sorted(words, key=lambda word: (-len(word), word)):
        endings[word[:1]].append(re.escape(word[1:]))
    groups = (f"{re.escape(first)}(?:{'|'.join(rest)})" for first, rest in endings.items())
    return f"(?:{'|'.join(groups)})"
