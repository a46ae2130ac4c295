"""Lays a record's text over its page again, without judging the page a second time."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from itertools import pairwise
from typing import Any, TypeVar

from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Block, Element, Range, Text
from crawler.core.dom.passage import Passage
from crawler.core.render.view import ReaderView

Record = Mapping[str, Any]
View = TypeVar("View", bound=ReaderView)

_PARAGRAPH = re.compile(r"\S(?:.|\n(?=.))*(?<!\s)")
_TAGS = {"item": "li", "code": "pre", "quote": "blockquote"}
_HEADING = re.compile(r"h[1-6]")


class RecordedPassage(Passage):
    """The words are always the record's: an older release may have read them otherwise, or a user's step masked them.

    The page gives the structure around them. With no page, a stand-in is made from what the record says.
    """

    def __init__(self, record: Record, document: Document | None) -> None:
        self._record, self._is_archived = record, document is not None
        self.text, self.entries = record["text"], _entries(record)
        self.starts = [entry["start"] for entry in self.entries]
        places = [entry["source"] for entry in self.entries]
        if document is None:
            html, places = _stand_in(record, self.entries)
            document = Document(html)
        self.document = document
        self._placed = sorted(((document.source_of(block), block) for block in document.blocks), key=lambda p: p[0])
        self._begins = [source[0] for source, _ in self._placed]
        self.blocks = [self._block(entry, place) for entry, place in zip(self.entries, places, strict=True)]

    @property
    def headline(self) -> Block | None:
        """The block that the title was taken from: the nearest before the text, or else the first after its start."""
        title, start = self._record.get("title"), self.blocks[0].index if self.blocks else 0
        named = (block for block in self.document.blocks if block.text == title and not block.hidden)
        return min(named, key=lambda b: (b.kind != "heading", b.index > start, abs(b.index - start)), default=None)

    def view(self, kind: type[View]) -> View:
        headline = self.headline
        return kind(self, self._record.get("url"), headline.index if headline else None)

    def entry_at(self, offset: int) -> Record:
        """Give the record's own entry for the block at an offset of the text."""
        return self.entries[self._position(offset)]

    def blocks_within(self, source: Sequence[int]) -> list[int]:
        return sorted(b.index for (start, end), b in self._placed if source[0] <= start and end <= source[1])

    def source(self, start: int, end: int) -> Range:
        first, last = self._position(start), self._position(end - 1)
        head, tail = self._source_in(first, start, end), self._source_in(last, start, end)
        return min(head[0], tail[0]), max(head[1], tail[1])

    def _position(self, offset: int) -> int:
        return max(bisect_right(self.starts, offset) - 1, 0)

    def _source_in(self, position: int, start: int, end: int) -> Range:
        """Where the page does not read as the record does, the record's sentences are as near as it gets."""
        entry, block = self.entries[position], self.blocks[position]
        start, end = max(start, entry["start"]), min(end, entry["end"])
        if (start, end) != (entry["start"], entry["end"]):
            if self._is_archived and block in self.document.blocks[block.index : block.index + 1]:
                return self.document.source_map.text_range(block, start - entry["start"], end - entry["start"])
            sentences = self._record.get("sentences") or ()
            if sources := [one["source"] for one in sentences if one["end"] > start and one["start"] < end]:
                return sources[0][0], sources[-1][1]
        return entry["source"][0], entry["source"][1]

    def _block(self, entry: Record, place: Sequence[int]) -> Block:
        text, at = self.text[entry["start"] : entry["end"]], bisect_right(self._begins, place[0])
        around = self._placed[max(at - 2, 0) : at + 2]
        near = [block for (start, end), block in around if start <= place[1] and place[0] <= end]
        if same := next((block for block in near if block.text == text), None):
            return same
        nearest = near[0] if near else around[0][1] if around else None
        index, anchor = (nearest.index, nearest.texts[0].anchor) if nearest else (0, 0)
        element: Element = near[0].element if near else self.document.root
        texts = [Text(text, element, anchor, index, 0, len(text))]
        return Block(index, text, entry["kind"], element, texts, 0, None, near[0].indent if near else "")


def _entries(record: Record) -> list[Record]:
    """Give the record's blocks. If a user's step has rewritten the text but not them, give its paragraphs."""
    text, entries = record["text"], record["blocks"]
    borders = [0, *(entry[key] for entry in entries for key in ("start", "end")), len(text)]
    parts = [text[start:end] if start <= end else None for start, end in pairwise(borders)]
    if (
        None not in parts
        and not "".join(map(str, parts[::2])).strip()
        and all(p and p == p.strip() for p in parts[1::2])
    ):
        return list(entries)
    source = [entries[0]["source"][0], entries[-1]["source"][1]] if entries else [0, 0]
    spans = (paragraph.span() for paragraph in _PARAGRAPH.finditer(text))
    return [{"start": start, "end": end, "source": source, "tag": "p", "kind": "paragraph"} for start, end in spans]


def _stand_in(record: Record, entries: list[Record]) -> tuple[str, list[Range]]:
    """Give HTML with the record's headings, items, listings and tables, and the place of each block in it."""
    texts = [record["text"][entry["start"] : entry["end"]] for entry in entries]
    openers = dict(opener for table in record.get("tables") or () for opener in _cells(table, entries, texts))
    parts, places, length = list[str](), list[Range](), 0
    for at, (entry, text) in enumerate(zip(entries, texts, strict=True)):
        tag = entry["tag"] if _HEADING.fullmatch(entry["tag"]) else _TAGS.get(entry["kind"], "p")
        opener = openers.get(at, "</table>" * (at - 1 in openers)) + f"<{tag}>"
        body = escape(text) if tag == "pre" else escape(text).replace("\n", "<br>")
        places.append((length + len(opener), length + len(opener) + len(body)))
        parts.append(f"{opener}{body}</{tag}>")
        length += len(parts[-1])
    return "".join(parts), places


def _cells(table: Record, entries: list[Record], texts: list[str]) -> Iterator[tuple[int, str]]:
    """Yield the tags that come before each block of a table, if its rows account for them."""
    start, end = table["source"]
    waiting = [
        at for at, entry in enumerate(entries) if start <= entry["source"][0] < end and entry["tag"] != "caption"
    ]
    waiting.reverse()
    openers, tags = list[tuple[int, str]](), '</table><table role="table">'
    for tag, row in [("<th>", table["headers"]), *(("<td>", row) for row in table["rows"])]:
        tags += "<tr>" * bool(row)
        for cell in row:
            tags += tag
            while waiting and cell.startswith(texts[waiting[-1]]):
                cell = cell[len(texts[waiting[-1]]) + 1 :]
                openers.append((waiting.pop(), tags))
                tags = ""
    yield from () if waiting else openers
