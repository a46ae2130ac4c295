"""Gets a response back out of an archive."""

import hashlib
import re
from base64 import b32encode, b64encode
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import orjson

from crawler.core.dom.parsed import MAX_ELEMENTS
from crawler.core.dom.skeleton import Skeleton
from crawler.core.errors import ArchiveError, PageError
from crawler.core.metadata.rights import header_statements
from crawler.core.page import Page
from crawler.core.urls.resolving import join
from crawler.store.ledger.queue import Task
from crawler.store.warc.http import Head, decode_body, decompress, split_response, unchunk
from crawler.store.warc.origin import Origin
from crawler.store.warc.scanning import Record, read_record

#: The largest real pages, such as the HTML standard on one page, have half as many bytes.
MAX_SIZE = 32 * 1024 * 1024
#: Chromium takes no longer HTTP head.
HEAD_SIZE = 256 * 1024
_LONG_LISTS = {"blocks", "sentences", "spans", "features", "tables", "images"}
_CANONICAL_LINK = re.compile(r"""<([^<>]*)>[^<]*?\brel\s*=\s*(?:["'][^"'<]*?)?\bcanonical\b""", re.I)


@dataclass(frozen=True, slots=True)
class Capture:
    """Where a response is archived. ``file`` is relative to the output folder, or absolute."""

    file: str
    offset: int
    length: int
    record_id: str | None
    url: str
    fetched_at: str | None = None
    ip: str | None = None
    digest: str | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        """A page takes those of its siblings to a worker and back. A dataclass's own way is several times as slow."""
        return Capture, self.row

    @property
    def pointer(self) -> dict[str, Any]:
        return {"file": self.file, "offset": self.offset, "length": self.length, "record_id": self.record_id}

    @property
    def row(self) -> tuple[Any, ...]:
        """The values for ``COLUMNS``."""
        return self.file, self.offset, self.length, self.record_id, self.url, self.fetched_at, self.ip, self.digest

    @property
    def identity(self) -> str:
        return self.record_id or f"{self.file}:{self.offset}"

    def differs_from(self, other: "Capture") -> bool:
        """Tell whether two responses have neither the same URL nor the same bytes."""
        return other.url != self.url and (other.digest != self.digest or not other.digest)


@dataclass(slots=True)
class Ticket:
    """Goes through the pipelines with a page."""

    task: Task
    #: What the versions of one page have in common.
    key: str
    capture: Capture
    #: Once the page has been parsed, if it can be a sibling.
    skeleton: Skeleton | None = None
    siblings: list[Capture] = field(default_factory=list)
    #: Whether its steps have run, and it was then held back from export.
    was_held: bool = False
    #: Whether it is believed though it looks like one.
    may_be_notice: bool = False
    #: Whether the page has a record that a filter would take away.
    has_record: bool = False


class ArchivedPage(Page):
    """A page that was read from an archive, or written to one."""

    #: Set in a crawl: what the ledger needs to know of the page.
    ticket: Ticket | None = None
    #: Its finished record as JSON, if a worker has made that.
    line: bytes | None = None
    #: Whether only ``line`` has the record's long lists.
    is_abridged = False

    def abridge(self) -> None:
        """Spare the lists the way between two processes, which costs more than their JSON did."""
        if self.line:
            self.update(dict.fromkeys(self.keys() & _LONG_LISTS))
            self.is_abridged = True

    def unabridge(self) -> None:
        if self.line and self.is_abridged:
            record = orjson.loads(self.line)
            self.update({key: record[key] for key in self.keys() & _LONG_LISTS})
            self.is_abridged = False


#: The columns of the ledger's ``captures`` and ``sources`` that make a ``Capture``.
COLUMNS = "file, offset, length, record_id, url, fetched_at, ip, digest"


