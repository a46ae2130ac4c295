"""A user's own types, each given by a word list or a pattern."""

import re
from collections.abc import Iterable, Iterator, Mapping

from crawler.core.lexicon.unspaced import CJK, THAI_AND_LAO
from crawler.core.lexicon.vocabulary import fold
from crawler.core.structure.entities.entity import Entity

# Scripts that are written without spaces are matched character by character.
_TOKEN = re.compile(rf"[{THAI_AND_LAO}{CJK}]|[^\W{THAI_AND_LAO}{CJK}]+|[+#&\n]")
_ALIASES = re.compile(r"[|\t]")

_Key = tuple[str, ...]


def key_of(text: str) -> _Key:
    """Reduce text to its words, without case, accents or punctuation."""
    return tuple([fold(token) for token in _TOKEN.findall(text) if token != "\n"])


class WordLists:
    """An entry is a name, and then its aliases after bars. The longest entry that matches wins."""

    def __init__(self, lists: Mapping[str, Iterable[str]]) -> None:
        self._entries: dict[_Key, tuple[str, str]] = {}
        self._longest: dict[str, int] = {}
        for kind, entries in lists.items():
            for entry in entries:
                names = [name for alias in _ALIASES.split(entry) if (name := " ".join(alias.split()).strip('"'))]
                for key in filter(None, map(key_of, names)):
                    self._entries.setdefault(key, (kind, names[0]))
                    self._longest[key[0]] = max(len(key), self._longest.get(key[0], 0))

    def find(self, text: str) -> Iterator[Entity]:
        if not self._entries:
            return
        tokens = list(_TOKEN.finditer(text))
        words = [fold(token[0]) for token in tokens]
        for first, start in enumerate(words):
            for size in range(min(self._longest.get(start, 0), len(words) - first), 0, -1):
                if entry := self._entries.get(tuple(words[first : first + size])):
                    yield Entity(
                        entry[0], tokens[first].start(), tokens[first + size - 1].end(), entry[1], "vocabulary"
                    )
                    break


class EntityPatterns:
    """The entity is the whole match. Its value is the group called ``value``, if the pattern has one."""

    def __init__(self, patterns: Mapping[str, str]) -> None:
        self._patterns: dict[str, re.Pattern[str]] = {}
        for kind, pattern in patterns.items():
            try:
                self._patterns[kind] = re.compile(pattern, re.M)
            except re.error as error:
                raise ValueError(f"the pattern for {kind} is not a regular expression: {error}") from None

    def find(self, text: str) -> Iterator[Entity]:
        for kind, pattern in self._patterns.items():
            for match in pattern.finditer(text):
                if found := match[0].strip():
                    start = match.start() + match[0].index(found)
                    yield Entity(kind, start, start + len(found), match.groupdict().get("value") or found, "pattern")
