"""Finds where in the HTML a value of the metadata stands: where it is declared, or else where it is shown."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from html import unescape
from typing import Any

import orjson

from crawler.core.declared.annotated import MICRODATA, annotated
from crawler.core.declared.fields import sources_of
from crawler.core.declared.jsonld import json_ld_scripts
from crawler.core.dom.caching import per_document
from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Block, Element
from crawler.core.layout.template.spots import Finder, literal
from crawler.core.values.dates import next_date, parse_date

# A person or an organisation is an item, whose name is so near to the property that it is the value of.
_NESTED = r'(?:[\[{][^<]{0,1500}?"name"\s*:\s*|\[\s*)?'
_VALUE = r'(?:"(?P<text>(?:[^"\\]|\\.){1,400})"|(?P<number>[\d.]+))'
_ATTRIBUTE = re.compile(r"""\s(?:content|datetime|href)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))""", re.I)
_NAME = re.compile(rf'"(?:name|familyName)"\s*:\s*{_VALUE}')


def metadata_sources(document: Document, found: Mapping[str, Any], lines: list[Block]) -> dict[str, list[int]]:
    wanted = {f"authors.{number}": ("authors", literal(name)) for number, name in enumerate(found["authors"])}
    wanted |= {field: (field, same_day(found[field])) for field in ("published", "modified") if found[field]}
    ranges = {key: source_of(document, _names(field), find, lines) for key, (field, find) in wanted.items()}
    return {key: source for key, source in ranges.items() if source}


def source_of(document: Document, names: tuple[str, ...], find: Finder, lines: Iterable[Block]) -> list[int] | None:
    """``names`` are the properties and tags that may declare the value."""
    for start, written, text in _declared(document, names):
        if found := find(text):
            first, end = found if text == written else (0, len(written))
            return [start + first, start + end]
    for block in lines:
        if found := find(block.text):
            return list(document.source_map.text_range(block, *found))
        for element in (piece.parent for piece in block.texts):
            if find(element.get("datetime")):
                return next(([start, start + len(raw)] for start, raw, _ in attributes_of(document, element)), None)
    return None


def same_day(value: str) -> Finder:
    def find(text: str) -> tuple[int, int] | None:
        if parse_date(text, partial=True) == value and len(text) <= len(value) + len(".000Z"):
            return 0, len(text)
        start = 0
        while date := next_date(text, start, len(text)):
            if value[:10] in (reading.isoformat() for reading in date.readings):
                return date.start, date.end
            start = date.end
        return None

    return find


def _declared(document: Document, names: tuple[str, ...]) -> Iterator[tuple[int, str, str]]:
    """Yield each value's start, the way that it is written, and what that says."""
    pairs, lower = _pairs(names), {name.lower() for name in names}
    for script in json_ld_scripts(document):
        span = document.source_map.element_ranges(script)[1]
        for pattern in (pairs, _NAME) if "author" in names else (pairs,):
            for match in pattern.finditer(document.source, *span):
                written = text = match[part := match.lastgroup or 0]
                with suppress(orjson.JSONDecodeError):
                    text = orjson.loads(f'"{written}"')
                yield match.start(part), written, unescape(text)
    for element, name, property_, itemprop in _declaring(document):
        if itemprop in names or (element.tag == "meta" and (name in lower or property_ in lower)):
            yield from attributes_of(document, element)


@per_document
def _declaring(document: Document) -> list[tuple[Element, str, str, str]]:
    elements = sorted({*document.find("meta"), *annotated(document, MICRODATA)}, key=lambda element: element.index)
    return [(e, e.get("name").lower(), e.get("property").lower(), e.get("itemprop")) for e in elements]


def attributes_of(document: Document, element: Element) -> Iterator[tuple[int, str, str]]:
    (start, end), (inner, _) = document.source_map.element_ranges(element)
    for match in _ATTRIBUTE.finditer(document.source, start, inner if inner > start else end):
        part = match.lastindex or 0
        yield match.start(part), match[part], unescape(match[part])


@cache
def _pairs(names: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile(rf'"(?:{"|".join(map(re.escape, names))})"\s*:\s*{_NESTED}{_VALUE}')


@cache
def _names(field: str) -> tuple[str, ...]:
    return tuple(name for names in sources_of(field).values() for name in names)