@dataclass(frozen=True, slots=True)
class Archived:
    """A response whose ``body`` is unchunked, but still has its ``Content-Encoding``."""

    head: Head
    body: bytes
    warnings: tuple[str, ...] = ()
    #: Only for HTML that was made from a response.
    origin: Origin | None = None

    @classmethod
    def of(cls, record: Record) -> "Archived":
        if origin := Origin.of(record):
            return cls(origin.head, record.block, tuple(origin.warnings), origin)
        if record.type == "resource":
            media_type = record.headers.get("content-type")
            head, start = Head(None, (("Content-Type", media_type),) if media_type else ()), 0
        else:
            head, start = split_response(record.block)
        body = record.block[start:]
        if "chunked" in head.joined("transfer-encoding").lower():
            body = unchunk(body)
        return cls(head, body, ("truncated",) if "warc-truncated" in record.headers else ())

    def payload(self, max_size: int = MAX_SIZE) -> bytes:
        return decompress(self.body, self.head.joined("content-encoding"), max_size)


def read_archived(out: Path, capture: Capture, max_size: int = MAX_SIZE) -> Archived:
    try:
        with (out / capture.file).open("rb") as file:
            record = read_record(file, capture.offset, max_size + HEAD_SIZE if max_size else None)
    except (OSError, ArchiveError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise PageError("damaged", f"{out / capture.file} at offset {capture.offset}: {cause}") from None
    if record.size > len(record.block):
        raise PageError("too-large", f"more than {max_size} bytes")
    if record.headers.get("warc-record-id") != capture.record_id:
        raise PageError("damaged", f"{out / capture.file} has another record at offset {capture.offset}")
    archived = Archived.of(record)
    if digest_matches(record.headers.get("warc-block-digest"), record.block):
        return archived
    return replace(archived, warnings=(*archived.warnings, "digest-mismatch"))


def read_page(out: Path, capture: Capture, max_size: int = MAX_SIZE, max_elements: int = MAX_ELEMENTS) -> ArchivedPage:
    archived = read_archived(out, capture, max_size)
    payload, is_whole = decode_body(archived.body, archived.head.joined("content-encoding"), max_size)
    page = captured_page(capture, archived.head, payload, max_elements)
    page["warnings"] += archived.warnings
    page["origin"] = archived.origin and archived.origin.entry(capture.file)
    if not is_whole:
        page.warn("truncated")
    return page


def captured_page(capture: Capture, head: Head, payload: bytes, max_elements: int = MAX_ELEMENTS) -> ArchivedPage:
    page = ArchivedPage(
        payload,
        capture.url,
        max_elements=max_elements,
        fetched_at=capture.fetched_at,
        status=head.status,
        ip=capture.ip,
        content_type=head.get("content-type"),
        warc=capture.pointer,
    )
    # A line for each header, since the robot that one of them names is not meant by the next.
    page.robots_header = head.joined("x-robots-tag", "\n")
    if link := _CANONICAL_LINK.search(head.joined("link")):
        page.canonical = join(capture.url, link[1])
    page.rights_statements = list(header_statements(head.headers, capture.url))
    return page


def digest_of(*parts: bytes) -> str:
    """Give a digest as web archives write it."""
    digest = hashlib.sha1(usedforsecurity=False)
    for part in parts:
        digest.update(part)
    return f"sha1:{b32encode(digest.digest()).decode()}"


def digest_matches(declared: str | None, data: bytes) -> bool:
    """A digest that is absent, or made by an unknown algorithm, matches anything."""
    algorithm, _, value = (declared or "").partition(":")
    if (algorithm := algorithm.lower().replace("-", "")) not in ("md5", "sha1", "sha256", "sha512"):
        return True
    digest = hashlib.new(algorithm, data, usedforsecurity=False).digest()
    forms = digest.hex(), b32encode(digest).decode(), b64encode(digest).decode(), b64encode(digest, b"-_").decode()
    return value.rstrip("=").lower() in (form.rstrip("=").lower() for form in forms)
