"""Reads the text files that users write, as their editors and spreadsheets save them."""

import json
from collections.abc import Iterator
from pathlib import Path

from crawler.core.errors import SitemillError

# Among all encodings, a few words are too little to go by.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")


def read_text(path: Path) -> str:
    """Read UTF-8, UTF-16 or windows-1252, and end all lines with LF."""
    import chardet  # It is slow to import, and most processes read no such file.

    try:
        data = path.read_bytes()
    except OSError as error:
        raise SitemillError(f"cannot read {path}: {error.strerror}") from None
    # DOS ended a file with Ctrl-Z.
    found = chardet.detect(data.rstrip(b"\x1a"), include_encodings=_ENCODINGS, max_bytes=len(data) + 1)
    try:
        text = data.decode(found["encoding"] or "")
    except (LookupError, UnicodeDecodeError):
        raise SitemillError(f"{path} is not a text file in UTF-8, UTF-16 or windows-1252: save it as one") from None
    # Files that were joined together have a BOM in the middle too.
    return text.replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")


def read_json_lines(path: Path) -> Iterator[tuple[str, object]]:
    """Yield each line's place, as an error names it, and its value."""
    for number, line in enumerate(read_text(path).split("\n"), 1):
        try:
            yield from [(f"{path}, line {number}", json.loads(line))] if line.strip() else []
        except json.JSONDecodeError as error:
            raise SitemillError(f"{path}, line {number}: each line must be one JSON object: {error.msg}") from None
