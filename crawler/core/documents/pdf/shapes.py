"""What is on a PDF's page. Places are in points from its top left corner, once it is turned to read upright."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

#: The shares of a font's size that stand above the baseline and below it.
ASCENT, DESCENT = 0.8, 0.2


@dataclass(slots=True, eq=False)
class Box:
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def x(self) -> float:
        return (self.left + self.right) / 2

    @property
    def y(self) -> float:
        return (self.top + self.bottom) / 2

    def holds(self, other: Box, slack: float = 0) -> bool:
        """Tell whether the middle of ``other`` is inside."""
        return self.top - slack <= other.y <= self.bottom + slack and self.left - slack <= other.x <= self.right + slack

    def shared_width(self, other: Box) -> float:
        return min(self.right, other.right) - max(self.left, other.left)

    def shared_height(self, other: Box) -> float:
        return min(self.bottom, other.bottom) - max(self.top, other.top)


def bounds(boxes: Sequence[Box]) -> tuple[float, float, float, float]:
    lefts, rights = [box.left for box in boxes], [box.right for box in boxes]
    return min(lefts), min([box.top for box in boxes]), max(rights), max([box.bottom for box in boxes])


def stretches(spans: Iterable[tuple[float, float]], gap: float = 0) -> list[tuple[float, float]]:
    """Join the spans that overlap, or that lie less than ``gap`` apart."""
    joined: list[tuple[float, float]] = []
    for start, end in sorted(spans):
        if joined and start < joined[-1][1] + gap:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined


class Style(NamedTuple):
    size: float
    font: str = ""
    bold: bool = False
    italic: bool = False
    mono: bool = False
    colour: int = 0
    #: The level of the heading that the file's tags put it in, or 0.
    level: int = 0
    #: Whether it runs in another direction than the page's text.
    turned: bool = False


@dataclass(slots=True, eq=False)
class Word(Box):
    """A word, or the part of one that has one style."""

    text: str
    base: float
    style: Style
    #: Whether it goes on from the word before it, with no space.
    attached: bool = False
    link: str = ""
    #: The object of PDFium's that draws it, while its page is open.
    shape: int = 0


@dataclass(slots=True, eq=False)
class Line(Box):
    """Words side by side. Its baseline and its style are those of most of its characters."""

    words: list[Word]
    base: float
    style: Style
    text: str
    #: Its place in the order in which the file draws.
    order: int


@dataclass(slots=True, eq=False)
class Cell(Box):
    lines: list[Line]
    column: int
    columns: int = 1
    rows: int = 1
    page: int = 0

    @property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines)


Kind = Literal["paragraph", "heading", "item", "code", "table", "running"]


@dataclass(slots=True, eq=False)
class Block(Box):
    """One that goes on in another column or on another page keeps the place of its first part."""

    kind: Kind
    lines: list[Line]
    page: int = 0
    level: int = 0
    #: Of a table: the cells that start in each row.
    rows: list[list[Cell]] = field(default_factory=list)

    @property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines)

    @property
    def style(self) -> Style:
        return max(self.lines, key=lambda line: len(line.text)).style


@dataclass(slots=True, eq=False)
class Drawing:
    """What a page shows besides text."""

    #: Lines that run across the page or down it.
    rules: list[Box] = field(default_factory=list)
    #: Filled rectangles, each with its colour.
    fills: list[tuple[Box, int]] = field(default_factory=list)
    #: The place of each of them in the order in which the page draws.
    fill_order: list[int] = field(default_factory=list)
    #: Curves and slanted lines, as charts have them.
    curves: list[Box] = field(default_factory=list)
    pictures: list[Box] = field(default_factory=list)


@dataclass(slots=True, eq=False)
class Sheet:
    number: int
    width: float
    height: float
    #: By how many quarters it must be turned clockwise to stand as a viewer shows it.
    turns: int = 0
    blocks: list[Block] = field(default_factory=list)

    def shown(self, box: Box) -> tuple[float, float, float, float]:
        """Give a place as a viewer shows it."""
        width, height = self.width, self.height
        left, top, right, bottom = max(0, box.left), max(0, box.top), min(width, box.right), min(height, box.bottom)
        for _ in range(self.turns):
            left, top, right, bottom, width, height = height - bottom, left, height - top, right, height, width
        return left, top, right, bottom


class Bookmark(NamedTuple):
    title: str
    level: int
    page: int
