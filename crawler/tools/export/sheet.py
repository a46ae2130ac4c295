"""Writes rows as CSV that a spreadsheet opens as it is."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, BinaryIO

import orjson

from crawler.tools.analysis.sheets import as_text

#: A record's lists would not fit into a cell.
PAGE_COLUMNS = ("url", "title", "text", "word_count", "language", "page_type", "fetched_at", "duplicate_of")
_LONGEST_IN_EXCEL = 32_767


def write_csv(rows: Iterable[dict[str, Any]], columns: Sequence[str], file: BinaryIO) -> Iterator[str]:
    """Write, and then yield what the user should know."""
    # Excel reads UTF-8 only after a byte order mark.
    text = io.TextIOWrapper(file, "utf-8-sig", "replace", newline="")
    # Where the separator is a semicolon, one that is not in quotes would start a cell, and that may be a formula.
    writer, long = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC), 0
    csv.writer(text).writerow(map(as_text, columns))
    for row in rows:
        writer.writerow(cells := [_cell(row.get(name)) for name in columns])
        long += sum(len(str(cell)) > _LONGEST_IN_EXCEL for cell in cells)
    text.detach()
    if long:
        yield f"{long:,} of the cells have more than the {_LONGEST_IN_EXCEL:,} characters that Excel takes"


def _cell(value: object) -> object:
    if value is None or type(value) in (int, float):
        return value
    return as_text(value.replace("\0", "") if isinstance(value, str) else orjson.dumps(value).decode())
