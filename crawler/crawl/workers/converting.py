"""The job that reads one document."""

import resource
import sys
from dataclasses import replace
from pathlib import Path

from crawler.core.documents.conversion import Converted, convert
from crawler.core.documents.pages import as_html, document_format
from crawler.core.documents.sniffing import TEXT_FORMATS, format_of
from crawler.core.errors import PageError, SitemillError
from crawler.core.page import Page
from crawler.store.warc.captures import Capture, read_archived
from crawler.store.warc.http import Head, decode_body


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
    _check_whole(kind, is_cut)
    converted = convert(body, kind, content_type, response.url, ocr)
    warnings = dict.fromkeys([*archived.warnings, *["truncated"] * is_cut, *converted.warnings])
    return archived.head, replace(converted, warnings=list(warnings))


def convert_page(page: Page, memory: int) -> Page:
    """The same for a document that is in no archive."""
    _limit(memory)
    _check_whole(document_format(page), is_cut := "truncated" in page["warnings"])
    try:
        made = as_html(page)
    except PageError:
        raise
    except SitemillError as error:
        raise PageError("not-html", str(error)) from None
    if is_cut:
        made.warn("truncated")
    return made


def _check_whole(kind: str | None, is_cut: bool) -> None:
    if is_cut and kind not in TEXT_FORMATS:
        raise PageError("truncated", "only a part of it has arrived")


def _limit(memory: int) -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # No other system holds a process to this limit.
    if memory and sys.platform == "linux":
        _, hard = resource.getrlimit(resource.RLIMIT_DATA)
        resource.setrlimit(resource.RLIMIT_DATA, (memory if hard < 0 else min(memory, hard), hard))
