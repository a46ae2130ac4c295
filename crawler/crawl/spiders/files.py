"""Extracts the pages in a folder."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

from crawler.core.errors import PageError, SitemillError
from crawler.core.extract.addresses import address
from crawler.core.extract.rights import ROBOTS_TXT, TDMREP
from crawler.core.page import Page
from crawler.crawl.reservations import RESERVED
from crawler.crawl.spiders.offline import OfflineSpider
from crawler.store.http import decompress
from crawler.store.queue import Task
from crawler.store.sources import Sources, folder_host
from crawler.store.warc import timestamp

_PAGE_NAME = re.compile(r"(?!\._).+\.(?:[sx]?html?)(\.gz)?", re.I | re.S)


class FilesSpider(OfflineSpider):
    name = "files"

    def __init__(self, *, base_url: str | None = None, **others: Any) -> None:
        super().__init__(**others)
        self._root = self.path if self.path.is_dir() else self.path.parent
        base = base_url and address(base_url.strip() if "://" in base_url else f"https://{base_url.strip()}")
        if base_url and (not base or "?" in base.url):
            raise SitemillError(f"base_url must be an http or https URL with no query, not {base_url!r}")
        self._host = base.host if base else None
        self._base = (base.url if base else self._root.as_uri()).removesuffix("/") + "/"
        if next(self._files(None), None) is None:
            raise SitemillError(f"{self.path} has no .html, .htm or .shtml file")

    def list_sources(self, sources: Sources) -> Iterator[None]:
        store = self.run.store
        for name in (ROBOTS_TXT, TDMREP) if self._host and self.run.reservations.are_read else ():
            with suppress(PageError):
                store.archive.add_resource(self._base + name[1:], "text/plain", *self._read(self._root / name[1:]))
        for path, name in self._files(store.out.resolve()):
            url = self._base + quote(os.fsencode(name), "/!$&'()*+,;=@~")
            if self.patterns.admits(url):
                try:
                    body, date = self._read(path)
                    self.run.reservations.check(Page(body, url), url)
                except PageError as error:
                    if error.reason == RESERVED:
                        store.queue.refuse(Task(url, url, "", "", "page"), RESERVED, error.detail)
                    else:
                        sources.damaged(url, f"{url}: {error.detail}", error.reason)
                else:
                    media_type = "application/xhtml+xml" if name.lower().endswith(".xhtml") else "text/html"
                    sources.add(store.archive.add_resource(url, media_type, body, date), self._host or folder_host(url))
            yield
        folder = {"path": str(self.path), "base_url": self._base}
        if store.ledger.fact("folder") == folder:
            listed = "SELECT 1 FROM sources WHERE url = ?"
            for key, url, *_ in store.records.known():
                if url.startswith(self._base) and self.patterns.admits(url) and not store.ledger.value(listed, url):
                    store.records.gone(key)
        store.ledger.set_fact("folder", folder)

    def _files(self, out: Path | None) -> Iterator[tuple[Path, str]]:
        """Yield each page's file, and its name below the folder, less ``.gz``. Links to folders are not followed."""
        if self.path.is_file():
            yield self.path, re.sub(r"(?i)\.gz$", "", self.path.name)
        for folder, folders, names in os.walk(self.path):
            folders[:] = sorted(name for name in folders if Path(folder, name) != out)
            for name in sorted(names):
                if match := _PAGE_NAME.fullmatch(name):
                    plain = name.removesuffix(match[1] or "")
                    shown = Path(folder, name if match[1] and Path(folder, plain).exists() else plain)
                    yield Path(folder, name), shown.relative_to(self._root).as_posix()

    def _read(self, path: Path) -> tuple[bytes, str]:
        limit = self.run.options.max_size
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
