"""Makes a page of a response, and has a worker read its links and its layout."""

from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple, cast

from scrapy import Request
from scrapy.http import HtmlResponse, Response

from crawler.core.errors import PageError
from crawler.crawl.frontier.links import FoundLinks, LinkOptions
from crawler.crawl.meta import CACHED, CAPTURE, DOCUMENT
from crawler.crawl.options import Options
from crawler.crawl.pages.responses import archived_url, head_of, header
from crawler.crawl.workers.documents import Documents
from crawler.crawl.workers.pool import Workers
from crawler.store.ledger.queue import Task
from crawler.store.warc.archive import Archive
from crawler.store.warc.building import timestamp
from crawler.store.warc.captures import ArchivedPage, Capture, Ticket, captured_page, read_archived, read_page
from crawler.store.warc.origin import MADE_TYPE


class ParsedPage(NamedTuple):
    """A page whose links and layout a worker has read."""

    page: ArchivedPage
    ticket: Ticket
    found: FoundLinks


#: ``PageReader.read``, or what renders a page first.
Read = Callable[[Response, Task, LinkOptions], Awaitable[ParsedPage]]


class PageReader:
    def __init__(self, archive: Archive, options: Options, workers: Workers, documents: Documents) -> None:
        self._archive, self._workers, self._documents = archive, workers, documents
        self._out, self._max_elements = options.out, options.max_elements

    async def read(self, response: Response, task: Task, options: LinkOptions) -> ParsedPage:
        return await self._parse(*self.page_of(response, task), options)

    async def read_made(self, made: Capture, task: Task, options: LinkOptions) -> ParsedPage:
        """The same for HTML that was made earlier, and is in the archive."""
        page = read_page(self._out, made, 0, self._max_elements)
        page.ticket = Ticket(task, task.key, made)
        return await self._parse(page, page.ticket, options)

    def page_of(self, response: Response, task: Task) -> tuple[ArchivedPage, Ticket]:
        if self._archive.is_made(capture := self.capture_of(response)):
            page = read_page(self._out, capture, 0, self._max_elements)
        else:
            page = captured_page(capture, head_of(response), response.body, self._max_elements)
        page.ticket = Ticket(task, task.key, capture)
        if "dataloss" in response.flags:
            page.warn("truncated")
        return page, page.ticket

    def capture_of(self, response: Response) -> Capture:
        """A page from Scrapy's cache was not fetched. If the archive does not have it yet, it gets it as a resource."""
        if CACHED not in response.flags:
            return cast(Capture, response.meta[CAPTURE])
        earlier = self._archive.earlier(url := archived_url(response.url))
        with suppress(PageError):
            if earlier and read_archived(self._out, earlier.capture).payload() == response.body:
                return earlier.capture
        media_type, date = header(response, "Content-Type"), timestamp(response.meta.get("cache_timestamp"))
        return self._archive.add_resource(url, media_type or "text/html", response.body, date)

    def with_html(
        self, request: Request, response: Response, html: str, made_by: str, warnings: Iterable[str] = (), url: str = ""
    ) -> HtmlResponse:
        """Archive the HTML that was made from a response, and give a response that stands for it from here on.

        ``url`` is the page's, if that is not the response's.
        """
        source = self.capture_of(response.replace(request=request))
        source = replace(source, url=url or source.url, fetched_at=timestamp())
        warnings = dict.fromkeys([*["truncated"] * ("dataloss" in response.flags), *warnings])
        request.meta[CAPTURE] = self._archive.add_made(source, head_of(response), html, made_by, warnings)
        headers = response.headers.copy()
        headers["Content-Type"] = MADE_TYPE
        for name in "Content-Encoding", "Content-Length":
            headers.pop(name, None)
        flags = [flag for flag in response.flags if flag != CACHED]
        body = html.encode(errors="replace")
        return response.replace(
            cls=HtmlResponse, headers=headers, body=body, encoding="utf-8", flags=flags, request=request
        )

    async def with_document(self, response: Response) -> Response:
        """Give a response whose page is the HTML of the document in this one, which stays as it is."""
        assert response.request is not None
        made = await self._documents.convert(self.capture_of(response))
        request = response.request.replace(meta=response.meta | {CAPTURE: made})
        return response.replace(body=b"", flags=[DOCUMENT], request=request)

    async def _parse(self, page: ArchivedPage, ticket: Ticket, options: LinkOptions) -> ParsedPage:
        found, ticket.skeleton = await self._workers.read(page, options)
        return ParsedPage(page, ticket, found)
