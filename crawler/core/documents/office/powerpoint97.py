"""Takes the text of hidden slides out of a PPT. The records' types are those of Microsoft's specification, MS-PPT."""

from collections.abc import Iterator
from typing import NamedTuple

from crawler.core.documents.office.compound import number, stream_of, with_stream

_STREAM = "PowerPoint Document"
_DOCUMENT, _SLIDE, _NOTES, _NOTES_ATOM, _SLIDE_PERSIST, _SHOW_INFO = 0x3E8, 0x3EE, 0x3F0, 0x3F1, 0x3F3, 0x3F9
_SLIDE_LIST, _DIRECTORY, _TEXTS = 0xFF0, 0x1772, (0xFA0, 0xFA8)
_HEAD, _CONTAINER, _IS_HIDDEN = 8, 0xF, 4


class _Record(NamedTuple):
    kind: int
    start: int
    end: int
    #: Its version, and above that its instance.
    flags: int


def prepared(body: bytes) -> bytes:
    data = bytearray(original := stream_of(body, _STREAM))
    top = list(_records(data, 0, len(data)))
    slides = {slide.start - _HEAD: slide for slide in top if slide.kind == _SLIDE and _is_hidden(data, slide)}
    places = {key: place for record in top if record.kind == _DIRECTORY for key, place in _entries(data, record)}
    hidden, ids = list(slides.values()), set[int]()
    lists = (one for record in top if record.kind == _DOCUMENT for one in _children(data, record, _SLIDE_LIST))
    for slide_list in (one for one in lists if one.flags == _CONTAINER):
        # A slide's title and body follow its entry in the list.
        is_hidden = False
        for record in _records(data, slide_list.start, slide_list.end):
            if record.kind == _SLIDE_PERSIST and (is_hidden := places.get(number(data, record.start)) in slides):
                ids.add(number(data, record.start + 12))
            hidden += [record] * is_hidden
    for notes in (record for record in top if record.kind == _NOTES):
        hidden += [notes for atom in _children(data, notes, _NOTES_ATOM) if number(data, atom.start) in ids]
    while hidden:
        if (record := hidden.pop()).flags & _CONTAINER == _CONTAINER:
            hidden += _records(data, record.start, record.end)
        elif record.kind in _TEXTS:
            # It becomes a record of no known type.
            data[record.start - 6 : record.start - 4] = bytes(2)
    return with_stream(body, _STREAM, data) if data != original else body


def _records(data: bytearray, at: int, end: int) -> Iterator[_Record]:
    while at + _HEAD <= end:
        start = at + _HEAD
        yield _Record(number(data, at + 2, 2), start, min(end, start + number(data, at + 4)), number(data, at, 2))
        at = start + number(data, at + 4)


def _children(data: bytearray, record: _Record, kind: int) -> Iterator[_Record]:
    return (child for child in _records(data, record.start, record.end) if child.kind == kind)


def _is_hidden(data: bytearray, slide: _Record) -> bool:
    return any(number(data, info.start + 10, 2) & _IS_HIDDEN for info in _children(data, slide, _SHOW_INFO))


def _entries(data: bytearray, directory: _Record) -> Iterator[tuple[int, int]]:
    """Yield the id of each object that a save has written, with its place in the stream."""
    at = directory.start
    while at + 4 <= directory.end:
        count, first = divmod(number(data, at), 1 << 20)
        yield from ((first + index, number(data, at + 4 + 4 * index)) for index in range(count))
        at += 4 + 4 * count
