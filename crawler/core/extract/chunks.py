"""Cuts a text into pieces for retrieval, on the borders of sections and sentences."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from crawler.core.dom.nodes import Range
from crawler.core.dom.passage import Passage
from crawler.core.extract.reader.outline import heading_level


@dataclass(slots=True)
class Chunk:
    start: int
    end: int
    #: The headings that the chunk is under, the outermost first.
    headings: list[str]


def cut_chunks(passage: Passage, sentences: Iterable[Range], max_length: int) -> list[Chunk]:
    """A heading opens a chunk, together with the headings right after it. Sentences then fill it."""
    headings = {start: block for start, block in passage.placed_blocks() if block.kind == "heading"}
    chunks, path = list[Chunk](), dict[int, str]()
    heading_end, has_body = 0, False
    for start, end in (piece for sentence in sentences for piece in _pieces(passage.text, *sentence, max_length)):
        opens = False
        if heading := headings.get(start):
            level = heading_level(heading)
            opens = has_body or any(outer >= level for outer in path)
            path = {outer: text for outer, text in path.items() if outer < level}
            path[level] = heading.text[:max_length].replace("\n", " ")
            heading_end = start + len(heading.text)
        if opens or not chunks or end - chunks[-1].start > max_length:
            chunks.append(Chunk(start, end, []))
        chunks[-1].end, chunks[-1].headings = end, list(path.values())
        has_body = start >= heading_end
    return chunks


def _pieces(text: str, start: int, end: int, max_length: int) -> Iterator[Range]:
    """Cut a sentence that is too long, as a listing often is, at a line end or else at a space."""
    while end - start > max_length:
        limit = start + max_length
        cut = next((at for mark in "\n " if (at := text.rfind(mark, start, limit + 1)) > start), limit)
        yield start, start + len(text[start:cut].rstrip())
        start = cut
        while text[start].isspace():
            start += 1
    yield start, end
