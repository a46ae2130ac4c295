"""What is in the archives that pages are extracted from."""

import logging
import re
from collections.abc import Callable, Container, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from crawler.core.documents.media import may_be_page, media_of
from crawler.core.documents.sniffing import SNIFF_SIZE, may_be_document
from crawler.core.errors import ArchiveError, PageError
from crawler.core.metadata.rights import ROBOTS_TXT, TDMREP
from crawler.core.page import Page
from crawler.core.urls.keys import address
from crawler.store.inputs.remote import RemoteFile, is_remote
from crawler.store.inputs.unpacking import keep_copy, unpack
from crawler.store.ledger.database import Ledger
from crawler.store.ledger.queue import Queue, Task
from crawler.store.warc.building import SIBLINGS_FIELD, timestamp
from crawler.store.warc.captures import COLUMNS, HEAD_SIZE, Archived, ArchivedPage, Capture, Ticket, read_page
from crawler.store.warc.containers import Packed
from crawler.store.warc.origin import LEADS_ON, MADE_PREFIX, REQUESTED_BY_FIELD, Origin
from crawler.store.warc.scanning import Damage, Record, scan

logger = logging.getLogger(__name__)

_BATCH = 200
# A gzipped WARC in a deflated WACZ in a WACZ has three. A file that unpacks to itself has no last one.
_MAX_LAYERS = 5
_USERINFO = re.compile(r"(?<=://)[^/]*@")


