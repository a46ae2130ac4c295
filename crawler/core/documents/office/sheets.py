"""Finds the tables on a sheet, and the lines of text above, between and below them."""

import re
from collections.abc import Iterator
from itertools import groupby, takewhile
from typing import NamedTuple

import anydoc

_NUMBER = re.compile(r"\W{0,3}\d[\d\s.,:/%-]*\W{0,3}")
_PERIOD = re.compile(r"(?:19|20)\d\d(?:[/–-]\d\d(?:\d\d)?)?")


class Slot(NamedTuple):
    #: None where another cell covers it.
    cell: anydoc.Cell | None
    is_filled: bool
    text: str


Row = list[Slot]


class Part(NamedTuple):
    rows: list[Row]
    header_rows: int


def parts_of(table: anydoc.Table) -> Iterator[Part | anydoc.Cell]:
    """Yield the tables, and the cells that stand alone, from the top."""
    grid = [[_slot(slot.cell) for slot in row] for row in table.grid]
    bands = [list(rows) for is_filled, rows in groupby(grid, lambda row: any(s.is_filled for s in row)) if is_filled]
    if not any(_width(row) > 1 for row in grid):
        yield Part([row for band in bands for row in band], table.header_rows)
        return
    rows, lines = list[Row](), list[Row]()
    for band in bands:
        first = min(_start(row) for row in band)
        titles = list(takewhile(lambda row: _is_line(row, first), band))  # noqa: B023
        lines, body = lines + titles, band[len(titles) :]
        if body and rows and not _starts_table(body, rows):
            # White space, and perhaps a label, between the groups of one table.
            rows, lines = rows + lines + body, []
        elif body:
            yield from _side_by_side(rows)
            yield from _cells(lines)
            rows, lines = body, []
    yield from _side_by_side(rows)
    yield from _cells(lines)


def _slot(cell: anydoc.Cell | None) -> Slot:
    blocks = cell.blocks if cell else []
    text = "".join([inline.text or "" for block in blocks for inline in block.content or ()]).strip()
    return Slot(cell, cell is None or bool(blocks), text)


def _width(row: Row) -> int:
    return sum(slot.is_filled and slot.cell is not None for slot in row)


def _start(row: Row) -> int:
    return next(index for index, slot in enumerate(row) if slot.is_filled)


def _is_line(row: Row, first: int) -> bool:
    """One cell further to the right heads the columns below it."""
    cell = row[_start(row)].cell
    return _width(row) == 1 and _start(row) == first and cell is not None and cell.row_span == 1


def _cells(lines: list[Row]) -> Iterator[anydoc.Cell]:
    return (slot.cell for row in lines for slot in row if slot.is_filled and slot.cell)


def _has_numbers(row: Row) -> bool:
    return any(_NUMBER.fullmatch(slot.text) and not _PERIOD.fullmatch(slot.text) for slot in row)


def _starts_table(band: list[Row], above: list[Row]) -> bool:
    """Its first row names columns: above numbers, in bold, or other columns than those of the table before."""
    if len(band) < 2 or _has_numbers(band[0]) or (len(above) == 1 and not _has_numbers(above[0])):
        return False
    ours, theirs = ({n for row in rows for n, slot in enumerate(row) if slot.is_filled} for rows in (band, above))
    return _has_numbers(band[1]) or ours != theirs or (_is_bold(band[0]) and not _is_bold(band[1]))


def _is_bold(row: Row) -> bool:
    inlines = (inline for slot in row if slot.cell for block in slot.cell.blocks for inline in block.content or ())
    return all(inline.style and inline.style.bold for inline in inlines)


def _side_by_side(rows: list[Row]) -> Iterator[Part]:
    """An empty column parts two tables if labels follow it. Otherwise it only sets numbers apart."""
    used = sorted({index for row in rows for index, slot in enumerate(row) if slot.is_filled})
    tables = list[list[int]]()
    for _, run in groupby(enumerate(used), lambda pair: pair[1] - pair[0]):
        columns = [column for _, column in run]
        is_own = len(columns) > 1 and not _has_numbers([slot for row in rows for slot in row[columns[0] :][:1]])
        if not tables or (is_own and len(tables[-1]) > 1):
            tables.append([])
        tables[-1] += columns
    for columns in tables:
        own = [[row[column] for column in columns if column < len(row)] for row in rows]
        own = [row for row in own if any(slot.is_filled for slot in row)]
        # A heading over several columns has theirs below it.
        depth = 2 if any(slot.cell is None for slot in own[0]) and len(own) > 2 and _has_numbers(own[2]) else 1
        yield Part(own, sum(1 for _ in takewhile(lambda row: not _has_numbers(row), own[: min(depth, len(own) - 1)])))
