"""Turns a crawl's documents into HTML, in processes of their own, and archives that HTML."""

from collections.abc import Iterator
from contextlib import contextmanager

from crawler.core.documents.conversion import Converted, made_by
from crawler.core.documents.sniffing import MEDIA_TYPES
from crawler.core.errors import PageError
from crawler.crawl.options import Options
from crawler.crawl.workers.converting import convert_archived
from crawler.crawl.workers.pool import Workers
from crawler.store.warc.archive import Archive
from crawler.store.warc.captures import Capture
from crawler.store.warc.http import Head


class Documents:
    """No page waits behind a long file, and a file that crashes its process takes no page's tree with it."""

    def __init__(self, options: Options, archive: Archive) -> None:
        self._options, self._archive = options, archive
        self._workers = Workers(max(1, options.workers), options.page_timeout)
        self._workers.install([])

    async def convert(self, response: Capture) -> Capture:
        """Give the HTML of an archived document. A document that has not changed is not read again."""
        if made := self.made_from(response):
            return made
        head, converted = await self._convert(response, "", 1)
        if converted.scans and self._options.ocr:
            head, converted = await self._convert(response, self._options.ocr, 1 + converted.scans)
        return self._archive.add_made(response, head, converted.html, converted.made_by, converted.warnings)

    def made_from(self, response: Capture) -> Capture | None:
        """Give the HTML that an earlier run made of a response, if this run would make the same."""
        if not self._options.documents or not (found := self._archive.made_from(response)):
            return None
        (made, origin), ocr = found, self._options.ocr
        current = [made_by("pdf", ocr)]
        if "needs-ocr" not in origin.warnings:
            current += map(made_by, MEDIA_TYPES)
        return made if origin.made_by in current else None

    def close(self) -> None:
        self._workers.close()

    async def _convert(self, response: Capture, ocr: str, deadlines: int) -> tuple[Head, Converted]:
        options = self._options
        limits = options.max_document_size, options.document_memory
        with crash_explained():
            return await self._workers.call(convert_archived, options.out, response, ocr, *limits, deadlines=deadlines)


@contextmanager
def crash_explained() -> Iterator[None]:
    try:
        yield
    except PageError as error:
        if error.reason == "worker-died":
            cause = "its reader crashed, or needed more than SITEMILL_DOCUMENT_MEMORY"
            raise PageError(error.reason, f"{cause} ({error.detail})") from None
        raise
