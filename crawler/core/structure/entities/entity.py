"""An entity, as a range of the page's visible text."""

from collections.abc import Iterable
from dataclasses import dataclass

#: A price is an amount and a currency. ``None`` is a value that the page does not give in full.
Normalised = str | dict[str, str | None] | None

#: The types that only their spelling tells apart.
NAMES = ("person", "org", "city")


@dataclass(slots=True)
class Entity:
    type: str
    start: int
    end: int
    value: Normalised
    evidence: str
    #: For a link that shows no text, and so has an empty range: the index of its element.
    link: int | None = None


class Findings:
    """Entities that do not overlap. Of two claims on the same text, the first stands."""

    def __init__(self, length: int) -> None:
        self.entities: list[Entity] = []
        self._taken = bytearray(length)

    def add(self, entities: Iterable[Entity]) -> None:
        for entity in entities:
            if self.is_free(entity.start, entity.end):
                self._taken[entity.start : entity.end] = b"\1" * (entity.end - entity.start)
                self.entities.append(entity)

    def is_free(self, start: int, end: int) -> bool:
        return self._taken.find(1, start, end) < 0


def in_order(entities: Iterable[Entity]) -> list[Entity]:
    return sorted(entities, key=lambda entity: (entity.start, -entity.end))
