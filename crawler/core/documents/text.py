"""Reads plain text and Markdown."""

import re
from collections.abc import Iterator
from html import escape
from itertools import pairwise

from crawler.core.documents.draft import Draft, Properties, with_links
from crawler.core.dom.encoding import decode

_FRONT_MATTER = re.compile(r"(---|\+\+\+) *\n(\w[\w-]* *[:=].*?\n)\1 *(?:\n|\Z)", re.S)
_FIELD = re.compile(r"^(\w+) *[:=] *(.*(?:\n *- .*)*)", re.M)
_UNDERLINE = re.compile(r"([=~-])\1{2,}")
_ITEM = re.compile(r"^ *(?:[-*•]|(\d{1,3})[.)]) +(?=\S)")
_COLUMNS = re.compile(r"\S(?: {3,}|\t)\S| \| ")
# Byte order marks of files that were joined, padding, the end mark of DOS, and a terminal's colours.
_UNSEEN = re.compile(r"[\ufeff\0\x1a]|\x1b\[[\d;]*m")
# Text that is wrapped by hand or by an editor has lines between these lengths.
_NARROWEST, _WIDEST = 40, 120


def read_markdown(body: bytes, content_type: str | None) -> Draft:
    from crawler.core.documents.markdown import html_of

    text, warnings = _decoded(body, content_type)
    fields = dict[str, str]()
    if front := _FRONT_MATTER.match(text):
        text, fields = text[front.end() :], {name: value.strip(" \"'") for name, value in _FIELD.findall(front[2])}
    get = fields.get
    authors = [name.strip(" \"'[]") for name in re.split(r"\n *- |[\"'] *,", get("author") or get("authors", ""))]
    properties = Properties(get("title", ""), authors, get("date", ""), get("lastmod", ""), get("description", ""))
    return Draft(html_of(text), properties, warnings)


def read_plain(body: bytes, content_type: str | None) -> Draft:
    text, warnings = _decoded(body, content_type)
    stretches = (stretch.strip("\n").split("\n") for stretch in re.split(r"\n\s*\n|\f", text) if stretch.strip())
    return Draft("\n".join(block for lines in stretches for block in _blocks(lines)), warnings=warnings)


def _decoded(body: bytes, content_type: str | None) -> tuple[str, list[str]]:
    if b"\0" in body[:4]:
        import chardet  # A page shows by its markup that it is in UTF-16 or UTF-32. Plain text has none.

        body = body.decode(chardet.detect(body)["encoding"] or "utf-8", "replace").encode()
    decoded = decode(body, content_type)
    text = re.sub(r"\r\n?", "\n", _UNSEEN.sub("", decoded.text))
    return text, ["encoding-guessed"] * decoded.guessed


def _blocks(lines: list[str]) -> Iterator[str]:
    """Read the lines between two blank ones."""
    lines = [line.rstrip() for line in lines if line.strip()]
    if len(lines) > 1 and (underline := _UNDERLINE.fullmatch(lines[1].strip())) and not _COLUMNS.search(lines[0]):
        level = "=-~".index(underline[1]) + 1
        yield f"<h{level}>{escape(lines[0].strip())}</h{level}>"
        lines = lines[2:]
    items = [number for number, line in enumerate(lines) if _ITEM.match(line)]
    if len(lines) > 1 and 2 * sum(bool(_COLUMNS.search(_ITEM.sub("", line, 1))) for line in lines) > len(lines):
        yield "<pre>" + escape("\n".join(lines)) + "</pre>"
    # A wrapped line may start with a dash or a number too, so one item is only a list if nothing comes before it.
    elif items and (len(items) > 1 or items[0] == 0):
        yield from _paragraphs(lines[: items[0]])
        yield _list([" ".join(lines[start:end]) for start, end in pairwise([*items, len(lines)])])
    else:
        yield from _paragraphs(lines)


def _list(items: list[str]) -> str:
    marks = [mark for item in items if (mark := _ITEM.match(item))]
    tag, written = "ol" if marks[0][1] else "ul", ""
    for mark in marks:
        value = f' value="{mark[1]}"' if mark[1] else ""
        written += f"<li{value}>{with_links(' '.join(mark.string[mark.end() :].split()))}</li>\n"
    return f"<{tag}>\n{written}</{tag}>"


def _paragraphs(lines: list[str]) -> Iterator[str]:
    """A line that had room for the next word was ended on purpose."""
    width = max(map(len, lines), default=0)
    if width > _WIDEST:
        yield from (f"<p>{with_links(line.strip())}</p>" for line in lines)
    elif lines:
        text = with_links(lines[0].strip())
        for before, line in pairwise(lines):
            is_wrapped = len(before) + 1 + len(line.split()[0]) > max(_NARROWEST, 0.85 * width)
            text += (" " if is_wrapped else "<br>") + with_links(line.strip())
        yield f"<p>{text}</p>"
