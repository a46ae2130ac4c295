"""The folder's own WARC files, and what the ledger knows of them."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from email.utils import parsedate_to_datetime

from crawler.core.errors import PageError
from crawler.store.ledger.database import Ledger
from crawler.store.ledger.parts import Parts
from crawler.store.warc import building
from crawler.store.warc.captures import COLUMNS, Archived, Capture, digest_of, read_archived
from crawler.store.warc.http import Head, split_response
from crawler.store.warc.origin import MADE_PREFIX, MADE_TYPE, ORIGIN_FIELD, REQUESTED_BY_FIELD, Origin
from crawler.store.warc.scanning import Record
from crawler.store.warc.surt import surt

_RESPONSE = "application/http; msgtype=response"
_REQUEST = "application/http; msgtype=request"


@dataclass(frozen=True, slots=True)
class Exchange:
    """A request and its response, as they crossed the wire."""

    url: str
    request_head: bytes
    response_head: bytes
    body: bytes
    ip: str | None
    #: Why the body is not whole, in the words of ``WARC-Truncated``.
    truncated: str | None = None
    #: Whether it can stand in for a later GET of the URL.
    reusable: bool = True
    #: The page for which a browser has asked.
    requested_by: str | None = None
    #: Only a browser's is kept, which a replay needs. A spider's is often a login.
    request_body: bytes = b""


@dataclass(frozen=True, slots=True)
class Earlier:
    """The last reusable response to a URL."""

    capture: Capture
    status: int | None
    etag: str | None
    modified: str | None
    #: When the server last sent it, or said that it still holds, and whether that was in this round.
    confirmed_at: str
    current: bool


class Archive:
    def __init__(self, ledger: Ledger, parts: Parts, round_: int) -> None:
        self._ledger, self._parts, self._round = ledger, parts, round_

    def prepare(self) -> None:
        if self._parts.prepare():
            self._parts.append(building.build_warcinfo(self._parts.name))

    def earlier(self, url: str) -> Earlier | None:
        last = self._ledger.row(
            "SELECT original, etag, modified, fetched_at, round = ? FROM captures "
            "WHERE url = ? AND original NOT NULL ORDER BY rowid DESC",
            self._round,
            url,
        )
        if last is None:
            return None
        status, *capture = self._ledger.row(f"SELECT status, {COLUMNS} FROM captures WHERE record_id = ?", last[0])
        return Earlier(Capture(*capture), status, *last[1:])

    def was_served(self, url: str, *, any_query: bool) -> bool:
        """Tell whether an earlier round got a good answer for a URL, or for one that differs only in its query."""
        path = url.partition("?")[0]
        urls = (path, f"{path}?", f"{path}@") if any_query else (url, "", "")
        sql = "SELECT 1 FROM captures WHERE (url = ? OR url >= ? AND url < ?) AND status = 200 AND round < ?"
        return bool(self._ledger.value(sql, *urls, self._round))

    def add_exchange(self, exchange: Exchange, earlier: Earlier | None = None) -> Capture:
        """Archive an exchange, and give the capture that holds its payload: ``earlier``, if nothing has changed."""
        self.prepare()
        head, _ = split_response(exchange.response_head)
        url, ip, digest = exchange.url, exchange.ip, digest_of(exchange.body)
        whole = exchange.reusable and not exchange.truncated
        if earlier and whole and earlier.status == 200:
            same = head.status == 200 and digest == earlier.capture.digest
            if same or head.status == 304:
                self._add_revisit(exchange, head, earlier, building.IDENTICAL if same else building.NOT_MODIFIED)
                return earlier.capture
        record_id, date = building.new_id(), building.timestamp()
        # Readers disagree on where a head with bare line feeds ends, and so on what the payload is.
        declared = digest if exchange.response_head.endswith(b"\r\n\r\n") else None
        fields = {"WARC-Target-URI": url, "WARC-IP-Address": ip, "WARC-Payload-Digest": declared}
        fields[REQUESTED_BY_FIELD] = exchange.requested_by
        block = exchange.response_head + exchange.body
        record = building.build_record(
            "response", record_id, date, _RESPONSE, fields | {"WARC-Truncated": exchange.truncated}, block
        )
        capture = Capture(self._parts.name, self._parts.append(record), len(record), record_id, url, date, ip, digest)
        self._list(capture, head, _media_type(head), _validators(head), record_id if whole else None)
        fields = {
            "WARC-Target-URI": url,
            "WARC-Concurrent-To": record_id,
            "WARC-Payload-Digest": digest_of(exchange.request_body),
        }
        block = exchange.request_head + exchange.request_body
        self._parts.append(building.build_record("request", building.new_id(), date, _REQUEST, fields, block))
        return capture

    def add_resource(self, url: str, media_type: str, body: bytes, date: str) -> Capture:
        """Archive a body that was not fetched, unless it is archived already."""
        digest = digest_of(body)
        if (earlier := self.earlier(url)) and earlier.capture.digest == digest:
            return earlier.capture
        self.prepare()
        record_id = building.new_id()
        record = building.build_record("resource", record_id, date, media_type, {"WARC-Target-URI": url}, body)
        capture = Capture(self._parts.name, self._parts.append(record), len(record), record_id, url, date, None, digest)
        self._list(capture, Head(200), media_type.partition(";")[0], (None, None), record_id)
        return capture

    def add_made(self, response: Capture, head: Head, html: str, made_by: str, warnings: Iterable[str] = ()) -> Capture:
        """Archive the HTML that was made from a response, unless the same was made from it last time.

        The URL, the date and the address of ``response`` are to be the page's.
        """
        body, origin = html.encode(errors="replace"), Origin.new(response.pointer, head, made_by, list(warnings))
        digest, uri, date = digest_of(body), MADE_PREFIX + response.url, response.fetched_at or building.timestamp()
        if (made := self.made_from(response)) and (made[0].digest, made[1]) == (digest, origin):
            return made[0]
        self.prepare()
        record_id = building.new_id()
        fields = {
            "WARC-Target-URI": uri,
            "WARC-IP-Address": response.ip,
            "WARC-Concurrent-To": response.record_id,
            ORIGIN_FIELD: origin.field,
        }
        record = building.build_record("resource", record_id, date, MADE_TYPE, fields, body)
        place = self._parts.name, self._parts.append(record), len(record)
        capture = Capture(*place, record_id, uri, date, response.ip, digest)
        self._list(capture, Head(200), "text/html", (None, None), record_id)
        return replace(capture, url=response.url)

    def made_from(self, response: Capture) -> tuple[Capture, Origin] | None:
        """Give the HTML that was last made for a URL, if it was made from this response and can be read."""
        if earlier := self.earlier(MADE_PREFIX + response.url):
            with suppress(PageError):
                origin = read_archived(self._ledger.out, earlier.capture, max_size=0).origin
                if origin and origin.is_at(response.pointer):
                    return replace(earlier.capture, url=response.url), origin
        return None

    def is_made(self, capture: Capture) -> bool:
        uri = self._ledger.value("SELECT url FROM captures WHERE record_id = ?", capture.record_id)
        return bool(uri == MADE_PREFIX + capture.url)

    def add_conversion(self, capture: Capture, origin_id: str | None, text: str, sibling_ids: list[str] | None) -> None:
        """Archive the text of a capture, which may be made from the response ``origin_id``. Call ``prepare`` first."""
        # pywb's own index lists it as a version of the page. If it were later than the response, it would be replayed.
        fetched_at = origin_id and self._ledger.value("SELECT fetched_at FROM captures WHERE record_id = ?", origin_id)
        date = fetched_at or capture.fetched_at or building.timestamp()
        fields = {
            "WARC-Target-URI": capture.url,
            "WARC-Refers-To": capture.record_id,
            building.SIBLINGS_FIELD: None if sibling_ids is None else " ".join(sibling_ids) or "none",
        }
        block = text.encode(errors="replace")
        self._parts.append(
            building.build_record("conversion", building.new_id(), date, "text/plain; charset=utf-8", fields, block)
        )

    def _add_revisit(self, exchange: Exchange, head: Head, earlier: Earlier, profile: str) -> None:
        """The request is left out: it would double what an unchanged site adds to the archive."""
        original, record_id, date = earlier.capture, building.new_id(), building.timestamp()
        fields = {
            "WARC-Target-URI": exchange.url,
            "WARC-IP-Address": exchange.ip,
            "WARC-Profile": profile,
            "WARC-Refers-To": original.record_id,
            "WARC-Refers-To-Target-URI": original.url,
            "WARC-Refers-To-Date": original.fetched_at,
            "WARC-Payload-Digest": original.digest,
        }
        # A replay sends a revisit's head, if it has one, with the original's body. A 304 would leave the page blank.
        block = b"" if profile == building.NOT_MODIFIED else exchange.response_head
        record = building.build_record("revisit", record_id, date, _RESPONSE if block else None, fields, block)
        place = self._parts.name, self._parts.append(record), len(record)
        capture = Capture(*place, record_id, exchange.url, date, exchange.ip, original.digest)
        etag, modified = _validators(head)
        if profile == building.NOT_MODIFIED:
            etag, modified = etag or earlier.etag, modified or earlier.modified
        self._list(capture, Head(200), "warc/revisit", (etag, modified), original.record_id)

    def _list(
        self, capture: Capture, head: Head, mime: str, validators: tuple[str | None, str | None], original: str | None
    ) -> None:
        _insert(self._ledger, capture, (head.status, mime, *validators, original, self._round))


def list_record(ledger: Ledger, file: str, record: Record) -> None:
    """Put a record of one of the folder's archives back into the ledger. Its validators are not trusted again."""
    headers, head = record.headers, Archived.of(record).head
    if record.type in ("response", "revisit", "resource"):
        record_id, digest = headers["warc-record-id"], headers.get("warc-payload-digest", headers["warc-block-digest"])
        place = file, record.offset, record.length, record_id
        capture = Capture(*place, record.url, headers["warc-date"], headers.get("warc-ip-address"), digest)
        mime = "warc/revisit" if record.type == "revisit" else _media_type(head)
        is_spent = "warc-truncated" in headers or (REQUESTED_BY_FIELD.lower() in headers and "html" in mime)
        original = None if is_spent else headers.get("warc-refers-to", record_id)
        _insert(ledger, capture, (head.status or 200, mime, None, None, original, ledger.fact("round")))


def _insert(ledger: Ledger, capture: Capture, facts: tuple[object, ...]) -> None:
    ledger.run(f"INSERT INTO captures VALUES ({', '.join('?' * 15)})", *capture.row, *facts, surt(capture.url))


def _media_type(head: Head) -> str:
    return (head.get("content-type") or "").partition(";")[0].strip().lower() or "unk"


def _validators(head: Head) -> tuple[str | None, str | None]:
    """A page that was sent in the second of its last change may have changed again within that second."""
    modified, sent = head.get("last-modified"), head.get("date")
    try:
        if modified and sent and parsedate_to_datetime(modified) >= parsedate_to_datetime(sent):
            modified = None
    except (ValueError, TypeError, OverflowError):
        modified = None
    return head.get("etag"), modified
