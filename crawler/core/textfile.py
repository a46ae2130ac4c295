"""Reads the text files that users write, as their editors and spreadsheets save them."""

import codecs
from pathlib import Path

from crawler.core.errors import SitemillError

_BOMS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


def read_text(path: Path) -> str:
    """Read UTF-8, UTF-16 or UTF-32 with or without a BOM, or else windows-1252, and end all lines with LF."""
    try:
        data = path.read_bytes()
    except OSError as error:
        raise SitemillError(f"cannot read {path}: {error.strerror}") from None
    encoding = next((name for bom, name in _BOMS.items() if data.startswith(bom)), None)
    if encoding is None and b"\0" in data[:4]:
        encoding = "utf-16-le" if data.index(0) % 2 else "utf-16-be"
    try:
        text = data.decode(encoding or "utf-8")
    except UnicodeDecodeError:
        if encoding:
            raise SitemillError(f"cannot read {path}: it is not valid {encoding.upper()}") from None
        text = data.decode("windows-1252", "replace")
    # Files that were joined together have a BOM in the middle too. DOS ended a file with Ctrl-Z.
    return text.replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")
