"""Finds what the pages of one folder have gained and lost against those of another."""

import heapq
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from crawler.core.text.words import count_words
from crawler.store.ledger.database import NAME, Ledger
from crawler.store.records.reader import records
from crawler.tools.report.lookup import RecordsByUrl
from crawler.tools.rules.trial import excerpt, is_gutted

# So many of the pages that changed most are listed, each with so many lines of either kind.
LISTED, _LINES = 500, 3


@dataclass(frozen=True, slots=True)
class PageChange:
    url: str
    title: str
    #: Its words in each folder, or ``None`` where it has no record.
    before: int | None
    after: int | None
    gained: int
    lost: int
    #: The longest lines of each kind.
    gained_lines: list[str]
    lost_lines: list[str]

    @property
    def is_gutted(self) -> bool:
        return self.before is not None and self.after is not None and is_gutted(self.before, self.before - self.after)


@dataclass(slots=True)
class Comparison:
    against: Path
    #: The steps that only the other folder's profile has.
    lost_steps: list[str]
    #: The pages that are ``same``, ``changed``, ``new`` or ``gone``, and those of the changed that are ``gutted``.
    pages: Counter[str] = field(default_factory=Counter)
    gained: int = 0
    lost: int = 0
    largest: list[PageChange] = field(default_factory=list)

    def __str__(self) -> str:
        pages = ", ".join(f"{self.pages[kind]:,} {kind}" for kind in ("changed", "new", "gone"))
        words = f"{self.gained:,} gained, {self.lost:,} lost"
        return f"Against {self.against}, pages: {pages}, {self.pages['same']:,} the same. Words: {words}."

    @property
    def warnings(self) -> Iterator[str]:
        if self.pages["gutted"]:
            yield f"Pages that have lost more than half of their words: {self.pages['gutted']:,}."
        if self.lost_steps:
            yield f"Steps that the profile no longer has: {', '.join(self.lost_steps)}."


def source_folder(out: Path) -> Path | None:
    """Find the crawl whose archive a folder was extracted from."""
    pointer = next(records(out), {}).get("warc") or {}
    folder = (out / pointer.get("file", NAME)).parent
    return folder if (folder / NAME).is_file() and folder.resolve() != out.resolve() else None


def compare(out: Path, against: Path) -> Comparison:
    steps = _steps(out)
    comparison = Comparison(against, [step for step in _steps(against) if step not in steps])

    def changes() -> Iterator[PageChange]:
        new, old = RecordsByUrl(out), RecordsByUrl(against)
        for url in sorted({*new, *old}):
            before, after = old.get(url), new.get(url)
            if before and after and before.get("text") == after.get("text"):
                comparison.pages["same"] += 1
                continue
            change = _change(url, before, after)
            comparison.pages["changed" if before and after else "new" if after else "gone"] += 1
            comparison.pages["gutted"] += change.is_gutted
            comparison.gained += change.gained
            comparison.lost += change.lost
            yield change

    comparison.largest = heapq.nlargest(LISTED, changes(), key=lambda change: change.gained + change.lost)
    return comparison


def _steps(out: Path) -> list[str]:
    with closing(Ledger(out)) as ledger:
        return list((ledger.fact("profile") or {}).get("pipelines", ()))


def _change(url: str, before: Mapping[str, Any] | None, after: Mapping[str, Any] | None) -> PageChange:
    """A line that is not the same in both counts as lost and as gained."""
    old, new = (Counter(str((record or {}).get("text") or "").split("\n")) for record in (before, after))
    gained, lost, had, has, stays = new - old, old - new, _words(old), _words(new), _words(old & new)
    return PageChange(
        url,
        str((after or before or {}).get("title") or ""),
        had if before else None,
        has if after else None,
        has - stays,
        had - stays,
        *([excerpt(line) for line in heapq.nlargest(_LINES, lines, key=len) if line] for lines in (gained, lost)),
    )


def _words(lines: Counter[str]) -> int:
    return count_words("\n".join(lines.elements()))
