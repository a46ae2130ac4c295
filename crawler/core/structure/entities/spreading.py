"""Spreads a type from the values that are known to have it to the others of their column or enumeration."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise

from crawler.core.dom.nodes import Range
from crawler.core.dom.visible_text import VisibleText
from crawler.core.lexicon import any_of
from crawler.core.lexicon.vocabulary import CAPITALS, cue_words, known, table
from crawler.core.structure.entities.entity import NAMES, Entity, in_order
from crawler.core.structure.entities.values import ValueReader

# One known value may be chance. Two, and this share of the column, are not.
_FEWEST, _SHARE = 2, 0.2
# The model takes some products and titles for names, so it needs more of the column on its side.
_GUESSED_SHARE = 0.5
# Of the values that have a type, this share must agree.
_AGREEMENT = 0.66
# How much of a value an entity must be. Dates and prices come with other words, as in "from £9 a night".
_NAME_COVER, _PATTERN_COVER = 0.8, 0.25
# An enumeration is followed this far from a known item, which keeps a page of commas linear.
_MAX_ITEMS = 50

_GUESSED = frozenset({"model", "repeat"})
_PATTERNED = frozenset({"email", "phone", "price", "date", "address"})
_SEPARATOR = re.compile(r",? (?:and|or|und|oder|et|ou|y) |[,;] | ?[|·•] ?| / ")


class TypePropagator:
    """Holds a page's entities, and adds to them."""

    def __init__(self, entities: Sequence[Entity], reader: ValueReader) -> None:
        self._known = in_order(entity for entity in entities if entity.start < entity.end)
        self._starts = [entity.start for entity in self._known]
        self._reader = reader
        self._kept = {id(entity): entity for entity in entities}
        self._added: dict[Range, Entity] = {}

    @property
    def entities(self) -> list[Entity]:
        return in_order([*self._kept.values(), *self._added.values()])

    def inside(self, start: int, end: int) -> list[Entity]:
        """List the entities that start in a range and were known before any spreading."""
        return self._known[bisect_left(self._starts, start) : bisect_left(self._starts, end)]

    def is_one(self, start: int, end: int) -> bool:
        """Tell whether a range is exactly one entity, whatever tags part its sign from its amount."""
        number = bisect_left(self._starts, start)
        return any(e.start == start and e.end == end and e.type != "address" for e in self._known[number : number + 1])

    def along(self, values: Sequence[Range], evidence: str) -> str | None:
        """Give the type of a column, and give it to the values that lack it."""
        held = [self.inside(start, end) for start, end in values]
        if sum(map(bool, held)) < min(_FEWEST, len(values)):
            return None
        types = [self._type_of(value, inside) for value, inside in zip(values, held, strict=True)]
        votes = Counter(filter(None, types))
        if not votes:
            return None
        kind, count = votes.most_common(1)[0]
        if count == len(values):
            return kind
        distinct = {self._reader.text[slice(*v)] for v, found in zip(values, types, strict=True) if found == kind}
        firm = sum(any(e.type == kind and e.evidence not in _GUESSED for e in inside) for inside in held)
        if len(distinct) < _FEWEST or count < _AGREEMENT * votes.total():
            return None
        if firm < _SHARE * len(values) and count < _GUESSED_SHARE * len(values):
            return None
        lacking = [(value, inside) for value, inside, found in zip(values, held, types, strict=True) if found != kind]
        readings = [(self._read(kind, value, inside, evidence), inside) for value, inside in lacking]
        # Where most of the others cannot be of this type, the column is of something else.
        if count + sum(entity is not None for entity, _ in readings) < _AGREEMENT * len(values):
            return None
        for entity, inside in readings:
            if entity:
                self._added.setdefault((entity.start, entity.end), entity)
                for replaced in inside if kind != "address" else ():
                    self._kept.pop(id(replaced), None)
        return kind

    def along_enumerations(self) -> None:
        """Spread along "London, Leeds and Otley", and along items between bars."""
        text, done = self._reader.text, 0
        for entity in self._known:
            if entity.start >= done and entity.type not in _PATTERNED:
                earlier = reversed(list(_before(text, entity.start, done)))
                items = [*earlier, (entity.start, entity.end), *self._after(entity.end)]
                done = items[-1][1]
                gaps = "".join(text[a[1] : b[0]] for a, b in pairwise(items))
                # Commas alone also part the lines of an address, and a name from a job title.
                if len(items) > _FEWEST and (gaps.strip(", ") or len(items) > 4):
                    self.along(items, "enumeration-spread")

    def along_lists(self, visible: VisibleText) -> None:
        """Spread along the items of a list that has only one field, and so is no group."""
        holders = (visible.blocks[visible.block_at(e.start)].element for e in self._known if e.type not in _PATTERNED)
        for parent, count in Counter(holder.parent for holder in holders if holder.tag == "li").items():
            if parent and count >= _FEWEST:
                self.along([visible.span(item) for item in visible.children(parent)], "enumeration-spread")

    def _after(self, position: int) -> Iterator[Range]:
        text = self._reader.text
        for _ in range(_MAX_ITEMS):
            if not (separator := _SEPARATOR.match(text, position)):
                return
            start, item = separator.end(), _item().match(text, separator.end())
            position = max([item.end() if item else start, *[found.end for found in self.inside(start, start + 1)]])
            if position == start:
                return
            yield start, position
            if any(map(str.isalpha, separator[0])):
                return

    def _type_of(self, value: Range, inside: list[Entity]) -> str | None:
        if not inside:
            return None
        kind = max(inside, key=lambda entity: entity.end - entity.start).type
        covered = sum(entity.end - entity.start for entity in inside if entity.type == kind)
        # Part of a name may be another name: "Air Malta" is no country, and "Leeds (UK)" is a city.
        qualified = inside[0].start == value[0] and self._reader.text.startswith((" (", ", "), inside[0].end)
        least = _PATTERN_COVER if kind in _PATTERNED or qualified else _NAME_COVER
        return kind if covered >= least * (value[1] - value[0]) else None

    def _read(self, kind: str, value: Range, inside: list[Entity], evidence: str) -> Entity | None:
        """A column overrules the model, and a place inside a longer name, but no firmer evidence."""
        for entity in inside:
            guessed = entity.evidence in _GUESSED or (
                entity.type in (*NAMES, "country") and entity.end - entity.start < value[1] - value[0]
            )
            if kind != "address" and (not guessed or entity.type == kind != "org" or entity.end > value[1]):
                return None
        listed = known(self._reader.text[slice(*value)]) if kind == "city" else None
        if listed and listed.type == "region":
            return None
        return self._reader.read(
            kind, *value, evidence, strict=kind in ("person", "city") or evidence != "group-spread"
        )


def _before(text: str, position: int, limit: int) -> Iterator[Range]:
    for _ in range(_MAX_ITEMS):
        if text[position - 2 : position].strip() not in (",", ";", "|", "·", "•", "/"):
            return
        if not (item := _item_before().search(text, max(limit, position - 60), position)):
            return
        position = item.start()
        # A sentence's first word has a capital whatever it is: "However, Leeds and York".
        if text[max(0, position - 2) : position].strip() in (".", "") and item[1].lower() in table("words"):
            return
        yield item.span(1)


@cache
def _item() -> re.Pattern[str]:
    name = rf"(?:St\. )?[{CAPITALS}][\w'’&-]{{0,30}}"
    return re.compile(rf"{name}(?: (?:{any_of(cue_words('particles'))} )?{name}){{0,3}}")


@cache
def _item_before() -> re.Pattern[str]:
    return re.compile(rf"(?<!\w)({_item().pattern})(?:[,;] | ?[|·•/] ?)\Z")
