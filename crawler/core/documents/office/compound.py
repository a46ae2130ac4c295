"""The container of DOC and PPT, in which a stream can be overwritten but cannot grow."""

from io import BytesIO

import olefile


def stream_of(body: bytes, name: str) -> bytes:
    """One that is missing is empty."""
    file = olefile.OleFileIO(BytesIO(body))
    return bytes(file.openstream(name).read()) if file.exists(name) else b""


def with_stream(body: bytes, name: str, data: bytes | bytearray) -> bytes:
    olefile.OleFileIO(buffer := BytesIO(body), write_mode=True).write_stream(name, bytes(data))
    return buffer.getvalue()


def number(data: bytes | bytearray, offset: int, size: int = 4) -> int:
    return int.from_bytes(data[offset : offset + size], "little")
