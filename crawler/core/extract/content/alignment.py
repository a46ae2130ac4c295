"""Finds the blocks that a plain text was taken from: another extractor's output, or a gold text."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from crawler.core.extract.content.words import tokens

# Long runs are placed first, so that a sentence that also stands in a teaser goes to the article around it.
_RUN_LENGTHS = (40, 12, 5)

_Gram = tuple[str, ...]


def align(blocks: Sequence[str], text: str) -> list[float]:
    """Give the share of each block's words that ``text`` has. Each word of ``text`` is counted once."""
    words = [tokens(block) for block in blocks]
    page, wanted = _Words([word for block in words for word in block]), _Words(tokens(text))
    for length in _RUN_LENGTHS:
        _match_runs(page, wanted, length)
    bounds = list(pairwise([0, *accumulate(map(len, words))]))
    shares = [page.taken.count(1, start, end) / max(end - start, 1) for start, end in bounds]
    _match_short_blocks(words, wanted, shares)
    # A block with no words, such as a brace in a listing, goes with the blocks around it.
    for index in range(1, len(words) - 1):
        if not words[index] and blocks[index]:
            shares[index] = min(shares[index - 1], shares[index + 1])
    return shares


class _Words:
    """A sequence of words, each of which can be taken once."""

    def __init__(self, words: list[str]) -> None:
        self.words = words
        self.taken = bytearray(len(words))

    def free_grams(self, length: int) -> Iterator[tuple[int, _Gram]]:
        for start in range(len(self.words) - length + 1):
            if self.taken.find(1, start, start + length) < 0:
                yield start, tuple(self.words[start : start + length])

    def index(self, length: int) -> dict[int, deque[int]]:
        places = defaultdict[int, deque[int]](deque)
        for start, gram in self.free_grams(length):
            places[hash(gram)].append(start)
        return places

    def take(self, places: deque[int] | None, length: int) -> int | None:
        """Take the first of these runs that is still free."""
        while places:
            start = places.popleft()
            if self.taken.find(1, start, start + length) < 0:
                self.taken[start : start + length] = b"\1" * length
                return start
        return None

    def free_word(self, position: int) -> str | None:
        return self.words[position] if position < len(self.words) and not self.taken[position] else None


def _match_runs(page: _Words, wanted: _Words, length: int) -> None:
    places = wanted.index(length)
    for start, gram in page.free_grams(length):
        if (found := wanted.take(places.get(hash(gram)), length)) is not None:
            page.taken[start : start + length] = b"\1" * length
            here, there = start + length, found + length
            while (word := page.free_word(here)) and word == wanted.free_word(there):
                page.taken[here] = wanted.taken[there] = 1
                here, there = here + 1, there + 1


def _match_short_blocks(words: list[list[str]], wanted: _Words, shares: list[float]) -> None:
    """Match whole blocks that are too short to be a run, those nearest to the text found so far first."""
    distances = [0 if share > 0.5 else len(shares) for share in shares]
    for _ in range(2):
        distances = list(accumulate(reversed(distances), lambda before, own: min(before + 1, own)))
    places = {length: wanted.index(length) for length in range(1, _RUN_LENGTHS[-1])}
    for index in sorted(range(len(words)), key=distances.__getitem__):
        block = words[index]
        if not shares[index] and len(block) in places:
            shares[index] = float(wanted.take(places[len(block)].get(hash(tuple(block))), len(block)) is not None)
