"""Groups the pieces into chunks: by section, and within a long one at cuts that an edit elsewhere does not move."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from zlib import crc32

from crawler.core.dom.nodes import Block, Element
from crawler.core.render.chunks.headings import end_of
from crawler.core.render.chunks.pieces import CHARACTERS, Piece, Seam, Size

# A cut leaves at least this share of the size on both sides if it can, which joins small neighbours.
_LEAST = 0.25
# A cut is chosen by so many characters after it, so that few edits bear on the choice.
_CUE = 40


@dataclass(frozen=True, slots=True)
class Chunk:
    pieces: Sequence[Piece]
    #: The headings that the chunk is under, the outermost first.
    headings: list[Block]

    @property
    def start(self) -> int:
        return self.pieces[0].start

    @property
    def end(self) -> int:
        return self.pieces[-1].end

    def text(self, whole: str) -> str:
        """Give its range of the page's text, after the header of the table that it goes on with."""
        header = self.pieces[0].header
        return (whole[slice(*header)] + "\n" if header else "") + whole[self.start : self.end]

    def path(self, title: str | None, max_length: int = CHARACTERS) -> list[str]:
        """Give the title and the headings. An unclosed tag can make a heading of a whole page."""
        names = [heading.text[:max_length].replace("\n", " ") for heading in self.headings]
        return [title, *names] if title and names[:1] != [title] else names


def cut_chunks(text: str, pieces: Iterable[Piece], size: Size) -> Iterator[Chunk]:
    for section in _sections(pieces):
        yield from _cut(text, section, size)


def shared_depth(one: Element, other: Element) -> int:
    """Count the elements that lie around both."""
    return sum(element.contains(other) for element in (one, *one.ancestors()))


def _sections(pieces: Iterable[Piece]) -> Iterator[Chunk]:
    """A heading opens a section, together with the lesser headings right after it. One in a box ends with it."""
    section, path, has_body = list[Piece](), dict[int, Block](), False
    ends = dict[Block, float]()
    for piece in pieces:
        if path and ends[path[max(path)]] <= piece.first.index:
            yield Chunk(section, list(path.values()))
            section, path = [], {level: block for level, block in path.items() if ends[block] > piece.first.index}
        if piece.level:
            ends[piece.first] = end_of(piece.first)
            if section and (has_body or max(path) >= piece.level):
                yield Chunk(section, list(path.values()))
                section = []
            path = {level: block for level, block in path.items() if level < piece.level} | {piece.level: piece.first}
        section.append(piece)
        has_body = not path or piece.last is not path[max(path)]
    if section:
        yield Chunk(section, list(path.values()))


def _cut(text: str, section: Chunk, size: Size) -> Iterator[Chunk]:
    """Halve until all fits. Filling each chunk in turn would let one longer paragraph move every cut after it."""
    pieces, waiting = section.pieces, [(0, len(section.pieces))]
    merits: list[tuple[int, ...]] = []
    while waiting:
        first, end = waiting.pop()
        chunk = Chunk(pieces[first:end], section.headings)
        amount = size.measure(chunk.text(text))
        if amount <= size.limit or end - first == 1 or _is_headed_giant(text, chunk, size):
            yield chunk
            continue
        merits = merits or [(), *(_merit(text, *pair) for pair in pairwise(pieces))]
        least, choices = _LEAST * size.limit * (chunk.end - chunk.start) / amount, []
        for at in range(first + 1, end):
            smaller = min(pieces[at - 1].end - chunk.start, chunk.end - pieces[at].start)
            choices.append((pieces[at - 1].last.kind != "heading", min(smaller, least), merits[at], smaller, at))
        cut = max(choices)[-1]
        waiting += (cut, end), (first, cut)


def _is_headed_giant(text: str, chunk: Chunk, size: Size) -> bool:
    """A row or a formula that is too long by itself may as well keep its heading."""
    *before, last = chunk.pieces
    return all(piece.level for piece in before) and not size.holds(text[last.start : last.end])


def _merit(text: str, before: Piece, after: Piece) -> tuple[int, ...]:
    """Rank a cut. Among equals a hash decides, since a position would change with each insertion."""
    introduces = text[before.end - 1] in ":：" or (after.seam == Seam.BLOCK and before.last.tag in ("dt", "caption"))
    depth = shared_depth(before.last.element, after.first.element)
    cue = text[after.start : after.end].encode(errors="replace")
    return after.seam, not introduces, -depth, crc32(cue[:_CUE]), crc32(cue)
