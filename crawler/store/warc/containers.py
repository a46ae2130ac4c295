"""Finds the archives inside a file, and unpacks those whose records have no offsets that a reader could seek to."""

import bz2
import gzip
import io
import lzma
import re
import struct
import sys
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from crawler.core.errors import ArchiveError
from crawler.store.warc.http import ZSTD

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

# Heritrix adds ".open" to the file that it is writing.
_NAME = re.compile(r"^[^.].*\.(?:w?arc|wacz)(?:\.(?:gz|zstd?|bz2|xz))?(?:\.open)?$", re.I)
# A .warc.zst may start with a skippable frame that holds the dictionary of all its records.
_DICTIONARY = b"\x5d\x2a\x4d\x18"
_BZIP2, _XZ = b"BZh", b"\xfd7zXZ"
_CHUNK = 1024 * 1024
_CORRUPT = (OSError, EOFError, RuntimeError, ValueError, zlib.error, lzma.LZMAError, zstd.ZstdError, zipfile.BadZipFile)


@dataclass(frozen=True, slots=True)
class Packed:
    """A stretch of a file that is compressed as a whole, or the ZIP ``entry`` that lies there."""

    offset: int
    end: int
    entry: zipfile.ZipInfo | None = None

    def unpack(self, path: Path) -> Iterator[bytes]:
        """Take one layer off. What comes before any damage is given before the error."""
        try:
            with path.open("rb") as file, self._open(file) as stream:
                while chunk := stream.read1(_CHUNK):
                    yield chunk
        except _CORRUPT as error:
            raise ArchiveError(f"it cannot be unpacked: {error}") from None

    def _open(self, file: IO[bytes]) -> Any:
        if self.entry:
            return zipfile.ZipFile(file).open(self.entry)
        file.seek(self.offset)
        window = io.BufferedReader(_Window(file, self.end))
        start = window.peek()
        if start.startswith(_DICTIONARY):
            stored = window.read(int.from_bytes(window.read(8)[4:], "little"))
            dictionary = zstd.ZstdDict(zstd.decompress(stored) if stored.startswith(ZSTD) else stored, is_raw=True)
            return zstd.ZstdFile(window, zstd_dict=dictionary)
        openers: dict[bytes, Any] = {ZSTD: zstd.open, _BZIP2: bz2.open, _XZ: lzma.open}
        return next((opener for magic, opener in openers.items() if start.startswith(magic)), gzip.open)(window)


def archives_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if is_archive(path.name) and path.is_file())


def is_archive(name: str) -> bool:
    return _NAME.search(name.rpartition("/")[2]) is not None


def stretches(file: IO[bytes]) -> list[range | Packed]:
    """Give the whole file, or the archives inside a WACZ, which is a ZIP file that mostly stores them as they are."""
    if file.read(4) != b"PK\x03\x04" or not zipfile.is_zipfile(file):
        return [_stretch(file, 0, file.seek(0, io.SEEK_END))]
    found: list[range | Packed] = []
    try:
        for entry in sorted(zipfile.ZipFile(file).infolist(), key=lambda entry: entry.header_offset):
            if is_archive(entry.filename):
                file.seek(entry.header_offset + 26)
                first = sum(struct.unpack("<HH", file.read(4))) + file.tell()
                is_plain = entry.compress_type == zipfile.ZIP_STORED and not entry.filename.lower().endswith(".wacz")
                end = first + entry.compress_size
                found.append(_stretch(file, first, end) if is_plain else Packed(first, end, entry))
    except (zipfile.BadZipFile, struct.error) as error:
        raise ArchiveError(f"the ZIP file is corrupt: {error}") from None
    if not found:
        raise ArchiveError("the ZIP file holds no WARC file")
    return found


def _stretch(file: IO[bytes], first: int, end: int) -> range | Packed:
    file.seek(first)
    return Packed(first, end) if file.read(8).startswith((ZSTD, _DICTIONARY, _BZIP2, _XZ)) else range(first, end)


class _Window(io.RawIOBase):
    def __init__(self, file: IO[bytes], end: int) -> None:
        self._file, self._end = file, end

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._file.read(min(len(buffer), self._end - self._file.tell()))
        buffer[: len(data)] = data
        return len(data)
