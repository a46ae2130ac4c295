"""Reads a product's specifications: the rows of two cells, and the lines such as "Weight: 2 kg"."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from crawler.core.dom.nodes import Element
from crawler.core.structure.products.area import Area

_LONGEST_NAME, _MOST_WORDS, _LONGEST_VALUE = 50, 6, 300
# A longer line is a sentence with a lead-in.
_LINE_WORDS = 12
# A row with more lays out the page.
_MOST_BLOCKS = 20
# More are a catalogue or a chart.
_MOST = 200

_LINE = re.compile(rf"[-–•*·✓✔ ]*([^\W\d][^:：\n]{{0,{_LONGEST_NAME}}}?) ?(?::\s|：)\s*(\S[^\n]*)")
_NAMED = re.compile("spec|attribute|propert|charact|feature|data-?sheet|detail|technical", re.I)
_APART = re.compile(r"review|comment|rating|(?<![a-z])cart|shipping|delivery|modal|cookie|variations", re.I)
_FURNITURE = ("nav", "footer", "aside", "select", "button", "label")
_CONTROLS = ("input", "select", "textarea", "button")
# A class further out than this is about the whole product.
_MAX_CLIMB = 6
_MAX_CLASSES = 8


class Specification(NamedTuple):
    name: str
    value: str
    #: The blocks that have nothing but specifications.
    blocks: tuple[int, ...] = ()


def specifications(area: Area) -> list[Specification]:
    """List them in the page's order. Those outside the content must stand in a table or a list, or be called so."""
    found = sorted([*_rows(area), *_lines(area)], key=lambda pair: pair[0])
    return [pair for _, pair in found if _is_name(pair.name) and 0 < len(pair.value) <= _LONGEST_VALUE][:_MOST]


def _rows(area: Area) -> Iterator[tuple[int, Specification]]:
    document = area.document
    rows = [(box, cells) for box in document.boxes if (cells := _cells(box, area))]
    alike = Counter((row.tag, row.classes) for row, _ in rows)
    for row, (name, value) in rows:
        is_table = row.tag in ("tr", "dt")
        is_header = value.tag == "th" or (row.parent is not None and row.parent.tag == "thead")
        if is_header or value.holds("table", *_CONTROLS) or not (is_table or alike[row.tag, row.classes] > 1):
            continue
        if _is_product_s(row, area, is_table):
            blocks = tuple(range(row.first_block, value.end_block if row.tag == "dt" else row.end_block))
            texts = document.text_of(name).rstrip(":： "), document.text_of(value).replace("\n", "; ").lstrip(":： ")
            yield row.first_block, Specification(*texts, blocks)


def _cells(box: Element, area: Area) -> list[Element] | None:
    """Give a row's name and its value."""
    document = area.document
    if box.tag == "dt":
        values = (after for after in document.elements[box.end : box.end + 1] if after.tag == "dd")
        return next(([box, value] for value in values if value.end_block - box.first_block <= _MOST_BLOCKS), None)
    if box.end_block - box.first_block > (_MOST_BLOCKS if box.tag == "tr" else 2):
        return None
    cells = [cell for cell in islice(document.children(box), 9) if cell.end_text > cell.first_text]
    if box.tag == "tr":
        cells = [cell for cell in cells if len(cells) != 3 or document.text_of(cell) != ":"]
        return cells if len(cells) == 2 else None
    is_filled = len(cells) == 2 and (cells[0].first_text, cells[1].end_text) == (box.first_text, box.end_text)
    return cells if is_filled and cells[0].tag != "dt" and _is_pair(box, cells, area) else None


def _is_pair(box: Element, cells: list[Element], area: Area) -> bool:
    """Two boxes side by side may be anything, so a colon or a class must say what they are."""
    if cells[0].tag == "a" or cells[0].holds("a", "img"):
        return False
    if box.end_block - box.first_block == 2 and area.document.text_of(cells[0]).endswith((":", "：")):
        return True
    return box.tag != "p" and _is_named(box)


def _lines(area: Area) -> Iterator[tuple[int, Specification]]:
    """One such line among prose is a remark: "Note: …"."""
    matched: dict[int, list[re.Match[str] | None]] = {}
    for block in area.document.blocks:
        if (":" in block.text or "：" in block.text) and block.kind not in ("heading", "code"):
            matched[block.index] = [
                _LINE.fullmatch(line) if line.count(" ") < _LINE_WORDS else None for line in block.text.split("\n")
            ]
    counts = {index: sum(map(bool, lines)) for index, lines in matched.items()}
    for index, lines in matched.items():
        block = area.document.blocks[index]
        if not counts[index] or sum(counts.get(near, 0) for near in range(index - 1, index + 2)) < 2:
            continue
        if _is_product_s(block.element, area, is_table=block.kind == "item"):
            own = (index,) if all(lines) else ()
            yield from ((index, Specification(line[1], line[2].strip(), own)) for line in lines if line)


def _is_product_s(row: Element, area: Area, is_table: bool) -> bool:
    around = [row, *islice(row.ancestors(), _MAX_CLIMB)]
    inner = [box for box in around if not (area.headline_block and box.contains(area.headline_block.element))]
    if not area.is_own(row) or any(box.tag in _FURNITURE or _APART.search(_names(box)) for box in inner):
        return False
    if row.first_block in area.kept or row.end_block - 1 in area.kept:
        return True
    is_after = area.headline_block is None or row.first_block > area.headline_block.index
    is_inside = area.box.contains(row)
    return is_after and ((is_table and is_inside) or (_is_named(row) and (is_table or is_inside)))


def _is_named(element: Element) -> bool:
    return any(_NAMED.search(_names(box)) for box in (element, *islice(element.ancestors(), 3)))


def _names(element: Element) -> str:
    """The many classes of a product's own box name its categories and its state."""
    return f"{element.classes} {element.get('id')}" if element.classes.count(" ") < _MAX_CLASSES else ""


def _is_name(text: str) -> bool:
    is_short = 0 < len(text) <= _LONGEST_NAME and text.count(" ") < _MOST_WORDS and "\n" not in text
    is_whole = ":" not in text and text.count("(") == text.count(")")
    is_sentence = text.endswith(("?", "!")) or (text.endswith(".") and text.count(" ") > 2)
    return is_short and is_whole and not is_sentence and any(map(str.isalpha, text[:3]))
