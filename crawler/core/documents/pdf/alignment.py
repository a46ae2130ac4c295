"""Finds the columns and rows of a table from the white space between its words."""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate, groupby, pairwise

from crawler.core.documents.pdf.headings import CAPTION
from crawler.core.documents.pdf.lines import MARKER, joined, line_of, rows_of
from crawler.core.documents.pdf.paragraphs import LEADER, is_code
from crawler.core.documents.pdf.shapes import Cell, Line, bounds, stretches

Row = list[Line]

NUMERIC = re.compile(r"[^\w]{0,3}\d[\d\s.,:/%–-]*[^\w]{0,2}[a-zA-Z]{0,2}\)?")

# In ems: the least space between two columns, and the most between two rows.
_GUTTER, _ROW_GAP = 0.5, 2.2
_SECTION = re.compile(r"[\dA-Z]{1,3}(?:\.\d+)*\.?")


def aligned_rows(rows: list[Row]) -> Iterator[list[Row]]:
    """Yield each stretch of rows through which the same gaps run."""
    start = 0
    while start < len(rows):
        end = _end_of_table(rows, start)
        # The first line may be a head that only happens to fit.
        candidates = (rows[first:end] for first in (start, start + 1) if end - first > 1)
        if table := next((candidate for candidate in candidates if is_tabular(candidate, [])), None):
            yield table
        start = end if table or end - start > 3 else start + 1


def _spans(rows: list[Row]) -> list[tuple[float, float]]:
    return stretches(((run.left, run.right) for row in rows for run in row), _GUTTER * rows[0][0].style.size)


