"""Finds the tables whose cells are drawn, with rules or with shading."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from crawler.core.documents.pdf.alignment import NUMERIC
from crawler.core.documents.pdf.lines import joined, rows_of, runs_of
from crawler.core.documents.pdf.shapes import Box, Cell, Drawing, Line, Word, bounds, stretches

# In points. Rules that are closer than this are one, and those that come this close meet.
_NEAR = 3.0
# With fewer of its cells filled, a grid is a chart's or an empty form's.
_FILLED = 0.3
_MAX_CELLS = 20_000
_WHITE = 0xFFFFFF


@dataclass(slots=True, eq=False)
class Grid(Box):
    across: list[Box]
    down: list[Box]


def straightened(rules: list[Box]) -> tuple[list[Box], list[Box]]:
    """Give the rules across and those down, each whole, though it was drawn cell by cell."""
    across = _whole([(rule.y, rule.left, rule.right) for rule in rules if rule.width > rule.height])
    down = _whole([(rule.x, rule.top, rule.bottom) for rule in rules if rule.width <= rule.height])
    return [Box(start, at, end, at) for at, start, end in across], [Box(at, start, at, end) for at, start, end in down]


def _whole(pieces: list[tuple[float, float, float]]) -> list[tuple[float, float, float]]:
    places = _places([at for at, _, _ in pieces])
    spans = defaultdict(list)
    for at, start, end in pieces:
        spans[places[bisect(places, at) - 1]].append((start, end))
    return [(at, *span) for at in places for span in stretches(spans[at], _NEAR) if span[1] - span[0] > 2 * _NEAR]


def _places(values: list[float]) -> list[float]:
    places: list[float] = []
    for value in sorted(values):
        places += [value] if not places or value > places[-1] + _NEAR else []
    return places


def shading_edges(drawing: Drawing) -> list[Box]:
    """Give the outlines of what is shaded. Word processors shade each line of a cell again."""
    edges = []
    fills = sorted((fill for fill in drawing.fills if fill[1] != _WHITE), key=lambda f: -f[0].width * f[0].height)
    outer = defaultdict[int, list[Box]](list)
    for box, colour in fills[:1000]:
        if not any(other.holds(box) for other in outer[colour]):
            outer[colour].append(box)
            edges += [Box(box.left, y, box.right, y) for y in (box.top, box.bottom)]
            edges += [Box(x, box.top, x, box.bottom) for x in (box.left, box.right)]
    return edges


def grids_of(across: list[Box], down: list[Box]) -> Iterator[Grid]:
    """Group the rules that meet, the smaller groups first."""
    groups: list[tuple[set[Box], list[Box]]] = []
    heights = [rule.top for rule in across]
    for rule in down:
        near = across[bisect(heights, rule.top - _NEAR) : bisect(heights, rule.bottom + _NEAR)]
        met, uprights = {other for other in near if other.left - _NEAR <= rule.x <= other.right + _NEAR}, [rule]
        for group in [group for group in groups if not met.isdisjoint(group[0])]:
            groups.remove(group)
            met, uprights = met | group[0], uprights + group[1]
        groups += [(met, uprights)] if met else []
    grids = (Grid(*bounds([*met, *uprights]), list(met), uprights) for met, uprights in groups)
    yield from sorted(grids, key=lambda grid: (grid.width * grid.height, grid.top, grid.left))


def cells_of(grid: Grid, runs: list[Line]) -> list[list[Cell]] | None:
    """Lay the words out on a grid, if they look like a table there."""
    xs = _places([grid.left, *(rule.x for rule in grid.down), grid.right])
    ys = _places([grid.top, *(rule.y for rule in grid.across), grid.bottom])
    if len(xs) < 3 or len(ys) < 2 or len(xs) * len(ys) > _MAX_CELLS:
        return None
    owners = _owners(grid, xs, ys)
    words = defaultdict[tuple[int, int], list[Word]](list)
    crossing = 0
    for word in (word for run in runs for word in run.words):
        row, column = _slot(ys, word.y), _slot(xs, word.x)
        words[owners[row, column]].append(word)
        crossing += owners[row, _slot(xs, word.left + _NEAR)] != owners[row, _slot(xs, word.right - _NEAR)]
    # A row or a column in which no text starts is only space between the others.
    used_rows, used_columns = sorted({row for row, _ in words}), sorted({column for _, column in words})
    if len(used_columns) < 2 or crossing > 0.1 * sum(map(len, words.values())):
        return None
    extents = {owner: slot for slot, owner in owners.items()}
    rows: dict[int, list[Cell]] = {row: [] for row in used_rows}
    taken = set[tuple[int, int]]()
    for row in used_rows:
        for index, column in enumerate(used_columns):
            owner = owners[row, column]
            if (row, column) in taken:
                continue
            last_row, last_column = extents[owner] if owner == (row, column) and owner in words else (row, column)
            spanned = [
                [n for n in used_rows if row <= n <= last_row],
                [n for n in used_columns if column <= n <= last_column],
            ]
            taken.update((r, c) for r in spanned[0] for c in spanned[1])
            lines = lines_in(words.get((row, column), []))
            box = xs[column], ys[row], xs[last_column + 1], ys[last_row + 1]
            rows[row].append(Cell(*box, lines, index, len(spanned[1]), len(spanned[0])))
    is_plot = all(NUMERIC.fullmatch(run.text) for run in runs)
    is_filled = len(words) >= (0.8 if is_plot else _FILLED) * sum(map(len, rows.values()))
    has_pairs = any(sum(bool(cell.lines) for cell in row) > 1 for row in rows.values())
    return list(rows.values()) if is_filled and has_pairs else None


def one_column_of(grid: Grid, runs: list[Line]) -> list[list[Cell]] | None:
    """A box with several rules across it, and a line or two between each pair of them, is a table too."""
    ys = _places([rule.y for rule in grid.across if rule.width > 0.9 * grid.width])
    bands = [(top, bottom, [run for run in runs if top <= run.y < bottom]) for top, bottom in pairwise(ys)]
    is_plain = all(0 < len(own) == len(rows_of(own)) < 3 and not own[0].style.mono for *_, own in bands)
    if len(bands) < 4 or len(grid.down) < 2 or not is_plain or sum(len(own) for *_, own in bands) < len(runs):
        return None
    return [
        [Cell(grid.left, top, grid.right, bottom, [row[0] for row in rows_of(own)], 0)] for top, bottom, own in bands
    ]


def lines_in(words: list[Word]) -> list[Line]:
    return [joined(row) for row in rows_of(runs_of(words))]


def _slot(edges: list[float], at: float) -> int:
    return min(max(bisect(edges, at) - 1, 0), len(edges) - 2)


def _owners(grid: Grid, xs: list[float], ys: list[float]) -> dict[tuple[int, int], tuple[int, int]]:
    """Give each place on the grid the first place of its cell, which is a rectangle with no rule through it."""
    middles_x, middles_y = ([(a + b) / 2 for a, b in pairwise(edges)] for edges in (xs, ys))
    walls = {
        (row, bisect(xs, rule.x) - 1)
        for rule in grid.down
        for row in range(bisect(middles_y, rule.top), bisect(middles_y, rule.bottom))
    }
    floors = {
        (bisect(ys, rule.y) - 1, column)
        for rule in grid.across
        for column in range(bisect(middles_x, rule.left), bisect(middles_x, rule.right))
    }
    owners: dict[tuple[int, int], tuple[int, int]] = {}
    for row in range(len(middles_y)):
        for column in (column for column in range(len(middles_x)) if (row, column) not in owners):
            right, bottom = column + 1, row + 1
            while right < len(middles_x) and (row, right) not in walls and (row, right) not in owners:
                right += 1
            while bottom < len(middles_y) and not any(
                (bottom, c) in floors or (c > column and (bottom, c) in walls) for c in range(column, right)
            ):
                bottom += 1
            owners |= {(r, c): (row, column) for r in range(row, bottom) for c in range(column, right)}
    return dict(sorted(owners.items()))
