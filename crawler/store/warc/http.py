"""Reads an HTTP response from its bytes, as leniently as a browser."""

import re
import sys
import zlib
from collections.abc import Callable
from dataclasses import dataclass

import brotli

from crawler.core.errors import PageError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

HEAD_END = re.compile(rb"\r?\n\r?\n")
ZSTD = b"\x28\xb5\x2f\xfd"
_GZIP = b"\x1f\x8b"
_STATUS = re.compile(rb"\s*HTTP/[\d.]+ +(\d{3})", re.I)
_FOLD = re.compile(r"\r?\n[ \t]+")
_CHUNK = re.compile(rb"(?:\r?\n)?([0-9a-fA-F]{1,12})[ \t]*(?:;[^\n]*)?\r?\n")


@dataclass(frozen=True, slots=True)
class Head:
    """Header values are decoded as Latin-1, which loses nothing."""

    status: int | None
    headers: tuple[tuple[str, str], ...] = ()

    def get(self, name: str) -> str | None:
        """Give the last value of a header whose name is given in lower case."""
        return next((value for key, value in reversed(self.headers) if key.lower() == name), None)

    def joined(self, name: str, separator: str = ", ") -> str:
        return separator.join(value for key, value in self.headers if key.lower() == name)


def split_response(message: bytes) -> tuple[Head, int]:
    """Give the head, and the offset of the body. Interim responses, such as 100 Continue, are passed over."""
    start = 0
    while status := _STATUS.match(message, start):
        blank = HEAD_END.search(message, status.end())
        end = blank.end() if blank else len(message)
        if int(status[1]) >= 200 or end == len(message):
            lines = _FOLD.sub(" ", message[status.end() : end].decode("latin-1")).split("\n")[1:]
            fields = (line.partition(":") for line in lines)
            headers = tuple((name.strip(), value.strip(" \t\r")) for name, colon, value in fields if colon)
            return Head(int(status[1]), headers), end
        start = end
    return Head(None), start


def unchunk(body: bytes) -> bytes:
    """Undo chunked transfer. Some archives keep the header of a body that they have unchunked: that one is returned."""
    chunks, position = list[bytes](), 0
    while size := _CHUNK.match(body, position):
        if not (length := int(size[1], 16)):
            return b"".join(chunks)
        position = size.end() + length
        chunks.append(body[size.end() : position])
    return b"".join(chunks) if chunks else body


def decompress(body: bytes, codings: str, max_size: int) -> bytes:
    """Undo ``Content-Encoding``. A body that is cut gives its start, and one that is not so coded gives itself."""
    return decode_body(body, codings, max_size)[0]


def decode_body(body: bytes, codings: str, max_size: int) -> tuple[bytes, bool]:
    """Decompress, and tell whether the coded data came to its proper end."""
    limit, is_whole = max_size or sys.maxsize - 1, True
    for coding in reversed(codings.lower().split(",")):
        for decoder in _DECODERS.get(coding.strip(), ()) if body else ():
            try:
                plain, ended = decoder(body, limit + 1)
            except (zlib.error, brotli.error, zstd.ZstdError):
                is_whole &= not body.startswith((_GZIP, ZSTD))
                continue
            body, is_whole = plain if plain or ended else body, is_whole and ended
            break
    if len(body) > limit:
        raise PageError("too-large", f"more than {max_size} bytes")
    return body, is_whole


def _members(start: Callable[[], "zlib._Decompress | zstd.ZstdDecompressor"], magic: bytes = b"") -> "_Decoder":
    """Make a decoder for a format in which several streams may follow each other, each starting with ``magic``."""

    def decode(body: bytes, limit: int) -> tuple[bytes, bool]:
        parts = []
        while limit > 0:
            stream = start()
            parts.append(stream.decompress(body, limit))
            limit -= len(parts[-1])
            if not magic or not (body := stream.unused_data).startswith(magic):
                break
        return b"".join(parts), stream.eof

    return decode


def _brotli(body: bytes, limit: int) -> tuple[bytes, bool]:
    stream = brotli.Decompressor()
    return bytes(stream.process(body, output_buffer_limit=limit)), stream.is_finished()


_Decoder = Callable[[bytes, int], tuple[bytes, bool]]
_gzip = _members(lambda: zlib.decompressobj(31), _GZIP)
_DECODERS: dict[str, tuple[_Decoder, ...]] = {
    "gzip": (_gzip,),
    "x-gzip": (_gzip,),
    "deflate": (_members(zlib.decompressobj), _members(lambda: zlib.decompressobj(-15))),
    "br": (_brotli,),
    "zstd": (_members(zstd.ZstdDecompressor, ZSTD),),
}
