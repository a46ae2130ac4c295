"""Finds the groups that hold a value like one that a user gives."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence

from crawler.core.lexicon.vocabulary import known
from crawler.core.structure.entities.custom import WordLists, key_of
from crawler.core.structure.entities.entity import Entity, Normalised
from crawler.core.structure.entities.values import ValueReader
from crawler.core.structure.groups.model import Group


class ExampleMatcher:
    """A group holds an example if it has its words, or an entity with the value that the example has."""

    def __init__(self, examples: Sequence[str]) -> None:
        if blank := [example for example in examples if not key_of(example)]:
            raise ValueError(f"like must hold a word or a number, not {blank[0]!r}")
        self._examples = [example.strip() for example in examples]
        self._words = WordLists({"example": [" ".join(key_of(example)) for example in examples]})

    def holding(self, groups: list[Group], entities: Sequence[Entity], page: ValueReader) -> list[Group]:
        values = [value for example in self._examples for value in _readings(example, page)]
        starts = [entity.start for entity in entities if entity.value in values]

        def holds(start: int, end: int) -> bool:
            return bisect_left(starts, start) < bisect_left(starts, end) or any(self._words.find(page.text[start:end]))

        return [group for group in groups if any(holds(record.start, record.end) for record in group.records)]


def _readings(example: str, page: ValueReader) -> Iterator[Normalised]:
    """Read an example as the page's own text is read: "NYC" is New York City."""
    yield example
    if listed := known(example):
        yield listed.value
    reader = ValueReader(example, page.locale)
    reader.countries = page.countries
    for kind in ("phone", "date", "price", "email"):
        entity = reader.read(kind, 0, len(example), "")
        if entity and entity.value and entity.end - entity.start == len(example):
            yield entity.value
