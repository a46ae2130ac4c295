"""Chooses the pages to export, and pairs each with the version that an index has already."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from crawler.core.errors import SitemillError
from crawler.crawl.frontier.scope import Patterns
from crawler.store.ledger.database import Ledger
from crawler.store.records.history import History, Record, Versions
from crawler.store.records.reader import records

PAGE_TYPES = ("article", "documentation", "forum", "product", "collection", "listing", "service")


@dataclass(frozen=True, slots=True)
class Filters:
    types: tuple[str, ...] = ()
    languages: tuple[str, ...] = ()
    min_words: int = 0
    no_duplicates: bool = False
    patterns: Patterns = field(default_factory=lambda: Patterns.read(None, None))

    @property
    def needs(self) -> dict[str, str]:
        """The keys that a record must have, each with the option that reads it."""
        wanted = (
            (self.types, "page_type", "--type"),
            (self.languages, "language", "--language"),
            (self.min_words, "word_count", "--min-words"),
            (self.no_duplicates, "duplicate_of", "--no-duplicates"),
        )
        return {key: option for value, key, option in wanted if value}

    def admit(self, record: Mapping[str, Any]) -> bool:
        return (
            (not self.types or record.get("page_type") in self.types)
            and (not self.languages or record.get("language") in self.languages)
            and (record.get("word_count") or 0) >= self.min_words
            and self.patterns.admits(record.get("url") or "")
        )


class Selection:
    def __init__(self, ledger: Ledger, filters: Filters, since: int | None) -> None:
        self.ledger, self.out, self.filters, self.since = ledger, ledger.out, filters, since
        self._history = History(ledger)
        if since is not None and since > self._history.round:
            raise SitemillError(f"{self.out} has no round {since}: its last is {self._history.round}")

    def pages(self) -> Iterator[Record]:
        """Yield the latest record of each page that passes the filters."""
        return filter(None, map(self._now, records(self.out)))

    def versions(self) -> Iterator[Versions]:
        """Yield the pages whose export differs from that after the round ``since``. With none, all are new."""
        if self.since is None:
            yield from (Versions(None, record, False) for record in self.pages())
            return
        # A page that has not changed stops being a duplicate when its original goes.
        unchanged = self.filters.no_duplicates and self._history.has_gone_or_come_since(self.since)
        for versions in self._history.since(self.since, unchanged=unchanged):
            then, now = versions.then, self._now(versions.now)
            then = then if then and self.filters.admit(then) and not self._is_duplicate(then, self.since) else None
            if (then or now) and (then != now or versions.has_returned):
                yield Versions(then, now, versions.has_returned)

    def require(self, record: Record, key: str, purpose: str) -> None:
        if key not in record:
            raise SitemillError(
                f"{purpose} needs the key {key!r}, which the record of {record.get('url')} lacks; to extract the "
                f"pages again, run: sitemill crawl warc -a path={self.out} -a out=NEW"
            )

    def _now(self, record: Record | None) -> Record | None:
        if record is None or not self.filters.patterns.admits(record.get("url") or ""):
            return None
        for key, option in self.filters.needs.items():
            self.require(record, key, option)
        return record if self.filters.admit(record) and not self._is_duplicate(record, self._history.round) else None

    def _is_duplicate(self, record: Record, round_: int) -> bool:
        """A page that has moved is written as a duplicate of its old self, and must not be lost with that."""
        original = self.filters.no_duplicates and record.get("duplicate_of")
        return bool(original) and self._history.had(str(original), round_)
