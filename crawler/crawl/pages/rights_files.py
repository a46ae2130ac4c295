"""Reads what a site's robots.txt and tdmrep.json say of the rights to each of its paths."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import unquote

from crawler.core.metadata.rights import Statement, signals

_SCOPED = re.compile(r"([/*]\S*)?\s*(.*)", re.S)
# An escaped slash is no slash.
_ESCAPED_SLASH = re.compile("%2f", re.I)


def matches(pattern: str, path: str) -> bool:
    """Match as robots.txt does: from the start, with ``*`` for anything and ``$`` for the end. It never backtracks."""
    first, *others = map(_plain, pattern.removesuffix("$").split("*"))
    path, at = _plain(path), len(first)
    if not path.startswith(first):
        return False
    if pattern.endswith("$"):
        if not others:
            return path == first
        if not path[at:].endswith(last := others.pop()):
            return False
        path = path[: len(path) - len(last)]
    for part in others:
        if (found := path.find(part, at)) < 0:
            return False
        at = found + len(part)
    return True


def _plain(path: str) -> str:
    return unquote(_ESCAPED_SLASH.sub("%252F", path))


@dataclass(frozen=True, slots=True)
class ContentSignals:
    """The ``Content-Signal`` lines of one robot's group. A line may start with a path."""

    lines: list[str]

    def statements(self, path: str) -> Iterator[Statement]:
        """For each use the longest path decides, and among equals a refusal."""
        scoped = (match.groups("") for line in self.lines if (match := _SCOPED.match(line)))
        said = [(-len(scope), ok, use) for scope, rest in scoped if matches(scope, path) for use, ok in signals(rest)]
        answers = {use: allowed for _, allowed, use in sorted(said, reverse=True)}
        if value := ", ".join(f"{use}={'yes' if answers[use] else 'no'}" for use in sorted(answers)):
            yield Statement("robots.txt", "content-signal", value)


@dataclass(frozen=True, slots=True)
class TdmRules:
    rules: list[dict[str, object]]

    @classmethod
    def read(cls, text: str) -> "TdmRules":
        """Many sites answer any path with a page. That, like any other fault, says nothing."""
        with suppress(ValueError, RecursionError):
            found = json.loads(text)
            return cls([rule for rule in (found if isinstance(found, list) else [found]) if isinstance(rule, dict)])
        return cls([])

    def statements(self, path: str) -> Iterator[Statement]:
        """The first rule that matches decides, and not the longest."""
        for rule in self.rules:
            if isinstance(location := rule.get("location"), str) and matches(location, path):
                for name in "tdm-reservation", "tdm-policy":
                    if isinstance(value := rule.get(name), str | int):
                        yield Statement.of("tdmrep.json", name, str(int(value) if isinstance(value, int) else value))
                return
