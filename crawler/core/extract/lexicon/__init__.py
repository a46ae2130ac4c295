"""Loads the shipped word lists. Each is a TOML file, in this package or beside the only code that reads it."""

import re
import tomllib
from functools import cache
from importlib import resources
from typing import Any


@cache
def lexicon(name: str, package: str | None = None) -> dict[str, Any]:
    return tomllib.loads(resources.files(package or __name__).joinpath(f"{name}.toml").read_text("utf-8"))


@cache
def terms(name: str, key: str) -> frozenset[str]:
    """Give a list whose entries are parted by commas or line ends."""
    return frozenset(filter(None, map(str.strip, lexicon(name)[key].replace("\n", ",").split(","))))


@cache
def any_of(name: str, key: str) -> str:
    """Give a list as a regular expression that matches the longest entry it can."""
    return "|".join(map(re.escape, sorted(terms(name, key), key=lambda term: (-len(term), term))))