class Sources:
    """The archives are read twice. The first pass only lists them, so that the second can go host by host."""

    def __init__(self, ledger: Ledger, admits: Callable[[str], bool], *, documents: bool = False) -> None:
        self._documents = documents
        self._ledger, self._queue, self._admits = ledger, Queue(ledger), admits

    def scan(self, path: Path, urls: Container[str] | None = None) -> Iterator[None]:
        """List an archive from where this round left off. Yields after each record, when a commit may come.

        With ``urls``, the other pages are only there to be siblings.
        """
        return self._scan(str(path), str(path), urls, _MAX_LAYERS)

    def scan_remote(self, file: RemoteFile) -> Iterator[None]:
        """Copy an archive into the output folder, unless an earlier run has, and list the copy."""
        copy, _ = yield from keep_copy(self._ledger, (file.url, file.version), file.read())
        if copy:
            yield from self._scan(copy, file.url, None, _MAX_LAYERS)
        else:
            self.damaged(file.url, f"{file.url}: it is empty")

    def _scan(self, name: str, origin: str, urls: Container[str] | None, layers: int) -> Iterator[None]:
        path, shown = self._ledger.out / name, origin if name == origin else f"{origin}, unpacked as {name},"
        url = origin if is_remote(origin) else Path(origin).as_uri()
        start = self._ledger.value("SELECT offset FROM scans WHERE file = ?", name) or 0
        try:
            for found in scan(path, start, HEAD_SIZE):
                if isinstance(found, Damage):
                    self.damaged(url, f"{shown} at offset {found.offset}: {found.cause}")
                elif isinstance(found, Packed):
                    if not layers:
                        raise ArchiveError(f"it is packed more than {_MAX_LAYERS} times over")
                    copy, fault = yield from unpack(self._ledger, path, found)
                    if fault:
                        self.damaged(url, f"{shown} at offset {found.offset}: {fault}")
                    yield from self._scan(copy, origin, urls, layers - 1) if copy else ()
                else:
                    self._list(name, found, urls)
                    self._ledger.run("REPLACE INTO scans VALUES (?, ?)", name, found.offset + found.length)
                yield
        except (OSError, ArchiveError) as error:
            self.damaged(url, f"{shown}: {error.strerror if isinstance(error, OSError) else error}")

    def damaged(self, url: str, detail: str, reason: str = "damaged") -> None:
        if self._queue.refuse(Task(detail, url, "", "", "archive"), reason, detail):
            logger.warning("Cannot read %s", detail)

    def _list(self, file: str, record: Record, urls: Container[str] | None) -> None:
        headers, origin = record.headers, Origin.of(record)
        url = _USERINFO.sub("", record.url.removeprefix(MADE_PREFIX) if origin else record.url, count=1)
        if record.type == "conversion" and (siblings := headers.get(SIBLINGS_FIELD.lower())):
            self._ledger.run("REPLACE INTO choices VALUES (?, ?)", headers.get("warc-refers-to", ""), siblings)
        link = address(url)
        if record.type not in ("response", "resource", "revisit") or not (link or url.startswith("file:")):
            return
        digest = headers.get("warc-payload-digest") or (
            headers.get("warc-block-digest") if record.type == "resource" else None
        )
        place = file, record.offset, record.length, headers.get("warc-record-id")
        facts = _date(headers.get("warc-date")), headers.get("warc-ip-address"), digest
        refers_to = headers.get("warc-refers-to"), headers.get("warc-refers-to-target-uri", url).strip("<>")
        reason = None if record.type == "revisit" else _objection(record)
        kind = "revisit" if record.type == "revisit" else "other" if reason else "page"
        if reason == "not-html" and self._documents and _may_be_document(record):
            kind, reason = "document", None
        if origin:
            kind, refers_to = "made", (origin.record_id, url)
        host = link.host if link else folder_host(url)
        self.add(Capture(*place, url, *facts), host, kind, reason, refers_to, is_wanted=urls is None or url in urls)

    def add(
        self,
        capture: Capture,
        host: str,
        kind: str = "page",
        reason: str | None = None,
        refers_to: tuple[str | None, str | None] = (None, None),
        *,
        is_wanted: bool = True,
    ) -> None:
        values = *capture.row, host, kind, *refers_to
        added = self._ledger.run(f"INSERT OR IGNORE INTO sources VALUES ({', '.join('?' * len(values))})", *values)
        if added.rowcount and is_wanted and self._admits(capture.url):
            # By date, so that the last version of a page to be written is its latest.
            rank = int(re.sub(r"\D", "", capture.fetched_at or "") or 0)
            task = Task(str(added.lastrowid), capture.url, host, host, "page", rank=rank)
            if reason:
                self._queue.refuse(task, reason)
            else:
                self._queue.add([task])

    def prefer_made(self) -> None:
        """Once all is listed: a response is no page if the archives have HTML that was made from it."""
        made = "(SELECT refers_to FROM sources WHERE kind = 'made')"
        rows = f"SELECT rowid FROM sources WHERE record_id IN {made} OR kind = 'revisit' AND refers_to IN {made}"
        self._ledger.run(f"DELETE FROM queue WHERE key IN (SELECT CAST(rowid AS TEXT) FROM ({rows}))")
        self._ledger.run(f"UPDATE sources SET kind = 'other' WHERE rowid IN ({rows}) AND kind != 'revisit'")
        self._ledger.run(f"DELETE FROM sources WHERE rowid IN ({rows}) AND kind = 'revisit'")

    def locate_origin(self, page: Page) -> None:
        """An archive may have been renamed or packed since its HTML was made."""
        sql = "SELECT file, offset, length FROM sources WHERE record_id = ?"
        if (origin := page["origin"]) and (row := self._ledger.row(sql, origin["record_id"])):
            origin.update(zip(("file", "offset", "length"), row, strict=True))

    def tasks(self, host: str) -> Iterator[Task]:
        """Yield each pending task of a host once."""
        where, last = "host = ? AND state = 'pending' AND tries = 0 AND (rank, rowid) > (?, ?)", (-1, -1)
        while tasks := self._queue.tasks(where, host, *last, count=_BATCH):
            yield from tasks
            last = tasks[-1].rank, self._ledger.value("SELECT rowid FROM queue WHERE key = ?", tasks[-1].key)

    def is_latest(self, task: Task) -> bool:
        return is_latest(self._ledger, task)

    def kind_of(self, capture: Capture) -> str:
        """Give ``page``, ``document``, or ``made`` for the HTML that was made from a response."""
        sql = "SELECT kind FROM sources WHERE file = ? AND offset = ?"
        return str(self._ledger.value(sql, capture.file, capture.offset))

    def has_url(self, url: str) -> bool:
        return bool(self._ledger.value("SELECT 1 FROM sources WHERE url = ?", url))

    def has_several(self, host: str) -> bool:
        sql = "SELECT 1 FROM sources WHERE host = ? AND kind != 'other' LIMIT 1 OFFSET 1"
        return bool(self._ledger.value(sql, host))

    def ticket(self, task: Task) -> Ticket:
        *columns, kind, refers_to, refers_to_url = self._ledger.row(
            f"SELECT {COLUMNS}, kind, refers_to, refers_to_url FROM sources WHERE rowid = ?", int(task.key)
        )
        capture = Capture(*columns)
        if kind == "revisit":
            original = self._original(capture, refers_to, refers_to_url)
            capture = replace(original, url=capture.url, fetched_at=capture.fetched_at, ip=capture.ip or original.ip)
        return Ticket(task, capture.url, capture)

    def seen_before(self, capture: Capture) -> bool:
        return bool(self._ledger.value("SELECT 1 FROM extracted WHERE capture = ?", _name(capture)))

    def mark_seen(self, capture: Capture) -> None:
        self._ledger.run("INSERT OR IGNORE INTO extracted VALUES (?)", _name(capture))

    def _original(self, revisit: Capture, record_id: str | None, url: str | None) -> Capture:
        # A digest that matches nothing means that the response under that URL is another version.
        for column, value in ("record_id", record_id), ("digest", revisit.digest), ("url", not revisit.digest and url):
            if row := self._ledger.row(
                f"SELECT {COLUMNS}, kind FROM sources WHERE {column} = ? AND kind != 'revisit' "
                "ORDER BY kind = 'page' DESC, fetched_at <= ? DESC, fetched_at DESC",
                value or None,
                revisit.fetched_at,
            ):
                if row[-1] not in ("page", "document"):
                    raise PageError("not-html")
                return Capture(*row[:-1])
        raise PageError("revisit-without-original", f"{revisit.file} at offset {revisit.offset}")

    def named_siblings(self, capture: Capture) -> list[Capture] | None:
        """Give the siblings that the archive names, as one of our own does, if it has any of them."""
        chosen = self._ledger.value("SELECT siblings FROM choices WHERE record_id = ?", capture.record_id) or ""
        rows = (self._ledger.row(f"SELECT {COLUMNS} FROM sources WHERE record_id = ?", name) for name in chosen.split())
        return [Capture(*row) for row in rows if row] or ([] if chosen == "none" else None)


