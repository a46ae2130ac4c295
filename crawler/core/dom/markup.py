"""The text that the parser is given, and the way back from its offsets to the source's."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from itertools import accumulate

from crawler.core.dom import tags

# Comments and whole scripts are matched too, so that what they hold is left alone.
_SELF_CLOSED = re.compile(
    r"<!--.*?(?:-->|\Z)|<([a-z][\w:.-]*)(?:\s[^<>]*)?/>|<script\b.*?(?:</script|\Z)", re.I | re.S | re.A
)
_SELF_CLOSED_RAW_TEXT = re.compile(rf"<(?i:{'|'.join(tags.RAW_TEXT)})(?:\s[^<>]*)?/>", re.A)
_XML_DECLARATION = re.compile(r"\s*<\?xml\s")
_FIRST_VOID = re.compile(r"<(?:meta|link)\s[^<>]*>")
_MAY_BE_EMPTY = re.compile(r"<(a|b|div|i|iframe|script|span|textarea)\s")
_EMPTY_END = re.compile('"/>')
# Hardly any start tag is longer.
_MAX_TAG = 2000
# The <html> tag, and so its namespace, comes within this many characters.
_PROLOGUE = 1024


class Markup:
    """The source with LF for every line end and, if it was written as XML, an end tag after each self-closed tag."""

    def __init__(self, source: str, content_type: str | None = None) -> None:
        self._inserted_at: list[int] = []
        self._inserted_total = [0]
        if "xhtml" in (content_type or "").lower() or _XML_DECLARATION.match(source):
            source = self._close_tags(source, only=None)
        elif "w3.org/1999/xhtml" in source[:_PROLOGUE] and _SELF_CLOSED_RAW_TEXT.search(source):
            # Perhaps HTML after all: close only the tags that would swallow the rest of the page.
            source = self._close_tags(source, only=tags.RAW_TEXT)
        elif _is_written_as_xml(source) and (swallowing := _never_ended(source)):
            source = self._close_tags(source, only=swallowing)
        lines = source.split("\r\n") if "\r" in source else [source]
        self.text = "\n".join(lines).replace("\r", "\n")
        self._after_crlf = list(accumulate([len(line) + 1 for line in lines[:-1]]))

    def source_range(self, start: int, end: int) -> tuple[int, int]:
        """Convert a range of ``text`` to one of the source."""
        if self._after_crlf or self._inserted_at:
            return self._source_offset(start), self._source_offset(end)
        return start, end

    def _source_offset(self, offset: int) -> int:
        offset += bisect_right(self._after_crlf, offset)
        if count := bisect_left(self._inserted_at, offset):
            before, through = self._inserted_total[count - 1 : count + 1]
            return max(offset - through, self._inserted_at[count - 1] - before)
        return offset

    def _close_tags(self, source: str, only: frozenset[str] | None) -> str:
        parts: list[str] = []
        copied = 0
        for match in _SELF_CLOSED.finditer(source):
            name = (match[1] or "").lower()
            if name and (name not in tags.VOID if only is None else name in only):
                parts += source[copied : match.end()], f"</{name}>"
                copied = match.end()
                self._inserted_at.append(copied + self._inserted_total[-1])
                self._inserted_total.append(self._inserted_total[-1] + len(parts[-1]))
        return "".join([*parts, source[copied:]])


def _is_written_as_xml(source: str) -> bool:
    """A tool that saves HTML as XML closes every empty element so, from the first."""
    first = _FIRST_VOID.search(source)
    return first is not None and first[0].endswith('"/>')


def _never_ended(source: str) -> frozenset[str]:
    """Name the self-closed tags for which no end tag is left over. Each would swallow all that follows it."""
    ends = (end.start() for end in _EMPTY_END.finditer(source))
    starts = (_MAY_BE_EMPTY.match(source, source.rfind("<", max(0, end - _MAX_TAG), end)) for end in ends)
    closed = Counter(start[1] for start in starts if start)
    return frozenset(
        name
        for name, count in closed.items()
        if source.count(f"</{name}>") < source.count(f"<{name} ") + source.count(f"<{name}>") - count / 2
    )
