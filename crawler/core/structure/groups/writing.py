"""Writes a group as the record has it."""

from typing import Any

from crawler.core.dom.visible_text import VisibleText
from crawler.core.structure.groups.model import IMAGE, Field, Group, Value
from crawler.core.urls.resolving import Resolver

# A lazily loaded image has a placeholder in src.
_IMAGE_ATTRIBUTES = ("data-src", "data-lazy-src", "data-original", "src")
# A link is this near to the text that it holds.
_MAX_CLIMB = 4


def written(group: Group, visible: VisibleText, resolve: Resolver) -> dict[str, Any]:
    text, count = visible.text, len(group.records)

    def values(field: Field) -> list[dict[str, Any] | None]:
        column: list[dict[str, Any] | None] = [None] * count
        write = _image if field.type == IMAGE else _text
        for number, value in field.values.items():
            column[number] = write(value, visible, resolve)
        return column

    return {
        "kind": group.kind,
        "records": [{"text": text[r.start : r.end], "source": visible.source(r.start, r.end)} for r in group.records],
        "fields": [{"name": field.name, "type": field.type, "values": values(field)} for field in group.fields],
    }


def _image(value: Value, visible: VisibleText, resolve: Resolver) -> dict[str, Any]:
    assert value.element is not None
    url = next(filter(None, map(resolve.web, map(value.element.get, _IMAGE_ATTRIBUTES))), None)
    return {"text": "", "source": list(visible.document.source_map.element_ranges(value.element)[0]), "url": url}


def _text(value: Value, visible: VisibleText, resolve: Resolver) -> dict[str, Any]:
    url, element = None, visible.node_at(value.start)[0].parent
    for _ in range(_MAX_CLIMB):
        if element.tag == "a":
            url = resolve(element.get("href")) if visible.span(element)[1] >= value.end else None
            break
        element = element.parent or element
    return {"text": visible.text[value.start : value.end], "source": visible.source(value.start, value.end), "url": url}
