"""Finds the entities that the markup declares: links, microdata, microformats and classes."""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from urllib.parse import unquote

from crawler.core.dom.nodes import Element
from crawler.core.dom.visible_text import VisibleText
from crawler.core.lexicon.vocabulary import cues
from crawler.core.structure.entities.dates import read_machine_date
from crawler.core.structure.entities.emails import find_emails
from crawler.core.structure.entities.entity import NAMES, Entity
from crawler.core.structure.entities.phones import e164
from crawler.core.structure.entities.prices import read_machine_amount
from crawler.core.structure.entities.values import ValueReader

# A property is this near to the item that it belongs to.
_MAX_CLIMB = 8

_LINK = re.compile(r"(mailto|tel|callto):/*([^?,;]*)", re.I)
_ORGANISATION = re.compile("Organization|Corporation|Business|Store|Restaurant|Hotel|Airline")


def linked(visible: VisibleText, reader: ValueReader) -> Iterator[Entity]:
    """Yield what ``mailto:`` and ``tel:`` links lead to, each as the part of the link's text that shows it, or all."""
    for element in visible.document.select("a:is([href^=mailto i], [href^=tel i], [href^=callto i])"):
        if not (link := _LINK.match(element.get("href"))):
            continue
        target, (start, end) = unquote(link[2]).strip(), visible.span(element)
        if link[1].lower() == "mailto":
            kind, value = "email", next((found.value for found in find_emails(target)), None)
        else:
            kind, value = "phone", e164(target, reader.countries)
        if value and start < end:
            shown = reader.read(kind, start, end, "link")
            yield shown if shown and shown.value == value else Entity(kind, start, end, value, "link")
        elif value and not any(map(visible.document.hides, (element, *element.ancestors()))):
            yield Entity(kind, start, start, value, "link", element.index)


def declared(visible: VisibleText, reader: ValueReader) -> Iterator[Entity]:
    """Yield what schema.org and microformats mark, the innermost first."""
    properties, formats = _types_by("properties"), _types_by("microformats")
    marked = {*visible.document.select("[itemprop], time"), *visible.with_class(formats.keys())}
    for element in sorted(marked, key=lambda element: -element.index):
        start, end = visible.span(element)
        if start >= end:
            continue
        names, tokens = element.get("itemprop").split(), element.classes.split()
        if kind := _item_type(element) if "name" in names else _first(properties, names):
            evidence = "schema.org"
            if kind in NAMES and "name" not in names:
                kind = _scope_type(element) or kind
        elif kind := "org" if "org" in tokens else _first(formats, tokens):
            evidence = "microformat"
            if kind == "person" and "fn" in tokens and not _is_in_card(element):
                continue
        elif element.tag == "time":
            kind, evidence = "date", "tag"
        else:
            continue
        machine = element.get("datetime") or element.get("content") or element.get("title")
        entity = reader.read(kind, start, end, evidence, strict=evidence == "microformat" and "fn" not in tokens)
        if kind == "date" and (day := read_machine_date(machine)):
            entity = Entity(kind, entity.start if entity else start, entity.end if entity else end, day, evidence)
        elif kind == "price" and not entity and (amount := read_machine_amount(machine or visible.text[start:end])):
            entity = Entity(kind, start, end, {"amount": amount, "currency": None}, evidence)
        if entity:
            yield entity


def classed(visible: VisibleText, reader: ValueReader, types: Mapping[str, str], *, strict: bool) -> Iterator[Entity]:
    """Yield the text of the elements that have one of some class tokens, the innermost first."""
    for element in reversed(visible.with_class(types.keys())):
        start, end = visible.span(element)
        kind = _first(types, element.classes.split())
        if start < end and kind and (entity := reader.read(kind, start, end, "class", strict=strict)):
            yield entity


def usual_classes() -> dict[str, str]:
    return _types_by("classes")


def _first(types: Mapping[str, str], tokens: list[str]) -> str | None:
    return next((types[token] for token in tokens if token in types), None)


def _near(element: Element) -> Iterator[Element]:
    return (ancestor for ancestor, _ in zip(element.ancestors(), range(_MAX_CLIMB), strict=False))


def _item_type(name: Element) -> str | None:
    return next((_scope_type(scope) for scope in _near(name) if scope.get("itemtype")), None)


def _scope_type(scope: Element) -> str | None:
    kind = scope.get("itemtype").rpartition("/")[2]
    return "org" if _ORGANISATION.search(kind) else {"Person": "person", "City": "city", "Country": "country"}.get(kind)


def _is_in_card(name: Element) -> bool:
    """Recipes, products and reviews call their titles "fn" too."""
    return any("vcard" in holder.classes for holder in (name, *_near(name)))


@cache
def _types_by(section: str) -> dict[str, str]:
    return {token: kind for kind, tokens in cues()[section].items() for token in tokens}
