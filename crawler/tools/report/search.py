"""Writes an index of the pages' words, in files so small that a browser need load only those of a search.

The pages are numbered and taken in batches. A batch's terms are sorted and cut into files. ``folding.js`` makes the
same terms of a search, and ``search.js`` reads the files.
"""

import re
import unicodedata
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import cache, lru_cache, partial
from itertools import chain
from typing import Any

import numpy as np

from crawler.core.lexicon.unspaced import IDEOGRAPHS, UNSPACED_LETTERS
from crawler.core.text.folding import fold

# A batch is what is in memory. The distance from one page of a term to the next is written as one character, which
# comes after the control characters and before the surrogates.
_BATCH, _FIRST_CHARACTER = 20_000, 35
# In characters. A file of this size loads in a few milliseconds.
_FILE_SIZE = 200_000
# Hardly a word is longer, and a search for one finds it by its start.
_TERM_LENGTH = 32
_UNSPACED = IDEOGRAPHS + UNSPACED_LETTERS
_RUN = re.compile(f"([{_UNSPACED}]+)|[^ {_UNSPACED}]+")
_APOSTROPHE = re.compile("['’ʼ`´‘]")


class WordIndex:
    """``write`` is given the name of each file and what it holds."""

    def __init__(self, write: Callable[[str, object], None]) -> None:
        self._write, self._count = write, 0
        self._pages = defaultdict[str, "array[int]"](partial(array, "H"))
        self._terms_of = lru_cache(1 << 17)(terms_of)
        #: For each batch, the first term of each of its files.
        self._firsts: list[list[str]] = []

    def add(self, record: Mapping[str, Any]) -> int:
        """Give the page's number."""
        if self._count and not self._count % _BATCH:
            self._flush()
        comments = (comment.get("text") for comment in record.get("comments") or () if isinstance(comment, dict))
        words = " ".join(str(text) for text in (record.get("title"), record.get("text"), *comments) if text).split()
        pages, number = self._pages, self._count % _BATCH
        for term in set(chain.from_iterable(map(self._terms_of, set(words)))):
            pages[term].append(number)
        self._count += 1
        return self._count - 1

    def finish(self) -> dict[str, Any]:
        """Give what the overview needs to search."""
        self._flush()
        return {"batch": _BATCH, "firstCharacter": _FIRST_CHARACTER, "firsts": self._firsts}

    def _flush(self) -> None:
        self._firsts.append(firsts := list[str]())
        for terms in self._files():
            pages = [self._pages.pop(term) for term in terms]
            numbers = np.frombuffer(b"".join(pages), np.uint16).astype(np.int32)
            steps = np.mod(np.diff(numbers, prepend=0), _BATCH)
            packed = (steps + _FIRST_CHARACTER).astype("<u2").tobytes().decode("utf-16-le")
            self._write(f"words-{len(self._firsts) - 1}-{len(firsts)}", [" ".join(terms), [*map(len, pages)], packed])
            firsts.append(terms[0])

    def _files(self) -> Iterator[list[str]]:
        terms, size = list[str](), 0
        # In the order in which JavaScript compares strings.
        for term in sorted(self._pages, key=lambda term: term.encode("utf-16-be")):
            terms.append(term)
            if (size := size + len(term) + len(self._pages[term])) >= _FILE_SIZE:
                yield terms
                terms, size = [], 0
        if terms:
            yield terms


def terms_of(word: str) -> tuple[str, ...]:
    """Give the terms of what stands between two spaces. "L'été" has "lete", and "l" and "ete" too."""
    folded = " ".join(map(fold, {word, *_APOSTROPHE.split(word)}))
    terms = list[str]()
    for run in _RUN.finditer(folded if folded.isalnum() else "".join(map(_letter_or_space, folded))):
        # Where no space tells a word from the next, each two characters are a term, and so is the last one.
        terms += (run[0][at : at + 2] for at in range(len(run[0]))) if run[1] else [run[0][:_TERM_LENGTH]]
    return tuple(terms)


@cache
def _letter_or_space(char: str) -> str:
    return char if unicodedata.category(char)[0] in "LMN" else " "


@cache
def folding() -> dict[str, Any]:
    """Give what ``folding.js`` needs to do as ``fold`` and ``terms_of`` do, beyond what JavaScript knows itself."""
    kinds = ("Lo", "Cn", "Co", "Cs", "So")
    chars = (char for char in map(chr, range(0x1F000)) if unicodedata.category(char) not in kinds)
    bare = (char for char in chars if char == char.lower() and unicodedata.is_normalized("NFKD", char))
    changed = {char: fold(char) for char in bare if fold(char) != char}
    return {"changed": changed, "unspaced": _UNSPACED, "termLength": _TERM_LENGTH}
