"""Prepares RTF for anydoc."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from crawler.core.documents.office.raised import DOWN, END, UP

_MATTERS = re.compile(rb"\\(?:v|deleted|super|sub|shp)(?![a-z])")
_TOKEN = re.compile(rb"\\([a-zA-Z]+)(-?\d{1,10})? ?|\\'..|\\.|[{}]|[^\\{}]+", re.S)
_CHARACTERS = {b"u", b"tab", b"line", b"emdash", b"endash", b"bullet", b"lquote", b"rquote", b"ldblquote", b"rdblquote"}
# What these groups hold is no text of the document.
_TABLES = {b"stylesheet", b"fonttbl", b"colortbl", b"listtable", b"info", b"pict", b"objdata", b"fldinst", b"sp"}
_TABLES |= {b"listtext", b"pntext", b"bkmkstart", b"bkmkend"}
_MARKS = {b"super": UP, b"sub": DOWN, b"nosupersub": ""}


@dataclass(slots=True)
class _Group:
    is_hidden: bool = False
    is_deleted: bool = False
    mark: str = ""
    is_text: bool = True
    is_shape: bool = False
    #: Where it starts in what is written.
    start: int = 0


def prepared(body: bytes) -> bytes:
    """Leave out what is hidden or deleted, mark what is raised, and put a text box after its paragraph."""
    if not _MATTERS.search(body):
        return body
    groups, written, boxes, mark = [_Group()], list[bytes](), list[bytes](), ""
    for token, word, number in _tokens(body):
        group = groups[-1]
        is_text = group.is_text and (word in _CHARACTERS if word else token not in (b"{", b"}", b"\\*", b"\\\n"))
        if is_text and (group.is_hidden or group.is_deleted):
            # The control word before it may have had no space to end it.
            written.append(b"{}")
            continue
        if (wanted := group.mark if is_text else "") != mark and token.strip(b"\r\n"):
            written.append(rb"{\uc0\u%d }" % (ord(wanted or END) - 0x10000))
            mark = wanted
        if boxes and (word == b"cell" or (token == b"}" and len(groups) == 2)):
            written += [rb"\par ", *boxes]
            boxes.clear()
        written.append(token)
        if token == b"{":
            groups.append(replace(group, is_shape=False, start=len(written) - 1))
        elif token == b"}" and len(groups) > 1:
            if groups.pop().is_shape and not any(outer.is_shape for outer in groups):
                boxes.append(b"".join(written[group.start :]))
                written[group.start :] = [b"{}"]
        elif word == b"par" and not any(outer.is_shape for outer in groups):
            written += boxes
            boxes.clear()
        elif word:
            _obey(group, word, number != b"0")
    return b"".join(written)


def _obey(group: _Group, word: bytes, is_on: bool) -> None:
    if word == b"v":
        group.is_hidden = is_on
    elif word == b"deleted":
        group.is_deleted = is_on
    elif word in _MARKS:
        group.mark = _MARKS[word] if is_on else ""
    elif word == b"plain":
        group.is_hidden, group.is_deleted, group.mark = False, False, ""
    elif word == b"footnote":
        group.mark = ""
    group.is_shape |= word == b"shp"
    group.is_text &= word not in _TABLES


def _tokens(body: bytes) -> Iterator[tuple[bytes, bytes | None, bytes | None]]:
    """Yield each token, and for a control word its name and its number. Binary data is part of its word."""
    position = 0
    while token := _TOKEN.match(body, position):
        position = token.end() + (max(0, int(token[2] or 0)) if token[1] == b"bin" else 0)
        yield body[token.start() : position], token[1], token[2]
