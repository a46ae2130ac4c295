"""schema.org items, in one form whether they were written as JSON-LD or as microdata."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from html import unescape
from typing import Any

#: Properties by name, as JSON-LD has them: a value is a string, a number, an item, or a list of those.
Item = dict[str, Any]

# A role in a list is two deep. The limit ends a wrapper that refers to itself.
_MAX_WRAPPERS = 4

_TAG = re.compile(r"</?(?:p|b|i|a|br|em|strong|span|div|ul|li|sup)\b[^<>]{0,300}>")


@dataclass(slots=True)
class SchemaGraph:
    #: The items that are no other item's property, in document order.
    roots: list[Item] = field(default_factory=list)
    #: Every item, each before those that it holds.
    items: list[Item] = field(default_factory=list)
    #: The fullest item for each ``@id``.
    by_id: dict[str, Item] = field(default_factory=dict)

    def of_type(self, *names: str) -> list[Item]:
        """List the items, at any depth, that have one of these types. Names are in lower case."""
        return [item for item in self.items if not types_of(item).isdisjoint(names)]

    def values(self, item: Item, name: str) -> list[Any]:
        """List the values of a property, with references followed and wrappers taken off."""
        found, stack = [], [(value, 0) for value in listed(item.get(name))][::-1]
        while stack:
            value, depth = stack.pop()
            key = value.get("@id") if isinstance(value, dict) else value
            target = self.by_id.get(key) if isinstance(key, str) else None
            value = target | value if target and isinstance(value, dict) else target or value
            if depth < _MAX_WRAPPERS and (inner := _wrapped(value, name)) is not None:
                stack += [(one, depth + 1) for one in listed(inner)][::-1]
            else:
                found.append(value)
        return found

    def texts(self, item: Item, *names: str) -> Iterator[str]:
        """Yield the values of these properties as plain text. An item stands for its name."""
        return (text for name in names for value in self.values(item, name) if (text := as_text(value)))

    def text(self, item: Item, *names: str) -> str | None:
        return next(self.texts(item, *names), None)


def _wrapped(value: Any, name: str) -> Any:
    """Give what a list, a set or a ``Role`` holds. A role repeats the property that it is the value of."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else None
    if name in value and any(kind.endswith("role") for kind in types_of(value)):
        return value[name]
    return value.get("@list", value.get("@set"))


def types_of(item: Item) -> set[str]:
    """Give an item's types in lower case, without their vocabulary."""
    return {name.lower() for name in type_names(item)}


def type_names(item: Item) -> list[str]:
    names = (name for name in listed(item.get("@type")) if isinstance(name, str))
    return [name.strip().rstrip("/").rpartition("/")[2].rpartition(":")[2] for name in names]


def as_text(value: object) -> str | None:
    """Give a value as one line. Publishers often leave character references and tags in it."""
    if isinstance(value, dict):
        value = _first(value.get("name")) or _full_name(value) or _first(value.get("@value"))
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return None
    text = unescape(str(value))
    return " ".join((_TAG.sub(" ", text) if "<" in text else text).split()) or None


def _full_name(person: Item) -> str:
    parts = (_first(person.get(name)) for name in ("givenName", "familyName"))
    return " ".join(part for part in parts if isinstance(part, str))


def _first(value: Any) -> Any:
    return next(iter(listed(value)), None)


def listed(value: Any) -> Iterable[Any]:
    return value if isinstance(value, list) else () if value is None else (value,)
