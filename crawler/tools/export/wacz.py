"""Packs the archived responses as WACZ 1.1.1, which a browser can replay with no server."""

import hashlib
import json
import re
import struct
import time
from collections.abc import Iterable, Iterator
from itertools import chain, groupby, islice
from operator import itemgetter
from typing import Any, BinaryIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from isal import isal_zlib

from crawler.core.errors import ArchiveError, SitemillError
from crawler.core.version import VERSION
from crawler.store.ledger.lookups import archive_lengths, archived_offsets, recorded_urls, replayable_captures
from crawler.store.records.indexes import index_line
from crawler.store.records.reader import read_bytes
from crawler.store.records.writer import to_line
from crawler.store.scratch import Scratch
from crawler.store.warc import building
from crawler.store.warc.captures import Archived, digest_of
from crawler.store.warc.origin import MADE_PREFIX
from crawler.store.warc.scanning import Record, read_record
from crawler.store.warc.surt import surt
from crawler.tools.export.selection import Filters, Selection

_READ_SIZE = 1024 * 1024
# A replay loads one gzip member of the index, with so many lines, to find a URL.
_INDEX_BLOCK = 1000
_INDEX, _COPIES = "index.cdx.gz", "data.warc.gz"
_REBUILT = ("warc-type", "warc-record-id", "warc-date", "content-type", "content-length", "warc-block-digest")


def write_wacz(selection: Selection, file: BinaryIO) -> int:
    """Count the pages. A crawl's archives go in as they are, unless some of their pages are to be left out."""
    with ZipFile(file, "w") as package:
        writer = _Writer(selection, package)
        writer.add("pages/pages.jsonl", writer.pages())
        if not writer.count:
            raise SitemillError(f"{selection.out} has no page to put into a WACZ")
        if selection.filters == Filters() and selection.since is None and selection.ledger.fact("spider") != "warc":
            writer.add_archives()
        else:
            writer.add(f"archive/{_COPIES}", writer.copies())
        writer.add_index()
        writer.add_manifest()
    return writer.count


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

    def pages(self) -> Iterator[bytes]:
        for url in recorded_urls(self._ledger):
            self._chosen.add(url, False)
        yield to_line({"format": "json-pages-1.0", "id": "pages", "title": "All Pages", "hasText": True})
        for record in filter(None, (versions.now for versions in self._selection.versions())):
            for key in "url", "fetched_at":
                self._selection.require(record, key, "A WACZ")
            url, date = record["url"], record["fetched_at"] or building.timestamp(0)
            self._chosen.add(url, True)
            self._chosen.add(url.partition("#")[0], True)
            self._first_page = self._first_page or {"mainPageUrl": url, "mainPageDate": date}
            self.count += 1
            page = {"id": hashlib.sha256(url.encode()).hexdigest()[:24], "url": url, "ts": date}
            yield to_line(page | {"title": record.get("title") or url, "text": record.get("text") or ""})

    def add_archives(self) -> None:
        """Only what is committed goes in, so a crawl may be running."""
        files = archive_lengths(self._ledger)
        for name, length in files.items():
            self.add(f"archive/{name}", self._committed(name, length))
        for row in replayable_captures(self._ledger, files):
            self._index.add(index_line(*row), None)

    def _committed(self, name: str, length: int) -> Iterator[bytes]:
        for offset in range(0, length, _READ_SIZE):
            size = min(_READ_SIZE, length - offset)
            if len(data := read_bytes(self._ledger.out / name, offset, size)) < size:
                raise SitemillError(f"{self._ledger.out / name} has lost its end: run sitemill verify")
            yield data

    def copies(self) -> Iterator[bytes]:
        """Copy the chosen pages, and all that is no page: assets, redirects and robots.txt."""
        yield (data := building.build_warcinfo(_COPIES))
        offset = len(data)
        for record in self._records():
            head, digest = (archived := Archived.of(record)).head, record.headers.get("warc-payload-digest")
            mime = "warc/revisit" if record.type == "revisit" else (head.get("content-type") or "unk").partition(";")[0]
            chosen = self._chosen.get(record.url.removeprefix(MADE_PREFIX))
            is_page = "html" in mime.lower() and head.status in (None, 200, 203)
            if head.status != 304 and (chosen or [not is_page])[-1]:
                date = record.headers.get("warc-date") or building.timestamp(0)
                yield (data := _rebuilt(record, date))
                facts = mime, head.status or 200, digest or digest_of(archived.body), len(data), offset, _COPIES
                self._index.add(index_line(surt(record.url), date[:19], record.url, *facts), None)
                offset += len(data)

    def _records(self) -> Iterator[Record]:
        """The ledger lists only the source archives of the last round, so the records' own pointers count too."""
        offsets = Scratch[tuple[str, int]]()
        pointers = (record.get(key) for record in self._selection.pages() for key in ("warc", "origin"))
        own = ((pointer["file"], pointer["offset"]) for pointer in pointers if pointer)
        for name, offset in chain(own, archived_offsets(self._ledger)):
            if (key := f"{name}\n{offset:020}") not in offsets:
                offsets.add(key, (name, offset))
        for name, places in groupby((place for _, place in offsets.sorted()), itemgetter(0)):
            try:
                with (self._ledger.out / name).open("rb") as file:
                    yield from (read_record(file, offset) for _, offset in places)
            except (OSError, ArchiveError) as error:
                cause = error.strerror if isinstance(error, OSError) else error
                raise SitemillError(f"cannot read {self._ledger.out / name}: {cause}") from None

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
