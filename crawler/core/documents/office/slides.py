"""Puts a slide's shapes in the order in which they are read. A file has them in the order in which they were made."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from crawler.core.documents.office.package import Element

# Boxes are often drawn larger than their text, so this share at each side of one may lie over another.
_SLACK = 0.1
# Beside a column that is this many times as wide, a column has labels, and the slide is read row by row.
_LABELS = 2


class Place(NamedTuple):
    left: float
    top: float
    width: float
    height: float


class Shape(NamedTuple):
    element: Element
    place: Place | None
    is_title: bool


def reorder(shapes: list[Shape]) -> None:
    """The shapes are siblings. If one has no place, only the title moves."""
    titles, rest = ([shape for shape in shapes if shape.is_title == is_title] for is_title in (True, False))
    places = {shape.element: shape.place for shape in rest if shape.place}
    order = _ordered(list(places), places) if len(places) == len(rest) else [shape.element for shape in rest]
    last = shapes[-1].element if shapes else None
    if last is not None and (parent := last.getparent()) is not None:
        parent.insert(parent.index(last) + 1, end := parent.makeelement("end"))
        for element in [*(title.element for title in titles), *order]:
            end.addprevious(element)
        parent.remove(end)


def _ordered(shapes: list[Element], places: dict[Element, Place]) -> list[Element]:
    """Cut across the slide where no columns go on, and then down between the columns."""

    def columns_of(some: list[Element]) -> list[list[Element]]:
        return _apart(some, lambda shape: places[shape][::2])

    def are_columns(some: list[Element]) -> bool:
        widths = [max(places[shape].width for shape in column) for column in columns_of(some)]
        return len(widths) > 1 and _LABELS * widths[0] > widths[1]

    parts: list[list[Element]] = []
    for band in _apart(shapes, lambda shape: places[shape][1::2]):
        if parts and are_columns(parts[-1]) and are_columns(parts[-1] + band):
            parts[-1] += band
        else:
            parts.append(band)
    if len(parts := parts if len(parts) > 1 else columns_of(shapes)) < 2:
        return sorted(shapes, key=lambda shape: (places[shape].top, places[shape].left))
    return [shape for part in parts for shape in _ordered(part, places)]


def _apart(shapes: Iterable[Element], extent: Callable[[Element], tuple[float, ...]]) -> list[list[Element]]:
    """Group the shapes that overlap along one axis, on which each has a start and a length."""
    groups, end = list[list[Element]](), 0.0
    for shape in sorted(shapes, key=lambda shape: extent(shape)[0] + _SLACK * extent(shape)[1]):
        start, length = extent(shape)
        if not groups or start + _SLACK * length >= end:
            groups.append([])
            end = start
        groups[-1].append(shape)
        end = max(end, start + (1 - _SLACK) * length)
    return groups
