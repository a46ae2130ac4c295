"""Records, fields and groups. Every ``start`` and ``end`` indexes the page's visible text."""

from dataclasses import dataclass, field

from crawler.dom.nodes import Element

#: The type of a field that holds pictures.
IMAGE = "image"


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
