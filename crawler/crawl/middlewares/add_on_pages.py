"""Makes a page of each HTML response that another project's spider gets, beside that spider's own output."""

from collections.abc import AsyncIterator
from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.http import Response

from crawler.core.documents.media import media_of
from crawler.core.documents.sniffing import TEXT_FORMATS, format_of
from crawler.core.errors import PageError
from crawler.core.urls.keys import address
from crawler.crawl.extensions.run import Run
from crawler.crawl.frontier.settler import UNCHANGED, Outcome, Settler
from crawler.crawl.options import Options
from crawler.crawl.pages.admission import Admission
from crawler.crawl.pages.reader import PageReader
from crawler.crawl.pages.responses import PAGE_STATUSES, has_capture, header
from crawler.store.ledger.queue import Queue, Task
from crawler.store.outages.tally import UNREAD_DOCUMENT
from crawler.store.warc.captures import ArchivedPage


class PageMiddleware:
    def __init__(
        self, queue: Queue, settler: Settler, reader: PageReader, admission: Admission, options: Options
    ) -> None:
        self._queue, self._settler, self._reader, self._admission = queue, settler, reader, admission
        self._reads_documents = options.documents

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        run = Run.of(crawler)
        return cls(run.store.queue, run.settler, run.reader, run.admission, run.options)

    async def process_spider_output(self, response: Response, result: AsyncIterator[Any]) -> AsyncIterator[Any]:
        link = address(response.url)
        if link and response.status in PAGE_STATUSES and has_capture(response):
            kind = format_of(response.body, content_type := header(response, "Content-Type"), response.url)
            is_document = kind is not None and (self._reads_documents or kind not in TEXT_FORMATS)
            if is_document or media_of(content_type, response.body) == "page":
                task = Task(link.key, self._reader.capture_of(response).url, link.host, link.host, "page")
                self._queue.add([task])
                if isinstance(page := await self._page(task, response, kind), ArchivedPage):
                    yield page
                else:
                    self._settler.settle(task, page)
        async for output in result:
            yield output

    async def _page(self, task: Task, response: Response, kind: str | None) -> ArchivedPage | Outcome | PageError:
        if kind and not self._reads_documents:
            return Outcome("skipped", "not-html", UNREAD_DOCUMENT)
        try:
            page, ticket = self._reader.page_of(await self._reader.with_document(response) if kind else response, task)
        except PageError as error:
            return error
        return UNCHANGED if self._admission.is_unchanged(ticket) else page
