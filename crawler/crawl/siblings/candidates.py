"""Chooses siblings of the kinds that a site has, as far as URLs can tell them apart."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from math import sqrt

from crawler.core.urls.words import POOR_SIBLINGS

_WORDS = re.compile(r"[a-z]+")
_DIGITS = re.compile(r"\d+")
# A slug such as "how-to-search-a-haystack" is not a search page.
_SLUG_WORDS = 3


def kind_of(url: str) -> str:
    """Give what the URLs of like pages share: the first folder, the depth, the file type, the parameters' names."""
    location, _, query = url.partition("?")
    *folders, name = location.rstrip("/").split("/")[3:] or ["/"]
    if not query:
        stem, dot, suffix = name.rpartition(".")
        name = ("0" if _DIGITS.fullmatch(stem or name) else "/" if name == "/" else "*") + (dot and suffix)
    parameters = sorted({pair.partition("=")[0] for pair in query.split("&")})
    return _DIGITS.sub("0", f"{folders[:1]}{'/' * len(folders)}{name}{parameters}")


def is_poor_sibling(url: str) -> bool:
    parts = (_WORDS.findall(part) for part in re.split(r"[/?&=]", url.lower())[3:])
    return any(len(words) <= _SLUG_WORDS and not POOR_SIBLINGS.isdisjoint(words) for words in parts)


class Candidates:
    """Hands out URLs so that a common kind gets several turns, and a rare one still gets one."""

    def __init__(self, taken: Iterable[str] = (), *, like: str | None = None) -> None:
        """URLs of the kind that ``like`` has come before all others."""
        self._like = like and kind_of(like)
        self._known = set(taken)
        self._turns = Counter(map(kind_of, self._known))
        self._waiting: dict[str, list[str]] = defaultdict(list)

    def add(self, urls: Iterable[str]) -> None:
        for url in urls:
            if url not in self._known and not is_poor_sibling(url):
                self._known.add(url)
                self._waiting[kind_of(url)].append(url)

    @property
    def has_like(self) -> bool:
        return bool(self._like and self._waiting.get(self._like))

    def take(self) -> str | None:
        kinds = [kind for kind, urls in self._waiting.items() if urls]
        if not kinds:
            return None
        kinds = [kind for kind in kinds if kind == self._like] or kinds
        kind = max(kinds, key=lambda kind: sqrt(sqrt(len(self._waiting[kind]))) / (1 + self._turns[kind]))
        self._turns[kind] += 1
        # A page's first and last links are its menus. What it is about lies between them.
        return self._waiting[kind].pop(len(self._waiting[kind]) // 2)
