"""Lays rows out as a table that a spreadsheet opens as it is, and writes that as CSV."""

import csv
import io
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from decimal import Decimal, InvalidOperation
from typing import Any, BinaryIO

import orjson

from crawler.tools.analysis.sheets import as_text
from crawler.tools.export.columns import AMOUNTS, DATES, Spool, moment

#: A record's lists would not fit into a cell.
PAGE_COLUMNS = ("url", "title", "text", "word_count", "language", "page_type", "fetched_at", "duplicate_of")
LONGEST_IN_EXCEL = 32_767

# A specification gets a column if this share of the products that have any have it. A shop of many kinds of goods has
# few that most products share.
_FREQUENT = 0.1
_MOST_SPECIFICATIONS = 60

Row = dict[str, Any]
Cell = str | bool | int | float | Decimal | datetime | None


def write_csv(rows: Iterable[Row], columns: Sequence[str], file: BinaryIO) -> list[str]:
    """Give what the user should know."""
    header, body = table(rows, columns)
    # Excel reads UTF-8 only after a byte order mark.
    text = io.TextIOWrapper(file, "utf-8-sig", "replace", newline="")
    # Where the separator is a semicolon, one that is not in quotes would start a cell, and that may be a formula.
    writer, long = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC), 0
    (writer if any(";" in name for name in header) else csv.writer(text)).writerow(map(as_text, header))
    for cells in body:
        writer.writerow(map(_in_csv, cells))
        long += sum(isinstance(cell, str) and len(cell) > LONGEST_IN_EXCEL for cell in cells)
    text.detach()
    return [f"{long:,} of the cells have more than the {LONGEST_IN_EXCEL:,} characters that Excel takes"] * bool(long)


def _in_csv(cell: Cell) -> object:
    return str(cell).lower() if isinstance(cell, bool) else as_text(cell) if isinstance(cell, str) else cell


def table(rows: Iterable[Row], columns: Sequence[str]) -> tuple[list[str], Iterator[list[Cell]]]:
    """Give the header and the cells. Frequent specifications get columns of their own, after the others."""
    frequent: dict[str, str] = {}
    if "specifications" in columns:
        rows, frequent = _with_frequent(rows)
    taken = {name.casefold() for name in columns}
    names = [f"{name} (specification)" if key in taken else name for key, name in frequent.items()]

    def cells(row: Row) -> list[Cell]:
        own, rest = dict[str, str](), []
        for name, value in _specifications(row).items():
            if name.casefold() in frequent and name.casefold() not in own:
                own[name.casefold()] = value
            else:
                rest.append(f"{name}: {value}")
        row = row | {"specifications": "\n".join(rest) or None} if isinstance(row.get("specifications"), dict) else row
        return [*(_cell(name, row.get(name)) for name in columns), *(_cell("", own.get(key)) for key in frequent)]

    return [*columns, *names], map(cells, rows)


def _with_frequent(rows: Iterable[Row]) -> tuple[Iterable[Row], dict[str, str]]:
    """Give the rows again, and the frequent names, by their folded case."""
    spool, counts, spellings, specified = Spool(), Counter[str](), dict[str, str](), 0
    for row in rows:
        spool.add(row)
        names = {name.casefold(): name for name in _specifications(row)}
        counts.update(list(names))
        specified += bool(names)
        for key, name in names.items():
            spellings.setdefault(key, name)
    least = max(_FREQUENT * specified, min(2, specified))
    return spool, {key: spellings[key] for key, count in counts.most_common(_MOST_SPECIFICATIONS) if count >= least}


def _specifications(row: Row) -> dict[str, str]:
    return found if isinstance(found := row.get("specifications"), dict) else {}


def _cell(column: str, value: Any) -> Cell:
    # A user's step may have put anything under these names.
    with suppress(ValueError, TypeError, AttributeError, InvalidOperation):
        if column in DATES:
            return moment(value)
        if column in AMOUNTS and Decimal(str(value)).is_finite():
            return Decimal(str(value))
        if column == "variants":
            value = "\n".join(" | ".join(filter(None, variant.values())) for variant in value) or None
    if value is None or isinstance(value, int | float):
        return value
    return value.replace("\0", "") if isinstance(value, str) else orjson.dumps(value).decode()
