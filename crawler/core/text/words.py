"""Words, also in the scripts that put no space between them."""

import re

from crawler.core.lexicon.unspaced import IDEOGRAPHS, UNSPACED_LETTERS

# The usual length of a word in these scripts, in code points.
_IDEOGRAPHS_PER_WORD = 1.7
_LETTERS_PER_WORD = 4.5

_UNSPACED = re.compile(f"([{IDEOGRAPHS}]+)|[{UNSPACED_LETTERS}]+")
_ANY_UNSPACED = re.compile(f"[{IDEOGRAPHS}{UNSPACED_LETTERS}]")
# In UTF-8, none of those starts with one of these bytes. Deleting them is much faster than the search.
_OTHER_BYTES = bytes([*range(0xE0), 0xE2])
_TOKEN = re.compile(f"[{IDEOGRAPHS}{UNSPACED_LETTERS}]|[^\\W{IDEOGRAPHS}{UNSPACED_LETTERS}]+")
_WORD_CHARACTER = re.compile(r"\w")


def count_words(text: str) -> int:
    """Count what stands between spaces. Chinese, Japanese, Thai and their like are estimated from their length."""
    is_plain = text.isascii() or not text.encode(errors="replace").translate(None, _OTHER_BYTES)
    return len(text.split()) if is_plain or not _ANY_UNSPACED.search(text) else words_of(*tally(text))


def tally(text: str) -> tuple[float, int, int]:
    """Give the estimate for a text's unspaced runs, its other words, and all that stands between spaces.

    The tallies of a text's lines add up to its own, which their counts of words do not.
    """
    runs = _UNSPACED.finditer(text)
    estimate = sum(max(1.0, len(run[0]) / (_IDEOGRAPHS_PER_WORD if run[1] else _LETTERS_PER_WORD)) for run in runs)
    others = sum(1 for rest in _UNSPACED.sub(" ", text).split() if _WORD_CHARACTER.search(rest))
    return estimate, others, len(text.split())


def words_of(estimate: float, others: float, spaced: float) -> int:
    """Count the words of a text from its tally."""
    return round(estimate) + int(others) if estimate else int(spaced)


def tokens(text: str) -> list[str]:
    """Split text for comparison: lower-case words, and single characters where a script has no spaces."""
    return _TOKEN.findall(text.lower())
