"""Writes hits and pages as Markdown for an assistant, in parts that leave room in its context."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from crawler.core.errors import SitemillError
from crawler.core.render.chunks.pieces import CHARACTERS, Size
from crawler.core.render.escaping import escape
from crawler.core.render.markdown import to_markdown
from crawler.core.render.view import ReaderView
from crawler.tools.export.chunks import Chunker
from crawler.tools.passages import Passages

Record = dict[str, Any]

#: The most characters of a page in one answer. That is about 5,000 tokens of English.
PART = 20_000
#: So many hits are one answer, and each has at most so many characters. Only a long row or many links make more.
HITS, HIT_SIZE = 8, 2_000
# A title or a heading can be as long as a page.
_NAME = 300


def hits_answer(hits: Sequence[Record], start: int, notices: Iterable[str]) -> str:
    """``hits`` begin with the best, and go on beyond this answer if there are more."""
    parts = [f"Note: {notice}." for notice in notices]
    for number, hit in enumerate(hits[start : start + HITS], start + 1):
        body = hit["markdown"][: _end_of_part(hit["markdown"], 0, HIT_SIZE)]
        rest = "\n\n(Cut short. Call read with this URL for the rest.)" * (len(body) < len(hit["markdown"]))
        # As a quotation, a hit's own headings and fences end where it does.
        quoted = "\n".join(f"> {line}".rstrip() for line in body.rstrip().split("\n"))
        parts.append(f"## {number}. {_name(' › '.join(hit['headings']))}\n\nURL: {hit['url']}\n\n{quoted}{rest}")
    if len(hits) <= start:
        parts.append("There are no more hits." if hits else "Nothing matches. Try other words.")
    elif len(hits) > start + HITS:
        parts.append(f"For more hits, call search again with start={start + HITS}.")
    return "\n\n".join(parts)


def page_answer(record: Record, markdown: str, start: int, tool: str) -> str:
    if start and start >= len(markdown):
        raise SitemillError(f"start must be less than {len(markdown)}, which is the page's length")
    end = _end_of_part(markdown, start, PART)
    facts = {
        "URL": record.get("url"),
        "Fetched": record.get("fetched_at"),
        "Warnings": ", ".join(warning for warning in record.get("warnings") or () if warning != "no-sibling"),
        "Part": end - start < len(markdown) and f"characters {start} to {end} of {len(markdown)}",
    }
    head = "\n".join(f"{name}: {value}" for name, value in facts.items() if value)
    rest = f"\n\n(For the rest, call {tool} again with start={end}.)" * (end < len(markdown))
    return f"{head}\n\n{markdown[start:end] or 'This page has no text.'}{rest}"


def markdown_of(record: Record, out: Path | None = None) -> str:
    """A profile may have no step for Markdown. The folder's archive then gives the structure, if there is one."""
    if "markdown" in record:
        return str(record["markdown"] or "")
    if out and record.get("text") and "blocks" in record:
        return to_markdown(Passages(out).read(record)[0].view(ReaderView).outline(record.get("title")))
    title = [f"# {_name(record['title'])}"] if record.get("title") else []
    return "\n\n".join([*title, *map(escape, filter(None, str(record.get("text") or "").split("\n")))])


def section_start(out: Path, record: Record, markdown: str, url: str) -> int:
    """Find where a hit's URL leads, in a page that is too long for one answer."""
    if len(markdown) <= PART or url == record.get("url") or "blocks" not in record:
        return 0
    start = 0
    # Each heading is sought after the one before it, since a page may have the same words in several.
    for chunk in Chunker(Passages(out), Size(CHARACTERS)).chunks(record):
        heading = re.match(r"#+( .*)", chunk["markdown"])
        if heading and (found := re.compile(rf"\n#+{re.escape(heading[1])}$", re.M).search(markdown, start)):
            start = found.start() + 1
        if chunk["url"] == url:
            return start
    return 0


def _end_of_part(text: str, start: int, size: int) -> int:
    """End after a paragraph, a line or a word, unless that would leave less than half."""
    if len(text) <= start + size:
        return len(text)
    cuts = (
        at + len(gap) for gap in ("\n\n", "\n", " ") if (at := text.rfind(gap, start + size // 2, start + size)) > 0
    )
    return next(cuts, start + size)


def _name(text: str) -> str:
    return escape(" ".join(text[:_NAME].split())) or "Untitled"
