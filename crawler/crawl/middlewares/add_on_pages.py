"""Makes a page of each HTML response that another project's spider gets, beside that spider's own output."""

from collections.abc import AsyncIterator, Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple, Self, cast

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response

from crawler.core.documents.media import media_of
from crawler.core.documents.sniffing import TEXT_FORMATS, format_of
from crawler.core.errors import PageError
from crawler.core.urls.keys import Address, address
from crawler.crawl.extensions.run import Run
from crawler.crawl.frontier.links import FoundLinks, LinkOptions
from crawler.crawl.middlewares.capture import CACHED, CAPTURE, archived_url, head_of
from crawler.store.ledger.queue import Task
from crawler.store.outages.tally import UNREAD_DOCUMENT
from crawler.store.warc.building import timestamp
from crawler.store.warc.captures import ArchivedPage, Capture, Ticket, captured_page, read_archived, read_page
from crawler.store.warc.origin import MADE_TYPE

PAGE_STATUSES = (200, 203)
#: The flag of a response that stands for the HTML of a document.
DOCUMENT = "document"


class Reading(NamedTuple):
    """A page whose links and layout a worker has read."""

    page: ArchivedPage
    ticket: Ticket
    found: FoundLinks

    @classmethod
    async def of(cls, run: Run, page: ArchivedPage, ticket: Ticket, options: LinkOptions) -> Self:
        found, ticket.skeleton = await run.workers.read(page, options)
        return cls(page, ticket, found)


class PageMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        self._run = Run.of(crawler)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_spider_output(self, response: Response, result: AsyncIterator[Any]) -> AsyncIterator[Any]:
        link = address(response.url)
        has_body = response.status in PAGE_STATUSES and has_capture(response)
        if link and has_body and (page := await self._page(response, link)) is not None:
            yield page
        async for output in result:
            yield output

    async def _page(self, response: Response, link: Address) -> ArchivedPage | None:
        run, content_type = self._run, header(response, "Content-Type")
        kind = format_of(response.body, content_type, response.url)
        is_read = bool(kind and run.options.documents)
        if not is_read and kind in (None, *TEXT_FORMATS) and media_of(content_type, response.body) != "page":
            return None
        run.store.queue.add([task := Task(link.key, _capture(run, response).url, link.host, link.host, "page")])
        if kind and not is_read:
            run.end(task, "skipped", "not-html", UNREAD_DOCUMENT)
            return None
        try:
            page, ticket = page_of(run, await with_document(run, response) if is_read else response, task)
        except PageError as error:
            run.fail(task, error)
            return None
        if run.is_unchanged(ticket):
            run.end(task, "unchanged")
            return None
        return page


def has_capture(response: Response) -> bool:
    return CAPTURE in response.meta or CACHED in response.flags


def _capture(run: Run, response: Response) -> Capture:
    """A page from Scrapy's cache was not fetched. If the archive does not have it yet, it gets it as a resource."""
    if CACHED not in response.flags:
        return cast(Capture, response.meta[CAPTURE])
    url, archive = archived_url(response.url), run.store.archive
    with suppress(PageError):
        if (earlier := archive.earlier(url)) and read_archived(
            run.store.out, earlier.capture
        ).payload() == response.body:
            return earlier.capture
    cached_at = timestamp(response.meta.get("cache_timestamp"))
    return archive.add_resource(url, header(response, "Content-Type") or "text/html", response.body, cached_at)


def page_of(run: Run, response: Response, task: Task) -> tuple[ArchivedPage, Ticket]:
    capture = _capture(run, response)
    if run.store.archive.is_made(capture):
        page = read_page(run.store.out, capture, 0, run.options.max_elements)
    else:
        page = captured_page(capture, head_of(response), response.body, run.options.max_elements)
    page.ticket = Ticket(task, task.key, capture)
    if "dataloss" in response.flags:
        page.warn("truncated")
    return page, page.ticket


def with_html(
    run: Run, request: Request, response: Response, html: str, made_by: str, warnings: Iterable[str] = (), url: str = ""
) -> HtmlResponse:
    """Archive the HTML that was made from a response, and give a response that stands for it from here on.

    ``url`` is the page's, if that is not the response's.
    """
    source = _capture(run, response.replace(request=request))
    source = replace(source, url=url or source.url, fetched_at=timestamp())
    warnings = dict.fromkeys([*["truncated"] * ("dataloss" in response.flags), *warnings])
    request.meta[CAPTURE] = run.store.archive.add_made(source, head_of(response), html, made_by, warnings)
    headers = response.headers.copy()
    headers["Content-Type"] = MADE_TYPE
    for name in "Content-Encoding", "Content-Length":
        headers.pop(name, None)
    flags = [flag for flag in response.flags if flag != CACHED]
    body = html.encode(errors="replace")
    return response.replace(
        cls=HtmlResponse, headers=headers, body=body, encoding="utf-8", flags=flags, request=request
    )


async def with_document(run: Run, response: Response) -> Response:
    """Give a response whose page is the HTML of the document in this one, which stays as it is."""
    assert response.request is not None
    made = await run.documents.convert(_capture(run, response))
    request = response.request.replace(meta=response.meta | {CAPTURE: made})
    return response.replace(body=b"", flags=[DOCUMENT], request=request)


def header(response: Response, name: str) -> str:
    return (response.headers.get(name) or b"").decode("latin-1")
