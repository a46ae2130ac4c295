"""Tells data tables from layout tables, and lays a data table's cells out on a grid."""

from dataclasses import dataclass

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


@dataclass(frozen=True, slots=True)
class Cell:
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
        return headers, [row for row in rows[self.head :] if any(row)]


def data_table(document: Document, table: Element) -> Table | None:
    """Read a table, or give ``None`` if it only lays the page out."""
    if table.get("role") in ("presentation", "none") or table.holds("table") or document.role_of(table):
        return None
    children = list(document.children(table))
    groups = [
        [[cell for cell in document.children(row) if cell.tag in ("td", "th")] for row in document.children(section)]
        for section in children
        if section.tag in _SECTIONS
    ]
    cells = [cell for group in groups for row in group for cell in row]
    lengths = {c: sum(len(block.text) for block in document.blocks[c.first_block : c.end_block]) for c in cells}
    caption = next((child for child in children if child.tag == "caption"), None)
    grid = _grid(groups, lengths)
    if not grid or len(cells) < 2:
        return None
    is_data = (
        caption is not None
        or table.get("role") in ("grid", "table")
        or any(child.tag == "thead" for child in children)
        or _looks_like_data(table, grid, lengths)
    )
    return Table(table, caption, grid, _head(document, grid)) if is_data else None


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
                rows, columns = min(_span(element, "rowspan") or left, left), _span(element, "colspan") or 1
                if (room := room - rows * min(columns, len(lengths)) * (1 + lengths[element])) < 0:
                    return []
                cell = Cell(element, row, column, rows, min(columns, len(lengths)))
                for taken in places[row : row + rows]:
                    taken.update(dict.fromkeys(range(column, column + cell.columns), cell))
                column += cell.columns
    # A column in which no cell starts comes from a span that is too wide, such as colspan="100".
    used = sorted({cell.column for row_places in places for cell in row_places.values()})
    if len(used) * len(places) > _MAX_GROWTH * len(lengths):
        return []
    return [[row_places.get(column) for column in used] for row_places in places if row_places]


def _span(cell: Element, name: str) -> int:
    value = cell.get(name).strip()
    return int(value) if value.isdecimal() and len(value) < 6 else 1


def _head(document: Document, grid: list[list[Cell | None]]) -> int:
    for number, row in enumerate(grid):
        cells = [cell.element for cell in row if cell and cell.element.end_block > cell.element.first_block]
        if not cells or not all(_is_header(cell) or (not number and _is_bold(document, cell)) for cell in cells):
            return number
    return min(1, len(grid) - 1)


def _is_header(cell: Element) -> bool:
    section = cell.parent and cell.parent.parent
    return (cell.tag == "th" and cell.get("scope") != "row") or (section is not None and section.tag == "thead")


def _is_bold(document: Document, cell: Element) -> bool:
    texts = document.texts[cell.first_text : cell.end_text]
    return all(
        text.parent.tag in ("b", "strong") or (text.parent.parent or cell).tag in ("b", "strong") for text in texts
    )
