"""Finds the stretches of markup that each text node was parsed from.

The parser places tags but not text. Nearly always a text node is the text that follows the latest start tag, which
is cheap to check. Text that the parser moved, as out of a table, is matched against all the text left unclaimed.
"""

import re
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from itertools import islice

from msgspec import Struct

from crawler.core.dom import parser, tags
from crawler.core.dom.nodes import Element, Text

# Moved text keeps its order, so its run is at or near the head of those unclaimed; looking further is quadratic.
_MAX_TRIES = 32

_TOKEN = re.compile(
    r"""((?:[^<]+|<(?![a-zA-Z/!?]))+)
      | <!--(?:-?>|.*?(?:--!?>|\Z))
      | <(?:([a-zA-Z])|/[a-zA-Z])(?:[^>=]+|=\s*"[^"]*"|=\s*'[^']*'|=)*>?
      | <[^>]*>?""",
    re.S | re.X,
)
_TEXT, _START_TAG = 1, 2
_CDATA_OPEN, _CDATA_CLOSE = "<![CDATA[", "]]>"


class TextRun(Struct, frozen=True):
    """A stretch of markup with no tag in it."""

    start: int
    end: int
    #: Whether ``&`` starts a character reference here.
    escaped: bool = True


class RunFinder:
    """Gives the runs of each text node, on demand."""

    def __init__(self, markup: str, elements: list[Element], texts: list[Text]) -> None:
        self._markup = markup
        self.elements = elements
        self.texts = texts
        self._tags: dict[int, parser.Tags | None] = {}
        self._runs: dict[Text, list[TextRun]] = {}

    def tags_of(self, index: int) -> parser.Tags | None:
        if (placed := self._tags.get(index)) is None:
            placed = self._tags[index] = parser.tags_of(self.elements[index]._node)
        return placed

    def runs_of(self, text: Text) -> list[TextRun]:
        """Give the runs of ``text`` in order. ``a</x>b`` is one node with two runs."""
        if text.role:
            placed = self.tags_of(text.parent.index)
            return [TextRun(placed.start, placed.opened) if placed else TextRun(0, 0)]
        if text not in self._runs:
            if (start := self.start_of(text)) is not None:
                raw = self._markup[start : max(start, self._markup.find("<", start))]
                if text.data == (parser.unescape(raw) if "&" in raw else raw):
                    return [TextRun(start, start + len(raw))]
            anchor = text.anchor
            while anchor >= 0 and self.tags_of(anchor) is None:
                anchor -= 1
            self._match_in_order(self._between(anchor, text.anchor + 1), self._runs_after(anchor, None))
            if text not in self._runs:
                self._match_all()
        return self._runs[text]

    def start_of(self, text: Text) -> int | None:
        """Give the end of the tag before ``text``: its parent's, or its sibling's. That is nearly always its start."""
        element, parent = self.elements[text.anchor], text.parent
        while element is not parent and element.parent is not parent and element.parent is not None:
            element = element.parent
        if self.texts[element.first_text if element is parent else element.end_text] is not text:
            return None
        if (placed := self.tags_of(element.index)) is None:
            return None
        return placed.opened if element is parent or element.tag in tags.VOID else placed.end

    def _between(self, first: int, end: int) -> list[Text]:
        """List the text nodes from the start of one element to the start of another."""
        elements = self.elements
        stop = elements[end].first_text if end < len(elements) else None
        return [text for text in self.texts[elements[max(first, 0)].first_text : stop] if not text.role]

    def _runs_after(self, anchor: int, limit: int | None) -> Iterator[TextRun]:
        """Yield the runs from the start tag of ``anchor`` up to ``limit``, or else up to the next start tag."""
        markup, position, foreign = self._markup, 0, False
        if anchor >= 0 and (placed := self.tags_of(anchor)):
            element, position = self.elements[anchor], placed.opened
            foreign = element.is_foreign
            if element.tag in tags.OPAQUE or (element.tag in tags.RAW_TEXT and not foreign):
                if element.tag not in tags.OPAQUE:
                    yield TextRun(position, placed.closing or len(markup), element.tag == "textarea")
                position = placed.end or (position if foreign else len(markup))
        end = len(markup) if limit is None else limit
        while token := _TOKEN.match(markup, position, end):
            position = token.end()
            if token.lastindex == _TEXT:
                if not token[0].isspace():
                    yield TextRun(token.start(), position)
            elif token.lastindex == _START_TAG and limit is None:
                return
            elif foreign and token[0].startswith(_CDATA_OPEN):
                close = markup.find(_CDATA_CLOSE, token.start(), end)
                yield TextRun(token.start() + len(_CDATA_OPEN), end if close < 0 else close, False)
                position = end if close < 0 else close + len(_CDATA_CLOSE)

    def _letters(self, run: TextRun) -> str:
        raw = self._markup[run.start : run.end]
        return _letters(parser.unescape(raw) if run.escaped and "&" in raw else raw)

    def _match_in_order(self, group: Iterable[Text], runs: Iterator[TextRun]) -> None:
        """Give each node the next runs for as long as they spell it, and stop at the first that does not."""
        for text in group:
            found, letters, spelled = list[TextRun](), "", 0
            for run in runs:
                if not found and self._markup[run.start : run.end] == text.data:
                    found.append(run)
                    break
                letters, part = letters or _letters(text.data), self._letters(run)
                if not letters.startswith(part, spelled):
                    return
                if part:
                    found.append(run)
                    spelled += len(part)
                    if spelled == len(letters):
                        break
            else:
                return
            self._runs.setdefault(text, found)

    def _match_all(self) -> None:
        starts = sorted((placed.start, e.index) for e in self.elements if (placed := self.tags_of(e.index)))
        limits = [start for start, _ in starts] + [len(self._markup)]
        anchors = [-1] + [index for _, index in starts]
        gaps = {anchor: list(self._runs_after(anchor, limit)) for anchor, limit in zip(anchors, limits, strict=True)}
        groups, anchor = defaultdict[int, list[Text]](list), -1
        for index in range(len(self.elements)):
            anchor = index if index in gaps else anchor
            groups[anchor] += self._between(index, index + 1)
        for anchor, group in groups.items():
            self._match_in_order(group, iter(gaps[anchor]))

        claimed = {run for runs in self._runs.values() for run in runs}
        unclaimed = defaultdict[str, deque[tuple[TextRun, str]]](deque)
        for run in (run for gap in gaps.values() for run in gap if run not in claimed):
            if letters := self._letters(run):
                unclaimed[letters[0]].append((run, letters))
        for anchor, group in groups.items():
            placed = self.tags_of(anchor) if anchor >= 0 else None
            near = placed.opened if placed else 0
            for text in group:
                if text not in self._runs:
                    self._runs[text] = _claim(_letters(text.data), unclaimed) or [TextRun(near, near)]


def _letters(text: str) -> str:
    """Reduce text to what the parser never changes. It drops a NUL, or turns it into U+FFFD."""
    return "".join(text.split()).replace("\0", "").replace("\ufffd", "")


def _claim(letters: str, unclaimed: dict[str, deque[tuple[TextRun, str]]]) -> list[TextRun]:
    """Take the unclaimed runs that spell ``letters``, as far as there are any."""
    runs, spelled = [], 0
    while spelled < len(letters):
        queue = unclaimed[letters[spelled]]
        found = next((entry for entry in islice(queue, _MAX_TRIES) if letters.startswith(entry[1], spelled)), None)
        if found is None:
            break
        queue.remove(found)
        runs.append(found[0])
        spelled += len(found[1])
    return runs
