"""Tells URLs that a site makes up without end from those that have something to say."""

import re
from collections import Counter, OrderedDict
from dataclasses import dataclass

from crawler.crawl.frontier.links import GIST_BITS
from crawler.store.ledger.queue import Task

# A relative link on a page that answers to any path repeats its segments. Real paths repeat one twice at most.
_REPEATS = re.compile(r"((?:/[^/]*[^\d/][^/]*){1,5})\1\1(?:/|$)")
_MAX_SAME_SEGMENT = 5
_MAX_SEGMENTS = 40
_MAX_SAME_PARAMETER = 5
_MAX_PARAMETERS = 20

_DATED = re.compile(
    r"(?<!\d)\d{4}[-/_.](?:0?[1-9]|1[0-2])(?!\d)|(?<!\d)(?:19|2\d)\d\d(?:0[1-9]|1[0-2])(?:[0-3]\d)?(?!\d)"
    r"|[?&](?:date|day|week|month|year|ym)=|calend|kalend|agenda|/cal\b",
    re.I,
)
_DIGITS = re.compile(r"-?\d+")
# A page brings something new if it has this many runs of three words that its kind has not had.
_NOVELTY = 8
# A kind of page whose words fill half of the gist is no trap, and the gist could no longer tell.
_RICH = GIST_BITS // 2
# Plain numbered pages are suspects only at the end of a long chain of links, and get this many times the patience.
_CHAIN_DEPTH = 100
_CHAIN_PATIENCE = 40
# A kind's gist has 4 KB.
_KINDS = 4096


@dataclass(slots=True)
class _Kind:
    patience: int
    gist: int = 0
    #: How many of its pages in a row brought nothing new.
    barren: int = 0


class Traps:
    """Calendars and faceted lists are judged by what they bring: a kind of URL is closed once it only repeats."""

    def __init__(self, patience: int) -> None:
        self.patience = patience
        self._kinds: OrderedDict[str, _Kind] = OrderedDict()

    def verdict(self, task: Task) -> str | None:
        """Say what kind of trap a link leads into, if any. What a seed or a sitemap names is none."""
        if not self.patience or task.kind != "page":
            return None
        kind = self._kind(task)
        if kind and kind.barren >= kind.patience:
            return f"{kind.patience} pages in a row with such a URL had no new text"
        return shape_trap(task.key)

    def watches(self, task: Task) -> bool:
        kind = self._kind(task)
        return kind is not None and kind.gist.bit_count() < _RICH

    def learn(self, task: Task, gist: int) -> None:
        if self.watches(task) and (kind := self._kind(task)):
            kind.barren = 0 if (gist & ~kind.gist).bit_count() >= _NOVELTY else kind.barren + 1
            kind.gist |= gist

    def _kind(self, task: Task) -> _Kind | None:
        if not self.patience or task.kind != "page":
            return None
        path, _, query = task.key.removeprefix(task.host).partition("?")
        if "&" in query or _DATED.search(f"{path}?{query}"):
            patience = self.patience
        elif task.depth > _CHAIN_DEPTH:
            patience = self.patience * _CHAIN_PATIENCE
        else:
            return None
        name = f"{patience} {task.host}{_DIGITS.sub('0', path)}"
        self._kinds[name] = kind = self._kinds.pop(name, None) or _Kind(patience)
        if len(self._kinds) > _KINDS:
            self._kinds.popitem(last=False)
        return kind


def shape_trap(key: str) -> str | None:
    path, _, query = key.partition("?")
    segments = [segment for segment in path.split("/")[1:] if segment and not segment.isdigit()]
    if path.count("/") > _MAX_SEGMENTS or _most(segments) > _MAX_SAME_SEGMENT or _REPEATS.search(path):
        return "its path repeats itself"
    if key.endswith("//"):
        return "it ends in several slashes"
    names = [pair.partition("=")[0] for pair in query.split("&")]
    if len(names) > _MAX_PARAMETERS or _most(names) > _MAX_SAME_PARAMETER:
        return "its query keeps growing"
    return None


def _most(words: list[str]) -> int:
    return max(Counter(words).values(), default=0)
