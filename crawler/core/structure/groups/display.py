"""Lays groups out as tables, for a terminal."""

import unicodedata
from collections.abc import Iterator
from typing import Any

# A value is cut to this many columns of the terminal, so that a row of several fits on a line.
_WIDTH = 40


def display(groups: list[dict[str, Any]]) -> str:
    """Give each group as a heading and a table, with a row for each record."""
    return "\n\n".join("\n".join(_lines(group)) for group in groups)


def _lines(group: dict[str, Any]) -> Iterator[str]:
    count = len(group["records"])
    yield f"{_printable(group['kind'])}: {count} record{'s' * (count != 1)}"
    columns = [
        [_cell(_heading(f)), *[_cell(v["text"] or v["url"] or "") if v else "" for v in f["values"]]]
        for f in group["fields"]
    ]
    widths = [max(map(_width, column)) for column in columns]
    for number, row in enumerate(zip(*columns, strict=True)):
        yield "  ".join(cell + " " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)).rstrip()
        if number == 0:
            yield "  ".join("-" * width for width in widths)


def _heading(field: dict[str, Any]) -> str:
    return f"{field['name']} ({field['type']})" if field["type"] not in (None, field["name"]) else str(field["name"])


def _cell(text: str) -> str:
    text = _printable(text[: 4 * _WIDTH])
    if _width(text) <= _WIDTH:
        return text
    while _width(text) >= _WIDTH:
        text = text[: min(len(text), _WIDTH) - 1]
    return f"{text}…"


def _printable(text: str) -> str:
    """A page's control characters must not reach the terminal."""
    return "".join(filter(str.isprintable, " ".join(text.split())))


def _width(text: str) -> int:
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF") for c in text)