def is_latest(ledger: Ledger, task: Task) -> bool:
    """Tell whether no later version of a page follows."""
    later = "SELECT 1 FROM sources WHERE url = ?1 AND kind != 'other' AND (coalesce(fetched_at, ''), rowid) > "
    own = "(SELECT coalesce(fetched_at, ''), rowid FROM sources WHERE rowid = ?2)"
    return not ledger.value(later + own, task.url, int(task.key))


def page_for(out: Path, ticket: Ticket, max_size: int, max_elements: int) -> ArchivedPage:
    page = read_page(out, ticket.capture, max_size, max_elements)
    assert isinstance(page.body, bytes)
    if media_of(page["content_type"], page.body) != "page":
        raise PageError("not-html")
    page.ticket = ticket
    return page


def folder_host(url: str) -> str:
    """Give the site of a saved page: a folder that is named like a host, as wget makes them, or none."""
    hosts = re.findall(r"/(?:www\.)?((?:[a-z0-9-]+\.)+[a-z]{2,}(?:%3A\d+)?)(?=/)", url)
    return hosts[0] if hosts else "localhost"


def _objection(record: Record) -> str | None:
    """Say why a response is no page, as far as its start shows."""
    archived = Archived.of(record)
    status, content_type = archived.head.status, archived.head.get("content-type")
    if status not in (None, 200, 203):
        return "redirect" if status in (301, 302, 303, 307, 308) else f"http-{status}"
    if LEADS_ON in archived.warnings:
        return "redirect"
    if REQUESTED_BY_FIELD.lower() in record.headers:
        return "subresource"
    # Many sites answer any path with a page, and a crawl asks for these unbidden.
    if not may_be_page(content_type) or record.url.endswith((ROBOTS_TXT, TDMREP, "/sitemap.xml")):
        return "not-html"
    with suppress(PageError):
        if "html" in (content_type or ""):
            # A page is not worth unpacking here, and a document that is only called one is seldom packed.
            return "not-html" if may_be_document(archived.body[:SNIFF_SIZE], content_type, None) else None
        return None if media_of(content_type, archived.payload()) == "page" else "not-html"
    return None


def _may_be_document(record: Record) -> bool:
    archived = Archived.of(record)
    with suppress(PageError):
        return may_be_document(archived.payload()[:SNIFF_SIZE], archived.head.get("content-type"), record.url)
    return True


def _date(text: str | None) -> str | None:
    with suppress(ValueError, OverflowError):
        moment = datetime.fromisoformat(text or "")
        return timestamp((moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp())
    return None


def _name(capture: Capture) -> str:
    return f"{capture.identity} {capture.fetched_at} {capture.url}"
