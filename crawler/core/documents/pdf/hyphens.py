"""Tells a word that was split at a line's end from one that has a hyphen of its own."""

import re
from collections.abc import Iterable

_BROKEN = re.compile(r"(?<![^\W\d_])([^\W\d_]++)[-‐]\n([^\W\d_]+)")
_WORD = re.compile(r"[^\W\d_]+")
_COMPOUND = re.compile(r"(?<![^\W\d_])(?=([^\W\d_]+-[^\W\d_]+))")
# "Pre- and post-war" keeps its space too.
_CONJUNCTIONS = frozenset({"and", "or", "und", "oder", "bzw", "och", "og", "eller"})


class Hyphens:
    """The document is its own dictionary, so this works in any language."""

    def __init__(self, texts: Iterable[str]) -> None:
        """Each text has a newline between its lines."""
        text = "\n\n".join(texts).lower()
        parts = _BROKEN.split(text)
        tokens, breaks = set(" ".join(parts[::3]).split()), list(zip(parts[1::3], parts[2::3], strict=True))
        self._words = set(_WORD.findall(" ".join(tokens)))
        self._compounds = set(_COMPOUND.findall(" ".join([token for token in tokens if "-" in token])))
        split = sum(start + end in self._words for start, end in breaks)
        # Most word processors split no words, and then each hyphen is the author's.
        self._splits_words = split > 0 or not any(f"{start}-{end}" in self._compounds for start, end in breaks)

    def between(self, before: str, after: str) -> str:
        """Give what stands for the hyphen at the end of ``before``, and for the line break."""
        if not (broken := _BROKEN.search(f"{before}\n{after}")):
            return "-"
        start, end = broken[1].lower(), broken[2].lower()
        if f"{start}-{end}" in self._compounds:
            return "-"
        if start + end in self._words:
            return ""
        if end in _CONJUNCTIONS and after == end:
            return "- "
        if (
            (broken[2][0].isupper() and not broken[1].isupper())
            or len(start) == 1
            or "/" in before
            or "-" in before[:-1]
        ):
            return "-"
        are_words = all(len(half) > 3 and half in self._words for half in (start, end))
        return "" if self._splits_words and not are_words else "-"
