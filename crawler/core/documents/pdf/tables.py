"""Takes a page's tables out of its text: first those with drawn cells, then those between rules, then bare ones."""

from collections.abc import Callable, Iterator
from itertools import pairwise

from crawler.core.documents.pdf.alignment import (
    NUMERIC,
    Row,
    aligned_rows,
    cells_from,
    cells_in,
    has_records,
    is_tabular,
    records_of,
    with_outer_rows,
)
from crawler.core.documents.pdf.grids import cells_of, grids_of, one_column_of, shading_edges, straightened
from crawler.core.documents.pdf.headings import CAPTION
from crawler.core.documents.pdf.lines import columns_of, flows_of, is_drawn_by_cell, rows_of
from crawler.core.documents.pdf.shapes import Block, Box, Cell, Drawing, Line, bounds, stretches

# In points: the rules of one table start and end this close to each other, and are at least this long.
_FLUSH, _SHORTEST = 6, 80


def take_tables(runs: list[Line], drawing: Drawing) -> tuple[list[Block], list[Line]]:
    """Give the tables, and the runs that are left."""
    page, (across, down) = _Page(runs, drawing), straightened(drawing.rules)
    page.take_grids(across, down, is_shading=False)
    page.take_frames(across)
    if shading := shading_edges(drawing):
        across, down = straightened(drawing.rules + shading)
        # The stripes of one table do not touch, so they are no grid.
        page.take_frames(across)
        page.take_grids(across, down, is_shading=True)
    page.take_bare(across)
    return page.tables, list(page.left)


class _Page:
    def __init__(self, runs: list[Line], drawing: Drawing) -> None:
        self.tables, self.left, self._drawing = list[Block](), dict.fromkeys(runs), drawing

    def take_grids(self, across: list[Box], down: list[Box], *, is_shading: bool) -> None:
        for grid in grids_of(across, down):
            if not (own := self._inside(grid)):
                continue
            rows = cells_of(grid, own) or (None if is_shading else one_column_of(grid, own))
            if rows and _has_columns(rows):
                self._take(cells_from(rows_of(own), sorted(rule.top for rule in grid.across)), own)
            elif rows and len(rows) > is_shading:
                head = self._head_above(grid, max(rows, key=len))
                edges = [cell.left for cell in max(rows, key=len)[1:]]
                self._take(([cells_in(head, edges)] if head else []) + _with_records(rows), head + own)

    def take_frames(self, across: list[Box]) -> None:
        for frame in _frames(across):
            for area, heights in _ruled_areas(frame, list(self.left)):
                if not (text := rows_of(self._inside(area))):
                    continue
                text = with_outer_rows(text, rows_of(run for run in self.left if run.shared_width(area) > 0))
                if is_tabular(text, heights, is_ruled=len(heights) > 2):
                    self._take(cells_from(text, heights), [run for row in text for run in row])

    def take_bare(self, across: list[Box]) -> None:
        flows = flows_of([run for run in self.left if not run.style.turned])
        for flow in flows:
            # A table may span the page's columns, and its own may look like columns of prose.
            if len(columns_of(flow)) > 1:
                self._take_aligned(flow, across, is_drawn_by_cell)
            for column in columns_of([run for run in flow if run in self.left]):
                self._take_aligned(column, across, bool)

    def _take_aligned(self, runs: list[Line], across: list[Box], is_sure: Callable[[list[Row]], bool]) -> None:
        for found in list(filter(is_sure, aligned_rows(rows := rows_of(runs)))):
            text = [row for row in with_outer_rows(found, rows[: rows.index(found[0])]) if row[0] in self.left]
            area = Box(*bounds(own := [run for row in text for run in row]))
            if not _is_chart(area, self._drawing):
                heights = [rule.top for rule in across if area.holds(rule) and rule.width > 0.8 * area.width]
                self._take(cells_from(text, heights), own)

    def _head_above(self, grid: Box, columns: list[Cell]) -> Row:
        """The names of the columns may stand outside their rules."""
        near = (run for run in self.left if 0 < grid.top - run.y < 2 * run.style.size and run.shared_width(grid) > 0)
        row = next(reversed(rows_of(near)), [])
        named = {cell for run in row for cell in columns if cell.left - 2 < run.left and run.right < cell.right + 2}
        return row if len(row) == len(named) >= max(2, len(columns) - 1) else []

    def _inside(self, area: Box) -> list[Line]:
        return [] if _is_chart(area, self._drawing) else [run for run in self.left if area.holds(run)]

    def _take(self, rows: list[list[Cell]], own: list[Line]) -> None:
        lines = [line for row in rows for cell in row for line in cell.lines]
        lines[0].order = min(run.order for run in own)
        self.tables.append(Block(*bounds(own), "table", lines, rows=rows))
        for run in own:
            del self.left[run]


