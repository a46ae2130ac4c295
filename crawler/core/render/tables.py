"""Tells data tables from layout tables, and lays a data table's cells out on a grid."""

from dataclasses import dataclass
from itertools import accumulate, pairwise

from msgspec import Struct

from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Element

# A cell of data is seldom longer than this, and has fewer blocks. A cell that holds an article is layout.
_CELL_LENGTH = 600
_CELL_BLOCKS = 8
# A table without headers is data only if this share of its cells has text.
_FILLED = 0.5
# Spans may make a table this many times as large as its cells are. Beyond that, a few tags could fill the memory.
_MAX_GROWTH = 20

_SECTIONS = ("thead", "tbody", "tfoot")
_SPANS = frozenset({"rowspan", "colspan", "aria-rowspan", "aria-colspan"})


class Cell(Struct, frozen=True):
    element: Element
    row: int
    column: int
    rows: int
    columns: int


@dataclass(frozen=True, slots=True)
class Table:
    element: Element
    caption: Element | None
    #: By row, then by column. A cell that spans several places is in each of them.
    grid: list[list[Cell | None]]
    #: How many of the first rows are headers.
    head: int

    def texts(self, document: Document) -> tuple[list[str], list[list[str]]]:
        """Give one header for each column, if there are any, and the rows below them."""
        texts = {
            element: "\n".join(
                [b.text for b in document.blocks[element.first_block : element.end_block] if not b.hidden]
            )
            for element in {cell.element for row in self.grid for cell in row if cell}
        }
        rows = [[texts[cell.element] if cell else "" for cell in row] for row in self.grid]
        headers = [" / ".join(filter(None, dict.fromkeys(column))) for column in zip(*rows[: self.head], strict=True)]
        # A row that has only the label of the rows below it says nothing that they do not.
        own = (not all(c.rows > 1 and c in below for c in row if c) for row, below in pairwise([*self.grid, []]))
        body = [row if is_own else [] for row, is_own in zip(rows, own, strict=True)][self.head :]
        return headers, [row for row in body if any(row)]


def data_table(document: Document, table: Element) -> Table | None:
    """Read a table, or give ``None`` if it only lays the page out."""
    if table.get("role") in ("presentation", "none") or document.role_of(table) not in ("", "tag"):
        return None
    children = list(document.children(table))
    sections = [child for child in children if child.tag in _SECTIONS] if table.tag == "table" else [table]
    groups = [[_parts(document, row, "td", "th") for row in _parts(document, section, "tr")] for section in sections]
    cells = [cell for group in groups for row in group for cell in row]
    first = table.first_block
    before = [0, *accumulate([len(block.text) for block in document.blocks[first : table.end_block]])]
    lengths = {cell: before[cell.end_block - first] - before[cell.first_block - first] for cell in cells}
    caption = next((child for child in children if child.tag == "caption"), None)
    grid = _grid(groups, lengths)
    if not grid or len(cells) < 2:
        return None
    head = _head(document, grid)
    if table.holds("table"):
        # Tables in tables are mostly layout. Only headers above short cells say otherwise.
        has_headers = head and len(set(grid[0])) > 1 and max(lengths.values()) <= _CELL_LENGTH
        return Table(table, caption, grid, head) if has_headers else None
    if table.tag != "table" and table.get("role") != "table" and not head:
        return None  # A grid of cards has these roles too.
    is_data = (
        caption is not None
        or table.get("role") in ("grid", "table")
        or any(child.tag == "thead" for child in children)
        or _looks_like_data(table, grid, lengths)
    )
    return Table(table, caption, grid, head) if is_data else None


def _parts(document: Document, whole: Element, *names: str) -> list[Element]:
    """List the rows of a section or the cells of a row. Those that only a role makes may lie in wrappers."""
    found, index = [], whole.index + 1
    while index < whole.end:
        element = document.elements[index]
        if (tag := document.tag_of(element)) in names:
            found.append(element)
        index = element.end if tag in names or tag == "table" else index + 1
    return found


