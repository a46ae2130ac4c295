"""What is special about tables: headers, and cells that span rows and columns."""

from collections.abc import Hashable, Iterator, Sequence

from crawler.core.dom.nodes import Element
from crawler.core.dom.visible_text import VisibleText
from crawler.core.layout.shapes import Shapes
from crawler.core.structure.groups.model import IMAGE, Field, Group, Value

# Wider than any table that is read by people, and a bound on what a huge colspan can cost.
_MAX_COLUMNS = 200
# The rows under a first row that are read to tell whether it is a header.
_SAMPLE = 8
_LONGEST_NAME = 60


def cells_of(row: Element, visible: VisibleText) -> list[Element]:
    return [cell for cell in visible.document.children(row) if cell.tag == "td" or cell.tag == "th"]


def split_header(body: Element, rows: list[Element], visible: VisibleText) -> tuple[Element | None, list[Element]]:
    """Part the row that names the columns from the rows that hold data. Repeats of the header are left out."""
    if body.tag != "tbody":
        return None, []
    header, data = None, list[Element]()
    for row in rows:
        if not all(cell.tag == "th" for cell in visible.children(row)):
            data.append(row)
        elif not data and visible.pieces(row) > 1:
            header = row
    if header is None and body.parent is not None:
        head = next(visible.document.children(body.parent))
        while head.tag not in ("thead", "tbody"):
            head = visible.document.elements[head.end]
        if head.tag == "thead":
            header = next(reversed(visible.children(head)), None)
    if header is None and len(data) > 2 and _reads_as_header(data[0], data[1 : _SAMPLE + 1], visible):
        header = data.pop(0)
    return header, data


def _reads_as_header(first: Element, rows: list[Element], visible: VisibleText) -> bool:
    """A header of plain cells is bold or named as one, or has only words where the rows below have numbers."""

    def bold(row: Element) -> bool:
        holders = (visible.node_at(visible.span(cell)[0])[0].parent for cell in visible.children(row))
        return all(e.tag in ("b", "strong", "th") or (e.parent and e.parent.tag in ("b", "strong")) for e in holders)

    def named(row: Element) -> bool:
        return any("head" in element.classes.lower() for element in (row, *visible.children(row)[:1]))

    def coded(row: Element) -> list[bool]:
        texts = (visible.text[slice(*visible.span(cell))] for cell in cells_of(row, visible))
        return [any(character.isdigit() or character == "@" for character in text[:_LONGEST_NAME]) for text in texts]

    spans = [visible.span(cell) for cell in visible.children(first)]
    if len(spans) < 2 or any(end - start > _LONGEST_NAME for start, end in spans):
        return False
    if any(marked(first) and not any(map(marked, rows)) for marked in (bold, named)):
        return True
    own, below = coded(first), [coded(row) for row in rows]
    # Two columns are as often labels and their values, where the first value need not be like the others.
    enough = len(own) > 2 or len(rows) > 2
    return (
        enough and not any(own) and any(all(column) for column in zip(*below, own and [True] * len(own), strict=False))
    )


def row_templates(rows: list[Element], visible: VisibleText, shapes: Shapes) -> list[Hashable]:
    """Rows are alike when they fill as many columns. Rows of one cell are alike when their cells are."""
    kinds = list[Hashable]()
    for cells in _placed(rows, visible):
        if len(cells) == 1:
            index = next(iter(cells.values())).index
            kinds.append(tuple(shapes.labels[index : min(index + 2, next(iter(cells.values())).end)]))
        else:
            kinds.append(len(cells))
    if len(set(kinds)) == 1 and _come_in_pairs(rows, visible):
        return [number % 2 for number in range(len(rows))]
    for number in range(1, len(rows)):
        if kinds[number] != kinds[number - 1] and _ends_grid(rows[number], rows[number - 1], visible, shapes):
            kinds[number] = kinds[number - 1]
    return kinds