def _is_chart(area: Box, drawing: Drawing) -> bool:
    """A table may have icons, and a frame with round corners, but no large curve."""
    return any(
        area.holds(curve)
        and 0.02 < curve.width * curve.height / (area.width * area.height + 1) < 0.8
        and curve.height > 30
        for curve in drawing.curves
    )


def _has_columns(rows: list[list[Cell]]) -> bool:
    """Tell whether numbers stand side by side in the cells, so that only some of the columns have rules."""
    lines = [line for row in rows for cell in row for line in cell.lines]
    pairs = [
        line
        for line in lines
        if any(
            b.left - a.right > line.style.size and NUMERIC.fullmatch(a.text) and NUMERIC.fullmatch(b.text)
            for a, b in pairwise(line.words)
        )
    ]
    return len(pairs) >= max(2, len(rows) / 2)


def _with_records(rows: list[list[Cell]]) -> list[list[Cell]]:
    """Some tables have rules between their columns, but none between their rows."""
    result, widest = [], max(rows, key=len)
    edges = [cell.left for cell in widest[1:]]
    for number, row in enumerate(rows):
        is_plain = len(row) == len(widest) and all(cell.rows == cell.columns == 1 for cell in row)
        band = rows_of(line for cell in row for line in cell.lines)
        is_head = number == 0 and len(rows) > 1
        if is_plain and not is_head and len(band) > (2 if len(rows) < 5 else 4) and has_records(band, edges):
            result += [cells_in([run for line in group for run in line], edges) for group in records_of(band, edges)]
        else:
            result.append(row)
    return result


def _frames(across: list[Box]) -> list[list[Box]]:
    """Group the rules that have the same ends, the longest first."""
    frames: list[list[Box]] = []
    for rule in (rule for rule in across if rule.width > _SHORTEST):
        for frame in frames:
            if abs(frame[0].left - rule.left) < _FLUSH and abs(frame[0].right - rule.right) < _FLUSH:
                frame.append(rule)
                break
        else:
            frames.append([rule])
    return sorted((frame for frame in frames if len(frame) > 1), key=lambda frame: -frame[0].width)


def _ruled_areas(frame: list[Box], runs: list[Line]) -> Iterator[tuple[Box, list[float]]]:
    """Yield each stretch of a frame that has no prose between its rules, and the heights of those."""
    left, _, right, _ = bounds(frame)
    near = [run for run in runs if run.left < right and run.right > left]
    heights = [frame[0].top]
    for above, below in pairwise(frame):
        band = rows_of(run for run in near if above.top < run.y < below.top)
        if _is_part(band, Box(left, above.top, right, below.top)):
            heights.append(below.top)
            continue
        yield from [(Box(left, heights[0], right, heights[-1]), heights)] if len(heights) > 1 else []
        heights = [below.top]
    yield from [(Box(left, heights[0], right, heights[-1]), heights)] if len(heights) > 1 else []


def _is_part(band: list[Row], area: Box) -> bool:
    """Tell whether the text between two rules can be rows of a table."""
    if not band:
        return area.height < 25
    runs = [run for row in band for run in row]
    left, _, right, _ = bounds(runs)
    if left < area.left - _FLUSH or right > area.right + _FLUSH:
        return False
    if len(band) > 15 and len(columns_of(runs)) > 1 and not is_drawn_by_cell(band):
        return False
    heights = [area.top, *(row[0].y for row in band), area.bottom]
    if any(below - above > 5 * runs[0].style.size for above, below in pairwise(heights)):
        return False
    if len(stretches((run.left, run.right) for run in runs)) > 1:
        return True
    if all(len(row) == 1 for row in band):
        is_cell = left > area.left + 0.15 * area.width and not CAPTION.match(runs[0].text)
        return is_cell or (
            len(band) == 1 and area.height < 2.6 * runs[0].style.size and runs[0].width < 0.7 * area.width
        )
    return not any(len(row) == 1 and row[0].width > 0.75 * area.width and row[0].left < left + 20 for row in band)
