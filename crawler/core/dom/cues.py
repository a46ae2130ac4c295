"""Reads ``cues.toml``: the classes that make an element worth a look, and the words of controls and labels."""

import tomllib
from functools import lru_cache
from importlib import resources

_DATA = tomllib.loads(resources.files(__package__).joinpath("cues.toml").read_text("utf-8"))
CUES: dict[str, str] = {name: cue for cue, names in _DATA["classes"].items() for name in names.split()}

WORDS: dict[str, frozenset[str]] = {name: frozenset(words.split()) for name, words in _DATA["words"].items()}
SYMBOLS: dict[str, str] = {entry[0]: entry[1:] for entry in _DATA["tex"]["symbols"].split()}


@lru_cache(maxsize=1024)
def cue_of(classes: str) -> str:
    """Name the list that has one of these classes. Any other class that speaks of icons gives ``maybe-icon``."""
    lower = classes.lower()
    if found := [CUES[name] for name in lower.split() if name in CUES]:
        # A class that only sets the element's lines says less than one that tells what it is.
        return min(found, key=("own_line", "verse").__contains__)
    return "maybe-icon" if "icon" in lower else ""
