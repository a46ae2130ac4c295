"""Reads what a site's robots.txt and tdmrep.json say of the rights to each of its paths."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import unquote

from crawler.core.metadata.rights import RSL_FILE, Statement, as_signals, signals
from crawler.core.urls.resolving import join
from crawler.crawl.frontier.robots_txt import RobotsTxt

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
        if answers:
            yield Statement("robots.txt", "content-signal", as_signals(answers))


@dataclass(frozen=True, slots=True)
class RobotsRights:
    """All that a robots.txt says of rights to one robot."""

    said: RobotsTxt
    url: str

    def statements(self, path: str) -> Iterator[Statement]:
        """Of the ``Content-Usage`` lines, those with the longest path say all."""
        yield from ContentSignals(self.said.signals).statements(path)
        scoped = (match.groups("") for line in self.said.usages if (match := _SCOPED.match(line)))
        usages = [(len(scope or "/"), rest) for scope, rest in scoped if matches(scope, path)]
        longest = max(usages, default=(0, ""))[0]
        yield from (Statement.of("robots.txt", "content-usage", rest) for length, rest in usages if length == longest)
        files = (join(self.url, reference) for reference in self.said.licences if reference)
        yield from (Statement.of("robots.txt", RSL_FILE, url) for url in files if url)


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
