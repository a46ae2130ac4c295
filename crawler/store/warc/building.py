"""Builds WARC 1.1 records, each as one gzip member."""

from datetime import UTC, datetime
from uuid import uuid4

from isal import isal_zlib

from crawler.core.version import VERSION
from crawler.store.warc.captures import digest_of

#: On a conversion record: the record ids of the responses that the page was compared with.
SIBLINGS_FIELD = "Sitemill-Siblings"

_REVISIT_PROFILES = "http://netpreserve.org/warc/1.1/revisit/"
IDENTICAL = f"{_REVISIT_PROFILES}identical-payload-digest"
NOT_MODIFIED = f"{_REVISIT_PROFILES}server-not-modified"


def timestamp(seconds: float | None = None) -> str:
    """Give a time, or the present, as WARC and the records write it."""
    moment = datetime.now(UTC) if seconds is None else datetime.fromtimestamp(seconds, UTC)
    return moment.strftime("%Y-%m-%dT%H:%M:%SZ")


def new_id() -> str:
    return f"<urn:uuid:{uuid4()}>"


def build_record(
    kind: str, record_id: str, date: str, media_type: str | None, fields: dict[str, str | None], block: bytes
) -> bytes:
    """The block stays as it is. warcio's writer would change an HTTP head, and drop a revisit's block."""
    digest = digest_of(block)
    named = {"WARC-Type": kind, "WARC-Record-ID": record_id, "WARC-Date": date, **fields, "WARC-Block-Digest": digest}
    named |= {"Content-Type": media_type, "Content-Length": str(len(block))}
    lines = "".join([f"{name}: {value}\r\n" for name, value in named.items() if value is not None])
    return isal_zlib.compress(b"".join([f"WARC/1.1\r\n{lines}\r\n".encode(), block, b"\r\n\r\n"]), wbits=31)


def build_warcinfo(filename: str) -> bytes:
    block = f"software: Sitemill/{VERSION}\r\nformat: WARC File Format 1.1\r\n".encode()
    return build_record(
        "warcinfo", new_id(), timestamp(), "application/warc-fields", {"WARC-Filename": filename}, block
    )
