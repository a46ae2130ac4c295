"""Extracts the pages and the documents in a folder."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from crawler.core.documents.media import media_of
from crawler.core.documents.sniffing import MEDIA_TYPES, SNIFF_SIZE, format_of, may_be_document, names_document
from crawler.core.errors import PageError, SitemillError
from crawler.core.metadata.rights import ROBOTS_TXT, TDMREP
from crawler.core.page import Page
from crawler.core.reasons import RESERVED
from crawler.core.urls.credentials import anonymous
from crawler.core.urls.keys import address
from crawler.crawl.options import reads_documents
from crawler.crawl.pages.reservations import licence_files
from crawler.crawl.pages.rsl import in_html
from crawler.crawl.spiders.offline import OfflineSpider
from crawler.store.inputs.sources import Sources, folder_host
from crawler.store.ledger.queue import Task
from crawler.store.outages.tally import UNREAD_DOCUMENT
from crawler.store.warc.building import timestamp
from crawler.store.warc.http import decompress

_PAGE_NAME = re.compile(r"(?!\._).+\.(?:[sx]?html?)(\.gz)?", re.I | re.S)


class FilesSpider(OfflineSpider):
    name = "files"

    def __init__(self, *, base_url: str | None = None, **others: Any) -> None:
        super().__init__(**others)
        self._root = self.path if self.path.is_dir() else self.path.parent
        base = base_url and address(base_url.strip() if "://" in base_url else f"https://{base_url.strip()}")
        if base_url and (not base or "?" in base.url):
            raise SitemillError(f"base_url must be an http or https URL with no query, not {anonymous(base_url)!r}")
        self._host = base.host if base else None
        self._base = (base.url if base else self._root.as_uri()).removesuffix("/") + "/"
        self._rights_files: set[str] = set()
        self._reads_documents = reads_documents(self)
        if not self._reads_documents and all(names_document(quote(os.fsencode(name))) for _, name in self._files(None)):
            raise SitemillError(f"{self.path} has no .html, .htm or .shtml file; for documents, give -a documents=true")

    def list_sources(self, sources: Sources) -> Iterator[None]:
        store = self.run.store
        self._archive_rights(self._base + name[1:] for name in (ROBOTS_TXT, TDMREP))
        self._archive_rights(licence_files(self.run.reservations.of_site(self._base)))
        for path, name in self._files(store.out.resolve()):
            url = self._base + quote(os.fsencode(name), "/!$&'()*+,;=@~")
            if self.patterns.admits(url):
                try:
                    self._list(sources, path, url)
                except PageError as error:
                    if error.reason == RESERVED:
                        store.queue.refuse(Task(url, url, "", "", "page"), RESERVED, error.detail)
                    else:
                        sources.damaged(url, f"{url}: {error.detail}", error.reason)
            yield
        folder = {"path": str(self.path), "base_url": self._base}
        if store.ledger.fact("folder") == folder:
            for key, url, *_ in store.records.known():
                if url.startswith(self._base) and self.patterns.admits(url) and not sources.has_url(url):
                    store.records.gone(key)
        store.ledger.set_fact("folder", folder)

    def _archive_rights(self, urls: Iterable[str]) -> None:
        """Archive those of the files on rights that the folder has."""
        for url in urls if self._host and self.run.reservations.are_read else ():
            if url.startswith(self._base) and url not in self._rights_files:
                self._rights_files.add(url)
                with suppress(PageError, ValueError):
                    path = self._root / unquote(url.removeprefix(self._base))
                    self.run.store.archive.add_resource(url, "text/plain", *self._read(path))

    def _list(self, sources: Sources, path: Path, url: str) -> None:
        host = self._host or folder_host(url)
        if not self._reads_documents and names_document(url):
            self.run.store.queue.refuse(Task(url, url, host, host, "page"), "not-html", UNREAD_DOCUMENT)
            return
        body, date = self._read(path)
        is_named_page = bool(_PAGE_NAME.fullmatch(path.name))
        kind = format_of(body, "text/html" if is_named_page else None, url) if self._reads_documents else None
        if not kind and not is_named_page and media_of(None, body) != "page":
            if names_document(url):
                raise PageError("damaged", "it is no document of a known format")
            if self.path.is_dir():
                return
        self._archive_rights(licence_files(in_html(body, url)))
        self.run.reservations.check(Page(body, url, content_type=kind and MEDIA_TYPES[kind]), url)
        html = "application/xhtml+xml" if url.lower().endswith(".xhtml") else "text/html"
        capture = self.run.store.archive.add_resource(url, MEDIA_TYPES[kind] if kind else html, body, date)
        sources.add(capture, host, "document" if kind else "page")

    def _files(self, out: Path | None) -> Iterator[tuple[Path, str]]:
        """Yield each file to read, and its name below the folder, less ``.gz``. Links to folders are not followed."""
        if self.path.is_file():
            yield self.path, re.sub(r"(?i)\.gz$", "", self.path.name)
        for folder, folders, names in os.walk(self.path):
            folders[:] = sorted(name for name in folders if Path(folder, name) != out)
            for name in sorted(names):
                if match := _PAGE_NAME.fullmatch(name):
                    plain = name.removesuffix(match[1] or "")
                    shown = Path(folder, name if match[1] and Path(folder, plain).exists() else plain)
                    yield Path(folder, name), shown.relative_to(self._root).as_posix()
                elif self._is_document(path := Path(folder, name)):
                    yield path, path.relative_to(self._root).as_posix()

    def _is_document(self, path: Path) -> bool:
        """What is hidden, and the lock files that office programs keep beside an open file, are passed over."""
        name = quote(os.fsencode(path.name))
        if any(part.startswith((".", "~$")) for part in path.relative_to(self._root).parts):
            return False
        if self._reads_documents and not names_document(name) and path.is_file():
            with suppress(OSError), path.open("rb") as file:
                return may_be_document(file.read(SNIFF_SIZE), None, name)
        return names_document(name)

    def _read(self, path: Path) -> tuple[bytes, str]:
        limit = self.run.options.max_any_size if self._reads_documents else self.run.options.max_size
        try:
            if not path.resolve().is_relative_to(self._root):
                raise PageError("outside-folder", "it is a link to a file outside the folder")
            if not path.is_file():
                raise PageError("damaged", "it is not a file")
            with path.open("rb") as file:
                body = decompress(file.read(limit + 1 if limit else -1), "gzip", limit)
            if body.startswith(b"\x1f\x8b"):
                raise PageError("damaged", "its gzip data is corrupt")
            return body, timestamp(path.stat().st_mtime)
        except (OSError, RuntimeError) as error:
            raise PageError("damaged", getattr(error, "strerror", None) or str(error)) from None
