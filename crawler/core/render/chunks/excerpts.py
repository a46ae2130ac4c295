"""Writes each chunk as Markdown that is whole by itself."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from heapq import merge
from operator import attrgetter

from msgspec import structs

from crawler.core.dom.nodes import Block, Element, Range
from crawler.core.dom.passage import Passage
from crawler.core.render.chunks.cutting import Chunk, shared_depth
from crawler.core.render.chunks.pieces import Rows
from crawler.core.render.embeds import Embed
from crawler.core.render.images import Image
from crawler.core.render.inline import InlineReader
from crawler.core.render.markdown import to_markdown
from crawler.core.render.outline import Container, Outline, read_code
from crawler.core.render.tables import Table
from crawler.core.render.view import ReaderView

Medium = Image | Embed

_start, _end = attrgetter("start"), attrgetter("end")


class ExcerptView(ReaderView):
    """A note is text like any other here, since its mark may be in another chunk."""

    @cached_property
    def _notes(self) -> dict[Element, int]:
        return {}

    @cached_property
    def _numbers(self) -> dict[Element, dict[Element, int]]:
        return {}

    def excerpt(self, blocks: Sequence[Block], media: Sequence[Medium], tables: Sequence[Table]) -> Container:
        outline = Outline(self._document, {table.element: table for table in tables}, {}, self._numbers)
        reader = InlineReader(self._resolve)
        leaves: Iterable[Block | Medium] = merge(media, blocks, key=_position)
        for leaf in leaves:
            if not isinstance(leaf, Block):
                outline.add(leaf, leaf.element)
            elif leaf.kind == "code":
                outline.add(read_code(self._document, leaf), leaf.element)
            else:
                outline.add(self._paragraph(leaf, reader), leaf.element)
        return outline.root


def _position(leaf: Block | Medium) -> int:
    return leaf.texts[0].anchor if isinstance(leaf, Block) else leaf.element.index


def excerpts(passage: Passage, view: ExcerptView, rows: Rows, chunks: Sequence[Chunk]) -> Iterator[str]:
    by_index = {block.index: block for block in passage.blocks}
    for chunk, media in zip(chunks, _shares([*view.images, *view.embeds], chunks), strict=True):
        blocks = list(_blocks_in(passage, (chunk.start, chunk.end)))
        tables = _cut_tables(rows, [leaf.element for leaf in blocks] + [leaf.element for leaf in media])
        # The header, and the cells that reach down from rows before the chunk.
        cells = {cell.element for table in tables for row in table.grid for cell in row if cell}
        indices = {index for cell in cells for index in range(cell.first_block, cell.end_block)}
        above = sorted(index for index in indices if index < blocks[0].index and index in by_index)
        yield to_markdown(view.excerpt([*(by_index[index] for index in above), *blocks], media, tables))


def _shares(media: Sequence[Medium], chunks: Sequence[Chunk]) -> list[list[Medium]]:
    """A picture between two chunks goes with the one that is nearer in the tree. It never comes before a heading."""
    shares: list[list[Medium]] = [[] for _ in chunks]
    starts = [chunk.pieces[0].first.texts[0].anchor for chunk in chunks]
    for medium in sorted(media, key=_position) if chunks else ():
        at, element = max(bisect_left(starts, medium.element.index) - 1, 0), medium.element
        before = chunks[at].pieces[-1].last
        if at + 1 < len(chunks) and element.index > before.texts[-1].anchor:
            after = chunks[at + 1].pieces[0]
            at += not after.level and shared_depth(element, after.first.element) > shared_depth(element, before.element)
        shares[at].append(medium)
    return shares


def _blocks_in(passage: Passage, span: Range) -> Iterator[Block]:
    for at in range(bisect_right(passage.starts, span[0]) - 1, bisect_left(passage.starts, span[1])):
        block, offset = passage.blocks[at], passage.starts[at]
        start, end = max(span[0] - offset, 0), min(span[1] - offset, len(block.text))
        yield block if end - start == len(block.text) else _clipped(block, start, end)


def _clipped(block: Block, start: int, end: int) -> Block:
    texts = [
        structs.replace(text, start=max(text.start, start) - start, end=min(text.end, end) - start)
        for text in block.texts[bisect_right(block.texts, start, key=_end) : bisect_left(block.texts, end, key=_start)]
    ]
    line = block.text.rfind("\n", 0, start) + 1
    before = ("" if line else block.indent) + block.text[line:start]
    indent = before if before.isspace() else ""
    return structs.replace(block, text=block.text[start:end], texts=texts, indent=indent, calls=())


def _cut_tables(rows: Rows, elements: list[Element]) -> list[Table]:
    """Give each table with only its header and the rows that hold one of the elements."""
    found: dict[Element, tuple[Table, set[int]]] = {}
    for table, number in filter(None, map(rows.of, elements)):
        found.setdefault(table.element, (table, set(range(table.head))))[1].add(number)
    return [replace(table, grid=[table.grid[at] for at in sorted(numbers)]) for table, numbers in found.values()]