def _looks_like_data(table: Element, grid: list[list[Cell | None]], lengths: dict[Element, int]) -> bool:
    has_long_cell = any(
        size > _CELL_LENGTH or cell.end_block - cell.first_block > _CELL_BLOCKS for cell, size in lengths.items()
    )
    full_rows = sum(len({cell.element for cell in row if cell and lengths[cell.element]}) > 1 for row in grid)
    if any(cell.tag == "th" for cell in lengths):
        return not has_long_cell or (full_rows > 1 and not table.holds("h1", "h2"))
    is_filled = sum(map(bool, lengths.values())) >= _FILLED * len(lengths)
    return full_rows > 1 and is_filled and not has_long_cell and not table.holds("h1", "h2", "pre", "form")


def _grid(groups: list[list[list[Element]]], lengths: dict[Element, int]) -> list[list[Cell | None]]:
    """Place the cells as HTML does. The grid is empty if its spans would make it out of all proportion."""
    room = _MAX_GROWTH * (len(lengths) + sum(lengths.values()))
    places: list[dict[int, Cell]] = []
    for group in groups:
        first = len(places)
        places += [{} for _ in group]
        for row, elements in enumerate(group, first):
            column, left = 0, len(places) - row
            for element in elements:
                while column in places[row]:
                    column += 1
                rows = columns = 1
                if not _SPANS.isdisjoint(element.attr_names):
                    rows = min(_span(element, "rowspan") or left, left)
                    columns = min(_span(element, "colspan") or 1, len(lengths))
                if (room := room - rows * columns * (1 + lengths[element])) < 0:
                    return []
                cell = Cell(element, row, column, rows, columns)
                for taken in places[row : row + rows]:
                    for place in range(column, column + columns):
                        taken[place] = cell
                column += columns
    # A column in which no cell starts comes from a span that is too wide, such as colspan="100".
    used = sorted({cell.column for row_places in places for cell in row_places.values()})
    if len(used) * len(places) > _MAX_GROWTH * len(lengths):
        return []
    return [[row_places.get(column) for column in used] for row_places in places if row_places]


def _span(cell: Element, name: str) -> int:
    value = (cell.get(name) or cell.get(f"aria-{name}")).strip()
    return int(value) if value.isdecimal() and len(value) < 6 else 1


def _head(document: Document, grid: list[list[Cell | None]]) -> int:
    for number, row in enumerate(grid):
        cells = [cell.element for cell in row if cell and cell.element.end_block > cell.element.first_block]
        if not cells or not all(_is_header(cell) or (not number and _is_bold(document, cell)) for cell in cells):
            return number
        if number and _labels_rows(row, grid[number + 1 : number + 2]):
            return number
    return min(1, len(grid) - 1)


def _labels_rows(row: list[Cell | None], below: list[list[Cell | None]]) -> bool:
    """Under the headers, one cell across the table, or one that reaches down beside data, names a group of rows."""
    cells = {cell for cell in row if cell}
    if any(_is_in_thead(cell.element) for cell in cells):
        return False
    beside = {cell for other in below for cell in other if cell}
    has_data = any(not _is_header(cell.element) for cell in beside)
    return has_data and (cells <= beside or len(cells) == 1)


def _is_header(cell: Element) -> bool:
    is_named = cell.tag == "th" or cell.get("role") == "columnheader"
    return (is_named and cell.get("scope") not in ("row", "rowgroup")) or _is_in_thead(cell)


def _is_in_thead(cell: Element) -> bool:
    section = cell.parent and cell.parent.parent
    return section is not None and section.tag == "thead"


def _is_bold(document: Document, cell: Element) -> bool:
    texts = document.texts[cell.first_text : cell.end_text]
    return all(
        text.parent.tag in ("b", "strong") or (text.parent.parent or cell).tag in ("b", "strong") for text in texts
    )
