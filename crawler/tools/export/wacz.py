"""Packs the archived responses as WACZ 1.1.1, which a browser can replay with no server."""

import hashlib
import json
import re
import struct
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import chain, groupby, islice
from operator import itemgetter
from typing import Any, BinaryIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from isal import isal_zlib

from crawler.core.errors import ArchiveError, PageError, SitemillError
from crawler.core.version import VERSION
from crawler.store.ledger.lookups import archive_lengths, archived_offsets, recorded_urls, replayable_captures
from crawler.store.records.reader import read_bytes
from crawler.store.records.writer import to_line
from crawler.store.scratch import Scratch
from crawler.store.warc import building
from crawler.store.warc.captures import HEAD_SIZE, Archived, digest_of
from crawler.store.warc.http import Head, split_response
from crawler.store.warc.origin import MADE_PREFIX
from crawler.store.warc.scanning import Record, read_record
from crawler.tools.export.filters import Filters
from crawler.tools.export.replay_index import Posted, index_lines, posted
from crawler.tools.export.rows import Rows
from crawler.tools.export.selection import Selection

_READ_SIZE = 1024 * 1024
# A replay loads one gzip member of the index, with so many lines, to find a URL.
_INDEX_BLOCK = 1000
# A payload is decoded in memory. One that would be larger stays as it is.
_LARGEST_DECODED = 1024**3
_CODING = re.compile(rb"^(?:content-encoding|content-length|transfer-encoding) *:.*\n", re.I | re.M)
_INDEX, _COPIES = "index.cdx.gz", "data.warc.gz"
_REBUILT = ("warc-type", "warc-record-id", "warc-date", "content-type", "content-length", "warc-block-digest")


def write_wacz(rows: Rows, file: BinaryIO) -> None:
    """A crawl's archives go in as they are, unless some of their pages are to be left out, or would not replay."""
    selection = rows.selection
    is_whole = selection.filters == Filters() and not rows.request.gives_changes
    with ZipFile(file, "w") as package:
        writer = _Writer(selection, package)
        writer.add("pages/pages.jsonl", writer.pages(row for row in rows if row.get("change") != "delete"))
        if not writer.count:
            raise SitemillError(f"{selection.out} has no page to put into a WACZ")
        is_own = is_whole and selection.ledger.fact("spider") != "warc"
        if not (is_own and writer.add_archives()):
            writer.add(f"archive/{_COPIES}", writer.copies(of_all=is_own))
        writer.add_index()
        writer.add_manifest()


