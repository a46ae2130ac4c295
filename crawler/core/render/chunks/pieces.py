"""Breaks the content into the pieces that a chunk takes whole or not at all."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import groupby, pairwise

from crawler.core.dom.formulas import formulas_in
from crawler.core.dom.nodes import Block, Element, Range
from crawler.core.dom.passage import Passage
from crawler.core.render.chunks.headings import level_of
from crawler.core.render.tables import Table
from crawler.core.text.sentences.rules import SentenceRules
from crawler.core.text.sentences.splitter import split_block

#: The default size. It is about 250 tokens of English, which the smallest embedding models take whole.
CHARACTERS = 1000

_LINE = re.compile(r"\S(?:.*\S)?")
_WORD = re.compile(r"\S+")


@dataclass(frozen=True, slots=True)
class Size:
    """The most that a chunk's text may have of whatever ``measure`` counts."""

    limit: int
    measure: Callable[[str], int] = len

    def holds(self, text: str) -> bool:
        return self.measure(text) <= self.limit


class Seam(IntEnum):
    """What lies before a piece. A cut is made at the highest there is."""

    WORD = 0
    SENTENCE = 1
    #: An empty line in a listing.
    STANZA = 2
    BLOCK = 3


@dataclass(slots=True)
class Piece:
    """A range of the text: a block, a table or one of its rows, or a part of a long block."""

    start: int
    end: int
    #: The blocks that it begins and ends in.
    first: Block
    last: Block
    seam: Seam = Seam.BLOCK
    #: Above 0 for the start of a heading. A lesser heading has a higher one.
    level: int = 0
    #: For a later row of a long table, the table's header.
    header: Range | None = None


class Rows:
    """Tells in which row of which data table an element lies."""

    def __init__(self, tables: Sequence[Table]) -> None:
        self._cells: dict[Element, tuple[Table, int]] = {}
        for table in tables:
            for number, row in enumerate(table.grid):
                for cell in filter(None, row):
                    self._cells.setdefault(cell.element, (table, number))

    def of(self, element: Element) -> tuple[Table, int] | None:
        around = (element, *element.ancestors()) if self._cells else ()
        return next(filter(None, map(self._cells.get, around)), None)


class Pieces:
    def __init__(self, passage: Passage, rows: Rows, rules: SentenceRules, size: Size) -> None:
        self._passage, self._rows, self._rules, self._size = passage, rows, rules, size

    def __iter__(self) -> Iterator[Piece]:
        wholes = (Piece(at, at + len(block.text), block, block) for at, block in self._passage.placed_blocks())
        lead: int | None = None
        for table, group in groupby(wholes, self._table_of):
            if table:
                lead = None
                yield from self._table(list(group))
                continue
            for piece in group:
                piece.level = level_of(piece.first)
                # The paragraph after a heading is cut sooner than the heading is left alone.
                start = piece.start if lead is None or piece.level or piece.first.kind == "code" else lead
                yield from [piece] if self._fits(start, piece.end) else self._parts(piece)
                lead = (piece.start if lead is None else lead) if piece.level else None

    def _fits(self, start: int, end: int) -> bool:
        return self._size.holds(self._passage.text[start:end])

    def _table_of(self, piece: Piece) -> Element | None:
        row = self._rows.of(piece.first.element)
        return row[0].element if row else None

    def _table(self, cells: list[Piece]) -> Iterator[Piece]:
        """The header is one piece with the first row below it."""
        if self._fits(cells[0].start, cells[-1].end):
            yield _joined(cells)
            return
        places = [place for cell in cells if (place := self._rows.of(cell.first.element))]
        count = sum(number < table.head for table, number in places)
        header = (cells[0].start, cells[count - 1].end) if count else None
        borders = [at for at in range(count + 1, len(cells)) if places[at][1] != places[at - 1][1]]
        for first, end in pairwise([0, *borders, len(cells)]):
            row = _joined(cells[first:end])
            row.header = header if first else None
            yield row

    def _parts(self, whole: Piece) -> Iterator[Piece]:
        block, done = whole.first, 0
        is_code = block.kind == "code"
        formulas = [] if is_code else [(start, end) for start, end, _ in formulas_in(block)]
        units = [line.span() for line in _LINE.finditer(block.text)] if is_code else split_block(block, self._rules)
        for start, end in _around(formulas, units):
            seam = Seam.STANZA if block.text.count("\n", done, start) > 1 else Seam.SENTENCE
            fits = self._size.holds(block.text[start:end])
            own = formulas[bisect_left(formulas, (start,)) : bisect_left(formulas, (end,))]
            for a, b in [(start, end)] if fits else _around(own, list(self._words(block.text, start, end))):
                level, seam = (0, seam) if a else (whole.level, Seam.BLOCK)
                yield Piece(whole.start + a, whole.start + b, block, block, seam, level)
                seam = Seam.WORD
            done = end

    def _words(self, text: str, start: int, end: int) -> Iterator[Range]:
        """A word that is too long, as a sentence in a script without spaces may be, is cut anywhere."""
        for word in _WORD.finditer(text, start, end):
            at = word.start()
            while at < word.end():
                length = min(word.end() - at, self._size.limit)
                while length > 1 and not self._size.holds(text[at : at + length]):
                    length //= 2
                yield at, (at := at + length)


def _joined(pieces: Sequence[Piece]) -> Piece:
    return Piece(pieces[0].start, pieces[-1].end, pieces[0].first, pieces[-1].last)


def _around(formulas: list[Range], ranges: list[Range]) -> list[Range]:
    """Join the ranges that share a formula."""
    joined, waiting = list[Range](), formulas[::-1]
    for start, end in ranges:
        while waiting and waiting[-1][1] <= start:
            waiting.pop()
        joined.append((joined.pop()[0] if joined and waiting and waiting[-1][0] < start else start, end))
    return joined
