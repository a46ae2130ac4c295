"""Reads the records of a WARC or ARC file, plain or gzipped, and finds the next one after damage."""

import io
import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from isal import isal_zlib
from warcio.exceptions import ArchiveLoadFailed
from warcio.recordloader import ArcWarcRecordLoader

from crawler.core.errors import ArchiveError
from crawler.store.warc.containers import Packed, stretches

_GZIP = b"\x1f\x8b\x08"
_BUFFER = 64 * 1024
# A file of another kind may have no line ends at all.
_MAX_LINE = 256 * 1024
_FIRST_LINE = rb"WARC/[01]\.\d+\r?\n|[a-z]+:[^\n]{0,8192} \S+ \d{12,17} \S+ -?\d+\r?\n"
_PLAIN_START = re.compile(_FIRST_LINE)
_NEXT_PLAIN = re.compile(rb"WARC/[01]\.\d+\r?\n[\w-]+:|(?<=\n)https?://\S+ \S+ \d{14} \S+ \d+\n")
_NEXT_GZIP = re.compile(_GZIP)
_OVERLAP = 8192

_loader = ArcWarcRecordLoader(verify_http=False, arc2warc=True)
# It warns of each space that it mends in a URL.
logging.getLogger("warcio.recordloader").setLevel(logging.ERROR)


@dataclass(frozen=True, slots=True)
class Record:
    """``headers`` has lower-case names. ``block`` is the start of the record's ``size`` bytes."""

    offset: int
    length: int
    headers: dict[str, str]
    block: bytes
    size: int

    @property
    def type(self) -> str:
        return self.headers.get("warc-type", "").lower()

    @property
    def url(self) -> str:
        return self.headers.get("warc-target-uri", "")


@dataclass(frozen=True, slots=True)
class Damage:
    offset: int
    cause: str


class _WholeFileGzipError(ArchiveError):
    pass


def read_record(file: IO[bytes], offset: int, keep: int | None = None) -> Record:
    """Read the record at ``offset``, and keep at most ``keep`` bytes of its block."""
    file.seek(offset)
    gzipped = file.read(len(_GZIP)) == _GZIP
    file.seek(offset)
    try:
        if not gzipped:
            headers, block, size = _parse(file, keep)
            length = file.tell() - offset
            if not _ends_record(file.read(_OVERLAP)) and headers["warc-type"] != "warcinfo":
                raise ArchiveError("the record does not end where its length says")
            return Record(offset, length, headers, block, size)
        member = _Member(file)
        stream = io.BufferedReader(member, _BUFFER)
        if offset == 0 and stream.peek().startswith((b"PK\x03\x04", _GZIP)):
            raise _WholeFileGzipError("it is gzipped as a whole")
        headers, block, size = _parse(stream, keep)
        rest = stream.read(_BUFFER).lstrip()
        if _PLAIN_START.match(rest):
            raise _WholeFileGzipError("it is gzipped as a whole")
        if rest or stream.read(1):
            raise ArchiveError("the record does not end where its length says")
        return Record(offset, member.length, headers, block, size)
    except isal_zlib.IsalError:  # type: ignore[misc]  # its stub has an instance for the class
        raise ArchiveError("the gzip data is corrupt") from None


def scan(path: Path, start: int = 0, keep: int | None = None) -> Iterator[Record | Damage | Packed]:
    """Yield each record from ``start`` on, and a ``Damage`` or ``Packed`` for each stretch that gives none."""
    with path.open("rb") as file:
        for stretch in stretches(file):
            if isinstance(stretch, Packed):
                yield from [stretch] if start < stretch.end else []
            elif start < stretch.stop:
                yield from _scan(file, max(stretch.start, start), stretch.stop, keep)


def _scan(file: IO[bytes], offset: int, end: int, keep: int | None) -> Iterator[Record | Damage | Packed]:
    file.seek(offset)
    gzipped, lost = file.read(2) == _GZIP[:2], False
    while (offset := _past_padding(file, offset)) < end:
        try:
            record = read_record(file, offset, keep)
        except _WholeFileGzipError:
            yield Packed(offset, end)
            return
        except ArchiveError as error:
            if not lost:
                yield Damage(offset, str(error))
            gzipped = gzipped or str(file.name).lower().endswith(".gz")
            offset, lost = _find(file, _NEXT_GZIP if gzipped else _NEXT_PLAIN, offset + 1, end), True
        else:
            yield record
            offset, lost = offset + record.length, False


def _parse(stream: IO[bytes], keep: int | None) -> tuple[dict[str, str], bytes, int]:
    first = stream.readline(_MAX_LINE)
    if not _PLAIN_START.match(first):
        raise ArchiveError("no WARC or ARC record starts here")
    try:
        record = _loader.parse_record_stream(stream, first, no_record_parse=True)
    except (ArchiveLoadFailed, EOFError, ValueError):
        raise ArchiveError("the record's header cannot be read") from None
    headers = {name.lower(): value for name, value in record.rec_headers.headers}
    if not headers.get("content-length", "").isdecimal() or "warc-type" not in headers:
        raise ArchiveError("the record has no type, or no valid length")
    if not first.startswith(b"WARC/"):
        # ARC has no ids, and warcio makes up another at each reading.
        del headers["warc-record-id"]
    chunks, left = [], record.length
    while left:
        if not (chunk := stream.read(min(left, 16 * _BUFFER))):
            raise ArchiveError("the record is cut short")
        if keep is None or record.length - left < keep:
            chunks.append(chunk)
        left -= len(chunk)
    return headers, b"".join(chunks)[:keep], record.length


def _ends_record(following: bytes) -> bool:
    """Any line may follow the closing blank line: if it is no record, that is the next one's damage."""
    rest = following.lstrip(b"\r\n\0")
    return following.startswith((b"\r\n\r\n", b"\n\n")) or not rest or bool(_PLAIN_START.match(rest))


def _past_padding(file: IO[bytes], offset: int) -> int:
    file.seek(offset)
    while (chunk := file.read(64)) and not chunk.lstrip(b"\r\n\0"):
        offset += len(chunk)
    return offset + len(chunk) - len(chunk.lstrip(b"\r\n\0"))


def _find(file: IO[bytes], pattern: re.Pattern[bytes], offset: int, end: int) -> int:
    while offset < end:
        file.seek(offset)
        if match := pattern.search(file.read(_BUFFER + _OVERLAP)):
            return offset + match.start()
        offset += _BUFFER
    return end


class _Member(io.RawIOBase):
    """One gzip member, which knows its compressed length once it has been read."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._stream = isal_zlib.decompressobj(31)
        self._taken = 0

    @property
    def length(self) -> int:
        return self._taken - len(self._stream.unused_data)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while not self._stream.eof:
            data = self._stream.unconsumed_tail
            if not data:
                data = self._file.read(_BUFFER // 4)
                self._taken += len(data)
            if plain := self._stream.decompress(data, len(buffer)):
                buffer[: len(plain)] = plain
                return len(plain)
            if not data and not self._stream.eof:
                raise ArchiveError("the record is cut short")
        return 0