class _Writer:
    def __init__(self, selection: Selection, package: ZipFile) -> None:
        self._selection, self._ledger, self._package = selection, selection.ledger, package
        #: By URL, whether a page is in the package. The last value counts.
        self._chosen = Scratch[bool]()
        #: Its keys are the lines.
        self._index = Scratch[None]()
        self._resources: list[dict[str, Any]] = []
        self._first_page: dict[str, Any] = {}
        self.count = 0

    def add(self, path: str, parts: Iterable[bytes]) -> None:
        entry, digest = ZipInfo(path, time.gmtime()[:6]), hashlib.sha256()
        entry.compress_type, entry.external_attr = ZIP_STORED if path.endswith(".gz") else ZIP_DEFLATED, 0o644 << 16
        # The time, as an extra field. With none in the directory, ReplayWeb.page overlooks ZIP64's before the data.
        entry.extra = struct.pack("<2sHBI", b"UT", 5, 1, int(time.time()))
        with self._package.open(entry, "w", force_zip64=True) as file:
            for part in parts:
                digest.update(part)
                file.write(part)
        facts = {"path": path, "hash": f"sha256:{digest.hexdigest()}", "bytes": entry.file_size}
        self._resources.append({"name": path.rpartition("/")[2].lower(), **facts})

    def pages(self, records: Iterable[dict[str, Any]]) -> Iterator[bytes]:
        for url in recorded_urls(self._ledger):
            self._chosen.add(url, False)
        yield to_line({"format": "json-pages-1.0", "id": "pages", "title": "All Pages", "hasText": True})
        for record in records:
            for key in "url", "fetched_at":
                self._selection.require(record, key, "A WACZ")
            url, date = record["url"], record["fetched_at"] or building.timestamp(0)
            self._chosen.add(url, True)
            self._chosen.add(url.partition("#")[0], True)
            self._first_page = self._first_page or {"mainPageUrl": url, "mainPageDate": date}
            self.count += 1
            page = {"id": hashlib.sha256(url.encode()).hexdigest()[:24], "url": url, "ts": date}
            yield to_line(page | {"title": record.get("title") or url, "text": record.get("text") or ""})

    def add_archives(self) -> bool:
        """Only what is committed goes in, so a crawl may be running. Add none if a replay could not decode them."""
        files, lines = archive_lengths(self._ledger), Scratch[None]()
        for name, rows in groupby(replayable_captures(self._ledger, files), itemgetter(-1)):
            with self._reading(name) as file:
                for _, date, url, *facts in rows:
                    if _is_zstd(Archived.of(record := read_record(file, facts[-2], HEAD_SIZE)).head):
                        return False
                    for line in index_lines(url, date, tuple(facts), _sent(file, record)):
                        lines.add(line, None)
        for name, length in files.items():
            self.add(f"archive/{name}", self._committed(name, length))
        self._index = lines
        return True

    def _committed(self, name: str, length: int) -> Iterator[bytes]:
        for offset in range(0, length, _READ_SIZE):
            size = min(_READ_SIZE, length - offset)
            if len(data := read_bytes(self._ledger.out / name, offset, size)) < size:
                raise SitemillError(f"{self._ledger.out / name} has lost its end: run sitemill verify")
            yield data

    def copies(self, *, of_all: bool) -> Iterator[bytes]:
        """Copy the chosen pages, and all that is no page: assets, redirects and robots.txt."""
        yield (data := building.build_warcinfo(_COPIES))
        offset, decoded = len(data), Scratch[tuple[str, int]]()
        for record, sent in self._records():
            head = (archived := Archived.of(record)).head
            mime = "warc/revisit" if record.type == "revisit" else (head.get("content-type") or "unk").partition(";")[0]
            chosen = self._chosen.get(record.url.removeprefix(MADE_PREFIX))
            is_page = "html" in mime.lower() and head.status in (None, 200, 203) and not sent
            if head.status != 304 and (of_all or (chosen or [not is_page])[-1]):
                record = _without_zstd(record, archived, decoded)
                date = record.headers.get("warc-date") or building.timestamp(0)
                yield (data := _rebuilt(record, date))
                digest = record.headers.get("warc-payload-digest") or digest_of(archived.body)
                facts = mime, head.status or 200, digest, len(data), offset, _COPIES
                for line in index_lines(record.url, date[:19], facts, sent):
                    self._index.add(line, None)
                offset += len(data)

    def _records(self) -> Iterator[tuple[Record, Posted | None]]:
        """The ledger lists only the source archives of the last round, so the records' own pointers count too."""
        offsets = Scratch[tuple[str, int]]()
        pointers = (record.get(key) for record in self._selection.pages() for key in ("warc", "origin"))
        own = ((pointer["file"], pointer["offset"]) for pointer in pointers if pointer)
        for name, offset in chain(own, archived_offsets(self._ledger)):
            if (key := f"{name}\n{offset:020}") not in offsets:
                offsets.add(key, (name, offset))
        for name, places in groupby((place for _, place in offsets.sorted()), itemgetter(0)):
            with self._reading(name) as file:
                yield from ((record := read_record(file, offset), _sent(file, record)) for _, offset in places)

    @contextmanager
    def _reading(self, name: str) -> Iterator[BinaryIO]:
        try:
            with (self._ledger.out / name).open("rb") as file:
                yield file
        except (OSError, ArchiveError) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            raise SitemillError(f"cannot read {self._ledger.out / name}: {cause}; run sitemill verify") from None

    def add_index(self) -> None:
        lines = (line for line, _ in self._index.sorted())
        summary = [f"!meta 0 {json.dumps({'format': 'cdxj-gzip-1.0', 'filename': _INDEX})}\n"]

        def members() -> Iterator[bytes]:
            offset = 0
            while block := list(islice(lines, _INDEX_BLOCK)):
                yield (data := isal_zlib.compress("".join(block).encode(), wbits=31))
                place = {"offset": offset, "length": len(data), "digest": f"sha256:{hashlib.sha256(data).hexdigest()}"}
                summary.append(f"{' '.join(block[0].split(' ', 2)[:2])} {json.dumps(place)}\n")
                offset += len(data)

        self.add(f"indexes/{_INDEX}", members())
        self.add("indexes/index.idx", ["".join(summary).encode()])

    def add_manifest(self) -> None:
        facts = {"profile": "data-package", "wacz_version": "1.1.1", "title": self._ledger.out.resolve().name}
        facts |= {"created": building.timestamp(), "software": f"Sitemill {VERSION}", **self._first_page}
        self.add("datapackage.json", [json.dumps(facts | {"resources": self._resources}, indent=2).encode()])
        self.add("datapackage-digest.json", [to_line({key: self._resources[-1][key] for key in ("path", "hash")})])


def _sent(file: BinaryIO, response: Record) -> Posted | None:
    """Read the request that follows a response."""
    with suppress(ArchiveError):
        following = read_record(file, response.offset + response.length, _READ_SIZE)
        if following.type == "request" and following.url == response.url:
            return posted(following.block)
    return None


def _is_zstd(head: Head) -> bool:
    return "zstd" in head.joined("content-encoding").lower()


def _without_zstd(record: Record, archived: Archived, decoded: Scratch[tuple[str, int]]) -> Record:
    """No replay decodes it. ``decoded`` has each such payload's new digest and length, for its revisits."""
    digest, body = record.headers.get("warc-payload-digest") or digest_of(archived.body), b""
    if record.type == "response" and _is_zstd(archived.head):
        with suppress(PageError):
            body = archived.payload(_LARGEST_DECODED)
            decoded.add(digest, (digest_of(body), len(body)))
    elif record.type != "revisit":
        return record
    if not (known := decoded.get(digest)):
        return record
    head = record.block[: split_response(record.block)[1]]
    if head:
        head = _CODING.sub(b"", head).rstrip() + b"\r\nContent-Length: %d\r\n\r\n" % known[0][1]
    return replace(record, headers=record.headers | {"warc-payload-digest": known[0][0]}, block=head + body)


def _rebuilt(record: Record, date: str) -> bytes:
    """A source may be ARC, or not gzipped. The block stays as it is."""
    fields: dict[str, str | None] = {
        re.sub(r"\b(?:Warc|Uri|Ip|Id)\b", lambda word: word[0].upper(), name.title()): value
        for name, value in record.headers.items()
        if name not in _REBUILT
    }
    record_id, media_type = (
        record.headers.get("warc-record-id") or building.new_id(),
        record.headers.get("content-type"),
    )
    return building.build_record(record.type, record_id, date, media_type, fields, record.block)
