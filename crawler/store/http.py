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

    def joined(self, name: str) -> str:
        return ", ".join(value for key, value in self.headers if key.lower() == name)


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
    limit = max_size or sys.maxsize - 1
    for coding in reversed(codings.lower().split(",")):
        for decoder in _DECODERS.get(coding.strip(), ()):
            try:
                body = decoder(body, limit + 1) or body
                break
            except (zlib.error, brotli.error, zstd.ZstdError):
                continue
    if len(body) > limit:
        raise PageError("too-large", f"more than {max_size} bytes")
    return body


def _members(start: Callable[[], "zlib._Decompress | zstd.ZstdDecompressor"], magic: bytes = b"") -> "_Decoder":
    """Make a decoder for a format in which several streams may follow each other, each starting with ``magic``."""

    def decode(body: bytes, limit: int) -> bytes:
        parts = []
        while limit > 0:
            stream = start()
            parts.append(stream.decompress(body, limit))
            limit -= len(parts[-1])
            if not magic or not (body := stream.unused_data).startswith(magic):
                break
        return b"".join(parts)

    return decode


def _brotli(body: bytes, limit: int) -> bytes:
    return bytes(brotli.Decompressor().process(body, output_buffer_limit=limit))


_Decoder = Callable[[bytes, int], bytes]
_gzip = _members(lambda: zlib.decompressobj(31), b"\x1f\x8b")
_DECODERS: dict[str, tuple[_Decoder, ...]] = {
    "gzip": (_gzip,),
    "x-gzip": (_gzip,),
    "deflate": (_members(zlib.decompressobj), _members(lambda: zlib.decompressobj(-15))),
    "br": (_brotli,),
    "zstd": (_members(zstd.ZstdDecompressor, b"\x28\xb5\x2f\xfd"),),
}
