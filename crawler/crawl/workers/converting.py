"""The job that reads one document."""

import resource
import sys
from dataclasses import replace
from pathlib import Path

from crawler.core.errors import PageError
from crawler.core.formats.conversion import Converted, convert
from crawler.core.formats.sniffing import TEXT_FORMATS, format_of
from crawler.store.archived import Capture, read_archived
from crawler.store.http import Head, decode_body


def convert_archived(out: Path, response: Capture, ocr: str, max_size: int, memory: int) -> tuple[Head, Converted]:
    """Only for a process that does nothing else, since it keeps the cap on its memory."""
    _limit(memory)
    try:
        archived = read_archived(out, response, max_size)
        body, is_whole = decode_body(archived.body, archived.head.joined("content-encoding"), max_size)
    except MemoryError:
        raise PageError("too-large", "reading it takes more memory than is allowed") from None
    content_type, is_cut = archived.head.get("content-type"), not is_whole or "truncated" in archived.warnings
    if len(body) > max_size > 0:
        raise PageError("too-large", f"more than {max_size} bytes")
    if (kind := format_of(body, content_type, response.url)) is None:
        raise PageError("not-html", content_type or "")
    if is_cut and kind not in TEXT_FORMATS:
        raise PageError("truncated", "only a part of it has arrived")
    converted = convert(body, kind, content_type, response.url, ocr)
    warnings = dict.fromkeys([*archived.warnings, *["truncated"] * is_cut, *converted.warnings])
    return archived.head, replace(converted, warnings=list(warnings))


def _limit(memory: int) -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # No other system holds a process to this limit.
    if memory and sys.platform == "linux":
        _, hard = resource.getrlimit(resource.RLIMIT_DATA)
        resource.setrlimit(resource.RLIMIT_DATA, (memory if hard < 0 else min(memory, hard), hard))
