"""Which pages an export takes."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import Any, Self

from crawler.core.errors import SitemillError
from crawler.crawl.frontier.scope import Patterns

PAGE_TYPES = ("article", "documentation", "forum", "product", "collection", "listing", "service")

_DATE = re.compile(r"(\d{4})(?:-(\d\d?)(?:-(\d\d?))?)?")


@dataclass(frozen=True, slots=True)
class Period:
    """Each end is a year, a month or a day in ISO 8601, and counts whole. An empty one is open."""

    first: str
    last: str

    @classmethod
    def read(cls, written: str) -> Self:
        first, dots, last = written.partition("..")
        period = cls(_end(first.strip(), written), _end((last if dots else first).strip(), written))
        if not (period.first or period.last):
            raise SitemillError("--published names no date")
        if period.last and period.first[: len(period.last)] > period.last:
            raise SitemillError(f"--published {written} ends before it starts")
        return period

    def has(self, published: object) -> bool:
        """A date counts as the page gives it, in its own time zone. A year or a month counts as its first day."""
        if not isinstance(published, str):
            return False
        day = f"{published}-01-01"[:10]
        return self.first <= day and day[: len(self.last)] <= self.last


def _end(text: str, written: str) -> str:
    if not text:
        return ""
    try:
        if parts := _DATE.fullmatch(text):
            day = date(*(int(part or 1) for part in parts.groups()))
            return day.isoformat()[: 1 + 3 * (parts.lastindex or 1)]
    except ValueError:
        pass
    raise SitemillError(f"--published takes FROM..TO, such as 2024-03-01..2024-06 or 2024.., and not {written!r}")


@dataclass(frozen=True, slots=True)
class Filters:
    types: tuple[str, ...] = ()
    languages: tuple[str, ...] = ()
    min_words: int = 0
    no_duplicates: bool = False
    patterns: Patterns = field(default_factory=lambda: Patterns.read(None, None))
    min_confidence: float = 0
    no_warnings: bool = False
    published: Period | None = None

    @property
    def options(self) -> list[tuple[str, str]]:
        """Each filter that is set, as it is written on a command line, with the key of the record that it reads."""
        include, exclude, period = self.patterns.include, self.patterns.exclude, self.published
        known = (
            ("--type", ",".join(self.types), "page_type"),
            ("--language", ",".join(self.languages), "language"),
            ("--min-words", self.min_words, "word_count"),
            ("--min-confidence", self.min_confidence, "confidence"),
            ("--no-warnings", self.no_warnings, "warnings"),
            ("--no-duplicates", self.no_duplicates, "duplicate_of"),
            ("--published", period and f"{period.first}..{period.last}", "metadata"),
            ("--include", include and include.pattern, "url"),
            ("--exclude", exclude and exclude.pattern, "url"),
        )
        return [(option if value is True else f"{option} {value}", key) for option, value, key in known if value]

    def admit(self, record: Mapping[str, Any]) -> bool:
        """Apply all filters but the one for duplicates, which needs the other pages."""
        return (
            (not self.types or record.get("page_type") in self.types)
            and (not self.languages or record.get("language") in self.languages)
            and (record.get("word_count") or 0) >= self.min_words
            and (record.get("confidence") or 0) >= self.min_confidence
            and not (self.no_warnings and record.get("warnings"))
            and (not self.published or self.published.has((record.get("metadata") or {}).get("published")))
            and self.patterns.admits(record.get("url") or "")
        )
