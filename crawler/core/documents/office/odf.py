"""Prepares ODT, ODP and ODS for anydoc."""

import re
from bisect import bisect
from functools import cache
from itertools import accumulate

from crawler.core.documents.office.package import Element, Package, every, name_of, remove, value
from crawler.core.documents.office.raised import DOWN, UP, marked
from crawler.core.documents.office.slides import Place, Shape, reorder

_HIDDEN = {"display": ("none", "false"), "visibility": ("hidden", "collapse", "filter"), "is-hidden": ("true",)}
_FAMILIES = {"span": "text", "a": "text", "p": "paragraph", "h": "paragraph", "table": "table", "page": "drawing-page"}
_LENGTH = re.compile(r"(-?\d*\.?\d+)(cm|mm|in|pt|pc|px)")
_POINTS = {"cm": 72 / 2.54, "mm": 72 / 25.4, "in": 72, "pt": 1, "pc": 12, "px": 0.75}
# No chain of styles that a person has made is longer, and a broken one may be a circle.
_MAX_BASES = 20


def prepare(package: Package) -> None:
    if b"encryption-data" in package.read("meta-inf/manifest.xml"):
        return
    root = package.tree("content.xml")
    sheets = package.tree("styles.xml"), root
    styles = {(value(s, "family"), value(s, "name")): s for sheet in sheets for s in every(sheet, "style")}

    @cache
    def styled(family: str, name: str | None) -> dict[str, str]:
        found: dict[str, str] = {}
        for _ in range(_MAX_BASES):
            if name and (style := styles.get((family, name))) is not None:
                pairs = ((key, value(part, key)) for part in style for key in (*_HIDDEN, "text-position"))
                found, name = {key: text for key, text in pairs if text} | found, value(style, "parent-style-name")
        return found

    def visit(element: Element, mark: str) -> None:
        name, look = name_of(element), {str(key).rpartition("}")[2]: str(text) for key, text in element.items()}
        if family := _FAMILIES.get(name):
            look |= styled(family, look.get("style-name"))
        is_hidden = any(look.get(key) in words for key, words in _HIDDEN.items())
        is_hidden |= name == "p" and value(element.find("{*}hidden-paragraph"), "is-hidden") == "true"
        if name == "annotation" or (is_hidden and name != "table-column"):
            return remove(element)
        rise = look.get("text-position", "").partition(" ")[0].strip("0%")
        if "text-position" in look or name in ("p", "h"):
            mark = rise and (DOWN if rise == "sub" or rise[0] == "-" else UP)
        for child in list(element):
            visit(child, mark)
        for node, field in ((element, "text"), *((child, "tail") for child in element)) if mark else ():
            setattr(node, field, marked(getattr(node, field) or "", mark))
        if name == "table":
            _drop_hidden_columns(element)
        elif name in ("page", "g") and next(element.iterancestors("{*}presentation"), None) is not None:
            shapes = (shape for shape in element if name_of(shape) != "notes" and "".join(shape.itertext()).strip())
            reorder([Shape(shape, _place(shape), value(shape, "class") == "title") for shape in shapes])
        return None

    for body in every(root, "body"):
        visit(body, "")


def _drop_hidden_columns(table: Element) -> None:
    """A column or a cell may stand for a thousand like it."""

    def own(name: str) -> list[Element]:
        return [element for element in every(table, name) if next(element.iterancestors("{*}table")) is table]

    columns = own("table-column")
    hidden = [value(column, "visibility") in _HIDDEN["visibility"] for column in columns]
    starts = [0, *accumulate(map(_repeats, columns))]
    counts = [0, *accumulate(_repeats(column) * is_hidden for column, is_hidden in zip(columns, hidden, strict=True))]

    def shown_before(position: int) -> int:
        index = bisect(starts, position) - 1
        return position - counts[index] - (position - starts[index] if index < len(hidden) and hidden[index] else 0)

    for row in own("table-row") if any(hidden) else ():
        position = 0
        for cell in list(row.iterchildren("{*}table-cell", "{*}covered-table-cell")):
            start, position = position, position + _repeats(cell)
            if count := shown_before(position) - shown_before(start):
                cell.set(str(cell.tag).removesuffix(name_of(cell)) + "number-columns-repeated", str(count))
            else:
                remove(cell)


def _repeats(element: Element) -> int:
    return int(count) if (count := value(element, "number-columns-repeated") or "").isdecimal() else 1


def _place(shape: Element) -> Place | None:
    """A group has that of its members."""
    if name_of(shape) == "g" and (places := list(filter(None, map(_place, shape)))):
        left, top = min(place.left for place in places), min(place.top for place in places)
        right, bottom = max(p.left + p.width for p in places), max(p.top + p.height for p in places)
        return Place(left, top, right - left, bottom - top)
    lengths = [_LENGTH.fullmatch(value(shape, name) or "") for name in ("x", "y", "width", "height")]
    points = [float(length[1]) * _POINTS[length[2]] for length in lengths if length]
    return Place(*points) if len(points) == len(lengths) else None
