"""Where the old site's files are: in the folder that was read, or in the crawl's archives."""

import os
import posixpath
import re
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, unquote_to_bytes, urlsplit

from crawler.core.errors import PageError
from crawler.core.urls.keys import address
from crawler.core.urls.resolving import join
from crawler.store.ledger.database import Ledger
from crawler.store.ledger.lookups import archived_urls, url_range
from crawler.store.ledger.queue import Queue
from crawler.store.records.reader import Responses

#: The names under which servers look for a folder's page, in their usual order.
INDEXES = tuple(f"{stem}.{ext}" for stem in ("index", "default") for ext in ("html", "htm", "shtml", "xhtml"))
# What a server would run or parse. Its source is not what the old site showed.
_PROGRAM = re.compile(r"\.(?:[sx]?html?|shtm|php\d?|phtml|cgi|aspx?|jsp|cfm)(?:\.gz)?$", re.I)
_REDIRECTS = (301, 302, 303, 307, 308)


@dataclass(frozen=True, slots=True)
class Asset:
    content: bytes | Path
    media_type: str | None = None


class Origin:
    """A key names one of the site's files: its host, its path and its query, however a link spells them."""

    def __init__(self, out: Path) -> None:
        with closing(Ledger(out)) as ledger:
            folder = ledger.fact("folder")
            self._moved = dict(Queue(ledger).moves())
            first, last = url_range(ledger)
            self._spellings = {a.key: url for url in (() if folder else archived_urls(ledger)) if (a := address(url))}
        self._responses = Responses(out)
        path = Path(folder["path"]) if folder else None
        #: The folder that the ``files`` spider read, and its URL.
        self.folder = path.parent if path and path.is_file() else path
        self.base: str = folder["base_url"] if folder else ""
        if not folder and first.startswith("file:///") and last.startswith("file:///"):
            # A folder's archive has been extracted again.
            folders = (posixpath.dirname(url.removeprefix("file://")) for url in (first, last))
            self.base = f"file://{posixpath.commonpath(list(folders)).rstrip('/')}/"
        self._base = _locate(self.base) or ""
        self._moved = {key: to for url, to in self._moved.items() if (key := self.key(url))}

    def key(self, url: str) -> str | None:
        """In a folder the key is ``/`` and the path below it, and a URL outside the folder has none."""
        if not self.base:
            return found.key if (found := address(url)) else None
        location = _locate(url)
        if location is None or not f"{location}/".startswith(self._base):
            return None
        return "/" + quote(unquote_to_bytes(location[len(self._base) :]))

    def join(self, base: str, reference: str) -> str:
        """Resolve a reference. In a folder with no URL, a path from ``/`` starts at the folder."""
        if base.startswith("file:") and reference.startswith("/") and not reference.startswith("//"):
            base, reference = self.base, "." + (join("http://host/", reference) or "").removeprefix("http://host")
        if (url := join(base, reference)) is None:
            raise ValueError(f"{reference!r} is not a URL")
        return url

    def redirect(self, key: str) -> str | None:
        """Give the key that the old site redirected this one to."""
        if key not in self._moved and (url := self._spellings.get(key)):
            try:
                archived = self._responses.get(url)
                if archived and archived.head.status in _REDIRECTS and (location := archived.head.get("location")):
                    return self.key(self.join(url, location))
            except (PageError, ValueError):
                return None
        return self.key(self._moved[key]) if key in self._moved else None

    def redirected(self) -> Iterator[str]:
        return iter(self._moved)

    def file(self, url: str) -> Path | None:
        """Find the file at a URL, unless it is hidden, or lies outside the folder or is a link to there."""
        if not self.folder or (key := self.key(url)) is None:
            return None
        try:
            path = (self.folder / os.fsdecode(unquote_to_bytes(key.lstrip("/")))).resolve()
            names = path.relative_to(self.folder).parts
            return path if path.is_file() and not any(name.startswith(".") for name in names) else None
        except (OSError, RuntimeError, ValueError):
            return None

    def read(self, url: str) -> bytes | None:
        try:
            return path.read_bytes() if (path := self.file(url)) else None
        except OSError:
            return None

    def asset(self, key: str) -> Asset | None:
        """Find a file that is not a page."""
        if self.folder:
            path = self.file(self.base + key[1:])
            return Asset(path) if path and not _PROGRAM.search(key) and os.access(path, os.R_OK) else None
        try:
            archived = self._responses.get(self._spellings[key]) if key in self._spellings else None
            if archived is None or archived.head.status not in (200, None) or "truncated" in archived.warnings:
                return None
            media_type = (archived.head.get("content-type") or "").partition(";")[0].strip().lower()
            return None if "html" in media_type else Asset(archived.payload(0), media_type)
        except PageError:
            return None

    def close(self) -> None:
        self._responses.close()


def _locate(url: str) -> str | None:
    """Give a URL's host and path, with neither query nor dots."""
    if not url.startswith("file:"):
        return found.key.partition("?")[0] if (found := address(url)) else None
    try:
        parts = urlsplit(url)
    except ValueError:
        return None
    path = posixpath.normpath(quote(unquote_to_bytes(parts.path)))
    return parts.netloc + (path.rstrip("/") + "/" if parts.path.endswith("/") else path)