def _come_in_pairs(rows: list[Element], visible: VisibleText) -> bool:
    """Two rows make one item when they fill other cells in turn, as a title's row and a row of details do."""
    filled = [tuple(visible.pieces(cell) > 0 for cell in cells_of(row, visible)) for row in rows[: 2 * _SAMPLE]]
    return len(filled) > 4 and filled[0] != filled[1] and filled[2:] == filled[:-2]


def _ends_grid(row: Element, above: Element, visible: VisibleText, shapes: Shapes) -> bool:
    """The last row of a grid has fewer cards than the row above it."""
    own, others = visible.children(row), visible.children(above)
    return len(own) < len(others) and all(
        is_card(cell, visible) and shapes.alike(others[0], cell) for cell in (*own, *others)
    )


def is_card(cell: Element, visible: VisibleText) -> bool:
    """A cell is a card if it has several lines or a picture. A number and its unit are one value."""
    return visible.text.find("\n", *visible.span(cell)) >= 0 or _image_in(cell, visible) is not None


def table_fields(group: Group, visible: VisibleText) -> list[Field]:
    """Make a field of each column. A cell that spans rows is a value of each of them."""
    rows = [record.elements[0] for record in group.records]
    columns: dict[int, dict[int, Value]] = {}
    for number, cells in enumerate(_placed(rows, visible)):
        for column, cell in cells.items():
            start, end = visible.span(cell)
            if start < end:
                columns.setdefault(column, {})[number] = Value(start, end, cell)
    names = _column_names(group.header, visible) if group.header else {}
    fields = {column: Field(names.get(column, ""), values) for column, values in columns.items()}
    for column, cell in next(_placed(rows, visible)).items():
        if column not in fields and _image_in(cell, visible):
            images = (_image_in(c[column], visible) if column in c else None for c in _placed(rows, visible))
            values = {number: Value(0, 0, image) for number, image in enumerate(images) if image}
            fields[column] = Field(names.get(column, IMAGE), values, IMAGE)
    return [fields[column] for column in sorted(fields)]


def _image_in(cell: Element, visible: VisibleText) -> Element | None:
    return next((e for e in visible.document.elements[cell.index : cell.end] if e.tag == "img"), None)


def _column_names(header: Element, visible: VisibleText) -> dict[int, str]:
    """Name each column by the cells above it, from the top: "2024 Sales"."""
    assert header.parent is not None
    above = [row for row in visible.children(header.parent) if row.index < header.index and visible.pieces(row) > 1]
    names: dict[int, dict[Element, str]] = {}
    for cells in _placed([*above[-2:], header], visible):
        for first, cell in cells.items():
            if text := " ".join(visible.text[slice(*visible.span(cell))].split()):
                for column in range(first, first + _span(cell, "colspan")):
                    names.setdefault(column, {})[cell] = text
    return {column: " ".join(parts.values())[:_LONGEST_NAME].rstrip(": ") for column, parts in names.items()}


def _placed(rows: Sequence[Element], visible: VisibleText) -> Iterator[dict[int, Element]]:
    """Yield each row's cells by their first column, with those that reach down from the rows above."""
    hanging: dict[int, tuple[Element, int]] = {}
    for row in rows:
        cells = {column: cell for column, (cell, _) in hanging.items()}
        hanging = {column: (cell, left - 1) for column, (cell, left) in hanging.items() if left > 1}
        column = 0
        for cell in cells_of(row, visible):
            while column in cells:
                column += _span(cells[column], "colspan")
            if column >= _MAX_COLUMNS:
                break
            cells[column] = cell
            if (height := _span(cell, "rowspan")) > 1:
                hanging[column] = cell, height - 1
            column += _span(cell, "colspan")
        yield cells


def _span(cell: Element, name: str) -> int:
    if (written := cell.attr(name)) is None:
        return 1
    written = written.strip()[:4]
    number = max(1, int(written)) if written.isdecimal() else 1
    return min(number, _MAX_COLUMNS) if name == "colspan" else number
