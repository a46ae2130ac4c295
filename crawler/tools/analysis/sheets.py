"""Writes the lists of a crawl's content as CSV, one file for each kind of list on a site."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TextIO

from crawler.core.errors import SitemillError
from crawler.tools.analysis.lists import Record, Table, content_lists
from crawler.tools.analysis.sites import site_of

# Two lists are of one kind when they share this much of their fields. The rest are optional ones.
_SAME_FIELDS = 0.6
# A list is compared with this many of its site's files, which keeps a site of all-different tables linear.
_COMPARED = 200

_FORMULA = re.compile(r"\s*[=+@＝＋－＠-]|[\t\r\n]")
_UNSAFE_IN_NAME = re.compile(r"[^\w.]+")


@dataclass(slots=True)
class Sheet:
    name: str
    fields: frozenset[str]
    #: In the order in which they were first seen.
    columns: dict[str, None] = field(default_factory=dict)
    rows: int = 0


class _Sheets:
    def __init__(self) -> None:
        self.all: list[Sheet] = []
        self._by_kind: dict[tuple[str, str], list[Sheet]] = {}
        self._by_fields: dict[tuple[str, str, frozenset[str]], Sheet] = {}
        self._names = Counter[str]()

    def sheet_for(self, url: str, kind: str, table: Table) -> Sheet:
        site, fields = site_of(url), frozenset(name.removesuffix(" URL") for name in table)
        if (site, kind, fields) not in self._by_fields:
            known = self._by_kind.setdefault((site, kind), [])
            alike = (s for s in known[-_COMPARED:] if len(s.fields & fields) >= _SAME_FIELDS * len(s.fields | fields))
            if (sheet := next(alike, None)) is None:
                stem = _UNSAFE_IN_NAME.sub("-", f"{site[:100]}-{kind[:40]}").strip(".-").lower()
                self._names[stem] += 1
                sheet = Sheet(f"{stem}-{self._names[stem]}.csv", fields)
                known.append(sheet)
                self.all.append(sheet)
            self._by_fields[site, kind, fields] = sheet
        return self._by_fields[site, kind, fields]


def write_sheets(records: Callable[[], Iterable[Record]], folder: Path, *, are_chosen: bool = False) -> list[Sheet]:
    """``records`` is called twice: once to learn each file's columns, and once to write its rows."""
    sheets, pages = _Sheets(), set[str]()
    for url, kind, table in _lists(records(), are_chosen):
        pages.add(url)
        sheets.sheet_for(url, kind, table).columns |= dict.fromkeys(table)
    folder.mkdir(parents=True, exist_ok=True)
    for sheet in sheets.all:
        # Excel reads UTF-8 only after a byte order mark.
        with (folder / sheet.name).open("x", encoding="utf-8-sig", errors="replace", newline="") as file:
            _writer(file).writerow(map(as_text, ["page URL", *sheet.columns]))
    for url, kind, table in _lists(records(), are_chosen):
        # A crawl that is still running has added pages since.
        if url in pages and (sheet := sheets.sheet_for(url, kind, table)).columns:
            blank = [""] * len(next(iter(table.values())))
            with (folder / sheet.name).open("a", encoding="utf-8", errors="replace", newline="") as file:
                cells = zip([url] * len(blank), *[table.get(column, blank) for column in sheet.columns], strict=True)
                _writer(file).writerows(map(as_text, row) for row in cells)
            sheet.rows += len(blank)
    return [sheet for sheet in sheets.all if sheet.rows]


def as_text(cell: str) -> str:
    """Keep a spreadsheet from running a cell as a formula."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def _writer(file: TextIO) -> Any:
    # Where the separator is a semicolon, one that is not in quotes would start a cell, and that may be a formula.
    return csv.writer(file, quoting=csv.QUOTE_ALL)


def _lists(records: Iterable[Record], are_chosen: bool) -> Iterator[tuple[str, str, Table]]:
    for record in records:
        if "groups" not in record:
            raise SitemillError("this crawl was written with no groups step: use -a profile=full")
        yield from ((record["url"], *found) for found in content_lists(record, are_chosen=are_chosen))
