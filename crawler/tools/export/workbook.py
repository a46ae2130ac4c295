"""Writes rows as an Excel workbook, with real numbers and dates. No text ever becomes a formula, a link or a number."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime, time
from decimal import Decimal
from itertools import islice
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

from crawler.core.errors import missing_extra
from crawler.tools.export.columns import Spool, moment
from crawler.tools.export.sheet import LONGEST_IN_EXCEL, Cell, Row, table

try:
    import xlsxwriter
except ImportError:
    raise missing_extra("Export to .xlsx", "excel") from None

# A sheet has one more, for the header.
_ROWS_IN_A_SHEET = 1_048_575
# Excel's calendar is wrong before this day, and has no earlier year.
_FIRST_DAY = datetime(1900, 3, 1)
# In characters. The widest shows the start of a text, and leaves the next column in sight.
_NARROWEST, _WIDEST = 10, 50


def write_workbook(rows: Iterable[Row], columns: Sequence[str], name: str, file: BinaryIO) -> list[str]:
    """What does not fit into a cell goes on in further columns, and what does not fit a sheet on further sheets."""
    (header, body), spool, count = table(rows, columns), Spool(), 0
    parts, widths = [1] * len(header), [len(title) + 3 for title in header]
    for cells in body:
        if "fetched_at" in columns:
            with suppress(ValueError):
                cells[columns.index("fetched_at")] = moment(cells[columns.index("fetched_at")])
        split = [_parts(cell) for cell in cells]
        parts = list(map(max, parts, map(len, split)))
        widths = [max(width, len(str(cell)) + 1) for width, cell in zip(widths, cells, strict=True)]
        spool.add({"cells": split})
        count += 1
    places = [(column, part) for column, needed in enumerate(parts) for part in range(needed)]
    titles = [f"{header[column]} ({part + 1})" if part else header[column] for column, part in places]
    left = (row["cells"] for row in spool)
    with (
        TemporaryDirectory(prefix="sitemill-") as folder,
        xlsxwriter.Workbook(file, {"constant_memory": True, "tmpdir": folder, "use_zip64": True}) as book,
    ):
        writer = _Writer(book)
        for number, start in enumerate(range(0, count or 1, _ROWS_IN_A_SHEET), 1):
            sheet = book.add_worksheet(f"{name} ({number})" if start else name)
            for at, (column, _) in enumerate(places):
                sheet.set_column(at, at, min(max(widths[column], _NARROWEST), _WIDEST))
                writer.text(sheet, 0, at, titles[at], writer.bold)
            sheet.freeze_panes(1, 0)
            sheet.autofilter(0, 0, min(count - start, _ROWS_IN_A_SHEET), len(places) - 1)
            for row, split in enumerate(islice(left, _ROWS_IN_A_SHEET), 1):
                for at, (column, part) in enumerate(places):
                    writer.cell(sheet, row, at, split[column][part] if part < len(split[column]) else None)
    long = [title for title, needed in zip(header, parts, strict=True) if needed > 1]
    return [f"{title} has texts that are too long for a cell: they go on in the column {title} (2)" for title in long]


def _parts(cell: Cell) -> list[Cell]:
    if not isinstance(cell, str):
        return [cell]
    parts = list[Cell]()
    while cell:
        # Excel counts in UTF-16.
        fitting = cell[:LONGEST_IN_EXCEL].encode("utf-16-le")[: 2 * LONGEST_IN_EXCEL].decode("utf-16-le", "ignore")
        parts.append(fitting)
        cell = cell[len(fitting) :]
    return parts


class _Writer:
    def __init__(self, book: Any) -> None:
        self.bold = book.add_format({"bold": True})
        self._day, self._time = (book.add_format({"num_format": f"yyyy-mm-dd{rest}"}) for rest in ("", " hh:mm:ss"))
        self._amount = book.add_format({"num_format": "#,##0.00#"})

    def cell(self, sheet: Any, row: int, column: int, value: Cell) -> None:
        if isinstance(value, datetime) and value >= _FIRST_DAY:
            sheet.write_datetime(row, column, value, self._day if value.time() == time() else self._time)
        elif isinstance(value, str | datetime):
            self.text(sheet, row, column, str(value))
        elif isinstance(value, bool):
            sheet.write_boolean(row, column, value)
        elif value is not None:
            sheet.write_number(row, column, float(value), self._amount if isinstance(value, Decimal) else None)

    def text(self, sheet: Any, row: int, column: int, value: str, style: Any = None) -> None:
        sheet.write_string(row, column, value, style)
