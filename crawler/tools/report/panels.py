"""Arranges a record for the inspector's panels. A user's step may have changed or removed any key."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from crawler.core.dom.document import Document
from crawler.store.records.writer import to_line

# These have a panel of their own, or say again what the text says.
_ELSEWHERE = frozenset(
    {"blocks", "comments", "entities", "features", "groups", "html", "markdown", "sentences", "spans", "text"}
    | {"metadata", "metadata_sources", "posts"}
)
# The rest is in the record.
_DETAIL_LENGTH = 600
_EMPTY = ("null", "[]", "")
_NAMING = ("itemprop", "property", "name")


@dataclass(frozen=True, slots=True)
class Piece:
    """A sentence, or else a block, with its source; or what stands between two, with none."""

    text: str
    source: list[int] | None = None


@dataclass(frozen=True, slots=True)
class PanelBlock:
    kind: str
    pieces: list[Piece]


def paragraphs(record: Mapping[str, Any]) -> list[PanelBlock]:
    """Cut the whole of ``text`` into its blocks, and those into their sentences."""
    text, blocks = str(record.get("text") or ""), record.get("blocks") or []
    if not blocks:
        return [PanelBlock("paragraph", [Piece(text)])] if text else []
    sentences, found = list(reversed(record.get("sentences") or [])), []
    starts = [0, *(block["end"] for block in blocks[:-1])]
    for block, start, end in zip(blocks, starts, [*starts[1:], len(text)], strict=True):
        inside = []
        while sentences and sentences[-1]["start"] < end:
            inside.append(sentences.pop())
        pieces = list[Piece]()
        for part in inside or [block]:
            first, last = max(part["start"], start), min(part["end"], end)
            pieces += (
                Piece(text[start:first].lstrip("\n" if not pieces else "")),
                Piece(text[first:last], part["source"]),
            )
            start = last
        pieces.append(Piece(text[start:end]))
        found.append(PanelBlock(block["kind"], [piece for piece in pieces if piece.text]))
    return found


def removal(document: Document, record: Mapping[str, Any]) -> tuple[int, int]:
    """Count the characters that were removed, and those that a reader of the page sees. White space does not count."""
    visible = sum(len(word) for block in document.blocks if not block.hidden for word in block.text.split())
    return max(visible - sum(map(len, str(record.get("text") or "").split())), 0), visible


def metadata(document: Document, record: Mapping[str, Any]) -> Iterator[tuple[str, str, list[int] | None, str]]:
    """List each value of ``metadata`` with its name, and if it has a source, with that and what stands there."""
    found, sources = record.get("metadata"), record.get("metadata_sources") or {}
    for key, value in found.items() if isinstance(found, dict) else ():
        if key == "authors" and isinstance(value, list):
            parts = [(f"{key}.{number}", "author", name) for number, name in enumerate(value)]
        elif isinstance(value, dict):
            parts = [(f"{key}.{name}", f"{key} {name}", part) for name, part in value.items()]
        else:
            parts = [(key, key, value)]
        for path, name, part in parts:
            if (shown := _shown(part)) not in _EMPTY:
                yield name, shown, (source := sources.get(path)), _origin(document, source[0]) if source else ""


def _origin(document: Document, offset: int) -> str:
    for element in document.select("script, [content], [datetime], [itemprop][href]"):
        (start, end), (inner, _) = document.source_map.element_ranges(element)
        if element.tag == "script" and start <= offset < end:
            return "JSON-LD"
        if start <= offset < (inner if inner > start else end):
            name = next((f' {key}="{element.get(key)}"' for key in _NAMING if element.get(key)), "")
            return f"<{element.tag}{name}>"
    return "the page's text" if document.source else ""


def details(record: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """List the record's other values that are not empty, with a table's keys one by one."""
    for key, value in record.items():
        if key not in _ELSEWHERE:
            named = {f"{key}.{name}": v for name, v in value.items()} if isinstance(value, dict) else {key: value}
            yield from ((name, _shown(v)) for name, v in named.items() if _shown(v) not in _EMPTY)


def _shown(value: object) -> str:
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        value = "\n".join(value)
    text = value if isinstance(value, str) else to_line({"": value}).decode().rstrip()[4:-1]
    return text if len(text) <= _DETAIL_LENGTH else f"{text[:_DETAIL_LENGTH]}…"
