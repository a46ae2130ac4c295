"""Records, fields and groups. Every ``start`` and ``end`` indexes the page's visible text."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from crawler.core.dom.nodes import Element

#: The type of a field that holds pictures.
IMAGE = "image"
#: A field is common when this share of the records have it.
COMMON = 0.5


@dataclass(slots=True)
class Record:
    #: One element, or consecutive siblings.
    elements: list[Element]
    start: int
    end: int


@dataclass(slots=True)
class Value:
    start: int
    end: int
    #: The element that holds exactly this value, if one does. An image has no text, and so an empty range.
    element: Element | None = None


@dataclass(slots=True)
class Field:
    name: str
    #: By the number of the record. An optional field lacks some.
    values: dict[int, Value]
    type: str | None = None


@dataclass(slots=True, eq=False)
class Group:
    parent: Element
    records: list[Record]
    #: The table row that names the columns.
    header: Element | None = None
    fields: list[Field] = field(default_factory=list)
    kind: str = ""

    @property
    def start(self) -> int:
        return self.records[0].start

    @property
    def end(self) -> int:
        return self.records[-1].end

    @property
    def length(self) -> int:
        return self.end - self.start


class Stretch(Protocol):
    @property
    def start(self) -> int: ...

    @property
    def end(self) -> int: ...


def aligned_share(columns: Sequence[Mapping[int, Stretch]], rows: Mapping[int, Iterable[Stretch]]) -> float:
    """Give the mean share of a row's text that is in these columns, so that one long row does not decide."""
    shares = [
        sum([c[number].end - c[number].start for c in columns if number in c]) / length
        for number, parts in rows.items()
        if (length := sum([part.end - part.start for part in parts]))
    ]
    return sum(shares) / len(shares) if shares else 1.0