def _end_of_table(rows: list[Row], start: int) -> int:
    spans, end, size = _spans(rows[start : start + 1]), start + 1, rows[start][0].style.size
    for index in range(start + 1, len(rows) if len(spans) > 1 else 0):
        row, above = rows[index], rows[index - 1]
        merged = stretches([*spans, *((run.left, run.right) for run in row)], _GUTTER * size)
        lost = sum(not any(a[1] <= c[1] < d[0] <= b[0] for c, d in pairwise(merged)) for a, b in pairwise(spans))
        gap = row[0].top - max(run.bottom for run in above)
        if gap > _ROW_GAP * size or lost > (len(spans) // 4 if len(row) > 1 else 0) or row[0].style.size > 1.2 * size:
            break
        spans = merged
        if len(row) > 1 or gap < 0 or (end == index and gap < 0.7 * size and row[0].left > spans[0][1]):
            end = index + 1
        elif index - end > 3:
            break
    return end


def is_tabular(rows: list[Row], rules: list[float], *, is_ruled: bool = False) -> bool:
    """Tell a table from a list, a table of contents, a listing and stretched prose."""
    edges, runs = _edges(rows), [run for row in rows for run in row]
    rows = [
        sorted((run for row in group for run in row), key=lambda run: run.left) for group in _groups(rows, edges, rules)
    ]
    filled = [{bisect(edges, run.x) for run in row} for row in rows]
    full = [row for row, columns in zip(rows, filled, strict=True) if len(columns) > 1]
    columns = sum(count > 1 for count in Counter(column for columns in filled for column in columns).values())
    has_head = all(run.style.bold for run in rows[0]) and not any(run.style.bold for run in rows[-1])
    if columns < 2 or len(full) < (2 if is_ruled or has_head or columns > 2 else 3):
        return False
    if any(LEADER.search(run.text) for run in runs) or sum(map(is_code, runs)) > 0.9 * len(runs):
        return False
    if _is_prose(runs, edges):
        return False
    if is_ruled:
        return True
    marked = sum(bool(MARKER.fullmatch(row[0].text) or _SECTION.fullmatch(row[0].text)) for row in full)
    numbers = [int(row[-1].text) for row in full if row[-1].text.isdecimal() and len(row[-1].text) < 5]
    is_contents = len(numbers) == len(full) > 3 and numbers == sorted(numbers) and columns <= 2 + bool(marked)
    is_contents = is_contents and sum(len(run.text) for run in runs) > 16 * len(full)
    is_list = columns == 2 and marked > 0.6 * len(full) and not all(NUMERIC.fullmatch(row[-1].text) for row in full[1:])
    is_list = is_list and not (has_head and len(filled[0]) > 1 and rows[0][0].text[1:].isalpha())
    # The gaps of stretched lines are narrow, and meet only by chance.
    gaps = sorted((b.left - a.right) / a.style.size for row in full for a, b in pairwise(row) if b.left > a.right)
    is_stretched = len(full) < 4 and (not gaps or gaps[len(gaps) // 2] < 1.3)
    # Numbers that are scattered and have no names are the labels of a chart.
    least = 0.8 if all(NUMERIC.fullmatch(run.text) for run in runs) else 0.55
    return not (is_contents or is_list or is_stretched) and sum(map(len, filled)) > least * len(rows) * (len(edges) + 1)


def _is_prose(runs: list[Line], edges: list[float]) -> bool:
    """Columns of prose are drawn one after the other, and their lines start in the middle of sentences."""
    columns = [bisect(edges, run.left + 1) for run in sorted(runs, key=lambda run: run.order)]
    is_drawn_down = sum(a > b for a, b in pairwise(columns)) < len(runs) / (len(edges) + 1) / 4
    return is_drawn_down and sum(run.text[0].islower() and " " in run.text for run in runs) > 0.4 * len(runs)


def _edges(rows: list[Row]) -> list[float]:
    """Find the borders between columns. A run that lies over several runs of other rows spans their columns."""
    widest = sorted(rows, key=len, reverse=True)
    spans = _spans(widest[:1])
    for run in (run for row in widest[1:] for run in row):
        if sum(run.left < end and start < run.right for start, end in spans) < 2:
            spans = stretches([*spans, (run.left, run.right)])
    # A heading that is set off from its column's text makes no column of its own.
    users = [{n for n, row in enumerate(rows) for run in row if start <= run.x <= end} for start, end in spans]
    edges, held = [], set[int]()
    for index, (left, right) in enumerate(pairwise(spans)):
        a, b = users[index], users[index + 1]
        edge, held = (left[1] + right[0]) / 2, held | a
        # The gap of a stretched line has more lines that run through it than that stop at it.
        crossing = sum(run.left < left[1] and right[0] < run.right for row in rows for run in row)
        if (held & b or min(len(a), len(b)) > 1 or 0 not in a | b) and crossing <= max(1, min(len(a), len(b))):
            edges.append(edge)
            held = set()
    return edges


def with_outer_rows(table: list[Row], rows: list[Row]) -> list[Row]:
    """Add the rows that fit a table's columns, above its first rule and below its last."""
    edges, size = _edges(table), table[0][0].style.size
    if not edges:
        return table
    starts = [run.left for row in table for run in row] if len(edges) > 1 else []

    # A heading may be wider than the text of its column.
    extents = [
        bounds(own)[::2]
        for column in range(len(edges) + 1)
        if (
            own := [
                r for row in table for r in row if bisect(edges, r.left + 2) == column == bisect(edges, r.right - 2)
            ]
        )
    ]

    def is_in_column(run: Line) -> bool:
        is_within = bisect(edges, run.left + 2) == bisect(edges, run.right - 2)
        return is_within or (run.width < 12 * size and sum(run.left < b and a < run.right for a, b in extents) < 2)

    def fitting(last: Row, others: list[Row]) -> Iterator[Row]:
        lines, columns = list[Row](), set[int]()
        for row in others:
            step, parts = (
                abs(row[0].base - last[0].base) / size,
                [p for run in row for p in _parted(run, edges, starts)],
            )
            is_in_columns = all(map(is_in_column, parts))
            # Some space of a sentence often falls where a column starts.
            is_in_columns &= len(parts) == len(row) or not (row[0].text[0].islower() or row[-1].text.endswith("."))
            # The upper lines of headings, one of which may span columns, and the last lines of cells.
            is_rest = not lines and step < 1.7 and row[0].left > edges[0] and row[0].style.size == last[0].style.size
            is_rest = is_rest and (row[0].base > last[0].base or not row[-1].text.endswith("."))
            is_alike = abs(row[0].style.size - size) < 0.25 * size
            if (
                step > (1.7 if lines else 2.8)
                or not is_alike
                or not (is_in_columns or is_rest)
                or CAPTION.match(row[0].text)
            ):
                return
            lines.append(last := row)
            columns.update(bisect(edges, run.x) for run in parts)
            if is_rest or len(columns) >= max(2, len(edges) / 2):
                yield from lines
                lines, columns = [], set()

    above = [row for row in reversed(rows) if row[0].base < table[0][0].base - size / 2]
    below = [row for row in rows if row[0].base > table[-1][0].base + size / 2]
    return [*reversed(list(fitting(table[0], above))), *table, *fitting(table[-1], below)]


def cells_from(rows: list[Row], rules: list[float]) -> list[list[Cell]]:
    """Make the cells of a table that has rules across it at these heights, or none."""
    edges = _edges(rows)
    starts = [run.left for row in rows for run in row]
    rows = [[part for run in row for part in _parted(run, edges, starts)] for row in rows]
    return [cells_in([run for row in group for run in row], edges) for group in _groups(rows, edges, rules)]


def _parted(run: Line, edges: list[float], starts: list[float]) -> Iterator[Line]:
    """Cut a run that only seems to span columns, since its cells are so close to each other."""
    first, last = bisect(edges, run.left + 2), bisect(edges, run.right - 2)
    cuts = [
        index
        for index, (a, b) in enumerate(pairwise(run.words if last > first else ()), 1)
        if any(abs(start - b.left) < 1 for start in starts)
        or (b.left - a.right > 0.36 * run.style.size and bisect(edges, a.x) < bisect(edges, b.x))
    ]
    if len(cuts) != last - first or not cuts:
        yield run
    else:
        yield from (line_of(run.words[start:end], run.order) for start, end in pairwise([0, *cuts, len(run.words)]))


def _groups(rows: list[Row], edges: list[float], rules: list[float]) -> list[list[Row]]:
    """Give the lines of each row of a table."""
    bands = [list(band) for _, band in groupby(rows, lambda row: bisect(rules, row[0].y))]
    groups = []
    for number, band in enumerate(bands):
        is_bold_head = number == 0 and len(bands) > 1 and _is_bold(band) and not _is_bold(bands[1])
        is_head = is_bold_head or (number == 0 and len(bands) > 1 and len(band) < 5)
        is_one = is_bold_head or ((is_head or len(bands) > 3) and not has_records(band, edges))
        groups += _head_rows(band, edges) if is_one and is_head else [band] if is_one else records_of(band, edges)
    return groups


def _is_bold(band: list[Row]) -> bool:
    return all(run.style.bold for row in band for run in row)


def _head_rows(band: list[Row], edges: list[float]) -> list[list[Row]]:
    """A heading over several columns has a row of its own."""
    spanning = [n for n, row in enumerate(band) if any(bisect(edges, r.left) != bisect(edges, r.right) for r in row)]
    cut = spanning[-1] + 1 if spanning else 0
    return [part for part in (band[:cut], band[cut:]) if part]


def has_records(band: list[Row], edges: list[float]) -> bool:
    """Tell whether the lines between two rules are rows of their own. Numbers do not wrap."""
    full = [row for row in band if len(row) > 1 and bisect(edges, row[0].left + 1) == 0]
    numbers = Counter(bisect(edges, run.x) for row in full for run in row if NUMERIC.fullmatch(run.text))
    return max(numbers.values(), default=0) > 1 or (len(full) > 4 and len(full) == len(band) and len(edges) > 1)


def records_of(band: list[Row], edges: list[float]) -> list[list[Row]]:
    """Join each line that only continues cells to the row above."""
    size, parts = band[0][0].style.size, _drawn_together(band)
    steps = [b[0].base - a[0].base for a, b in pairwise(band)]
    tight = min((step for step in steps if step > 0.8 * size), default=size) + 0.25 * size
    # Either space sets the rows apart, or each starts in the first column.
    is_spaced = sum(step > tight for step in steps) >= max(2, len(steps) / 6) and tight < 1.9 * size
    groups, held = list[list[Row]](), set[int]()
    for part in parts:
        runs = [run for row in part for run in row]
        columns = {bisect(edges, run.left + 1) for run in runs}
        step = part[0][0].base - groups[-1][-1][0].base if groups else 0
        is_full = len(columns) > 1 and any(
            NUMERIC.fullmatch(r.text) and bisect(edges, r.left + 1) in held for r in runs
        )
        if step < 0.8 * size:
            is_new = not groups
        elif is_spaced:
            # Where that space is slight, some rows seem to have none.
            opens = step > tight - 0.15 * size and len(columns) > 1 and not runs[0].text[0].islower()
            is_new = step > tight or ((is_full or opens) and 0 in columns)
        else:
            wraps = runs[0].text[0].islower() and len(columns) < len(held)
            is_new = step > 1.7 * size or (0 in columns and not wraps) or is_full
        if is_new:
            groups.append([])
            held = set()
        groups[-1] += part
        held |= columns
    return groups


def _drawn_together(band: list[Row]) -> list[list[Row]]:
    """Most files draw a table cell by cell, so no row ends while one of its cells has lines to come."""
    firsts = list(accumulate((min(run.order for run in row) for row in reversed(band)), min))[::-1]
    lasts = list(accumulate((max(run.order for run in row) for row in band), max))
    cuts = [0, *(index for index in range(1, len(band)) if lasts[index - 1] < firsts[index]), len(band)]
    parts = [band[start:end] for start, end in pairwise(cuts)]
    # Others draw it column by column, or its numbers after its words.
    is_by_cell = max(map(len, parts)) <= max(3, len(band) / 2) and not any(map(_has_numbers, parts))
    return parts if is_by_cell else [[row] for row in band]


def _has_numbers(rows: list[Row]) -> bool:
    return sum(len(row) > 1 and bool(NUMERIC.fullmatch(row[-1].text)) for row in rows) > 2


def cells_in(runs: list[Line], edges: list[float]) -> list[Cell]:
    reach = {
        run: (bisect(edges, min(run.left + 2, run.x)), bisect(edges, max(run.right - 2, run.x)) + 1) for run in runs
    }
    spans = {int(start): int(end) for start, end in stretches(reach.values())}
    left, top, right, bottom = bounds(runs)
    borders, cells, column = [left, *edges, right], [], 0
    while column <= len(edges):
        end = spans.get(column, column + 1)
        lines = [joined(row) for row in rows_of(run for run in runs if column <= reach[run][0] < end)]
        cells.append(Cell(borders[column], top, borders[end], bottom, lines, column, end - column))
        column = end
    return cells
