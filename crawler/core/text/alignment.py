"""Finds the blocks that a plain text was taken from: another extractor's output, or a gold text."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from crawler.core.text.words import tokens

# Long runs are placed first, so that a sentence that also stands in a teaser goes to the article around it.
_LONG_RUNS, _SHORT_RUN = (40, 12), 5

_Gram = tuple[str, ...]


def align(blocks: Sequence[str], text: str) -> list[float]:
    """Give the share of each block's words that ``text`` has. Each word of ``text`` is counted once."""
    words = [tokens(block) for block in blocks]
    page, wanted = _Words([word for block in words for word in block]), _Words(tokens(text))
    bounds = list(pairwise([0, *accumulate(map(len, words))]))
    for length in _LONG_RUNS:
        _match_runs(page, wanted, length)
    # A title is in the breadcrumb and in the heading, and a price on several cards. Whole blocks tell which is meant.
    _match_blocks(page, wanted, bounds, range(_SHORT_RUN, _LONG_RUNS[-1]))
    _match_runs(page, wanted, _SHORT_RUN)
    _match_blocks(page, wanted, bounds, range(1, _SHORT_RUN))
    shares = [page.taken.count(1, start, end) / max(end - start, 1) for start, end in bounds]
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


def _match_blocks(page: _Words, wanted: _Words, bounds: list[tuple[int, int]], lengths: range) -> None:
    """Match whole blocks: those that the page has once, and then the others, the nearest to what is found first."""
    places = {length: wanted.index(length) for length in lengths}
    grams = [tuple(page.words[start:end]) if end - start in lengths else () for start, end in bounds]
    counts = Counter(grams)
    for is_repeated in (False, True):
        distances = [0 if 2 * page.taken.count(1, start, end) > end - start else len(bounds) for start, end in bounds]
        for _ in range(2):
            distances = list(accumulate(reversed(distances), lambda before, own: min(before + 1, own)))
        for index in sorted(range(len(bounds)), key=distances.__getitem__):
            gram, (start, end) = grams[index], bounds[index]
            # A word or two may be anywhere by chance, so for those nearness counts for more.
            is_due = is_repeated or (counts[gram] == 1 and len(gram) > 2)
            is_free = gram and is_due and page.taken.find(1, start, end) < 0
            if is_free and wanted.take(places[len(gram)].get(hash(gram)), len(gram)) is not None:
                page.taken[start:end] = b"\1" * len(gram)
