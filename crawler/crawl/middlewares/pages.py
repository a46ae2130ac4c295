"""Makes a page of each HTML response that another project's spider gets, beside that spider's own output."""

from collections.abc import AsyncIterator
from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.http import Response

from crawler.core.extract.addresses import address
from crawler.core.extract.media import media_of
from crawler.crawl.middlewares.capture import CAPTURE
from crawler.crawl.run import Run
from crawler.store.archived import ArchivedPage, Ticket, captured_page
from crawler.store.http import Head
from crawler.store.queue import Task

PAGE_STATUSES = (200, 203)


class PageMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        self._run = Run.of(crawler)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_spider_output(self, response: Response, result: AsyncIterator[Any]) -> AsyncIterator[Any]:
        link, is_page = address(response.url), media_of(header(response, "Content-Type"), response.body) == "page"
        if link and is_page and response.status in PAGE_STATUSES and CAPTURE in response.meta:
            task = Task(link.key, response.meta[CAPTURE].url, link.host, link.host, "page")
            self._run.store.queue.add([task])
            page, ticket = page_of(self._run, response, task)
            if self._run.is_unchanged(ticket):
                self._run.end(task, "unchanged")
            else:
                # First, so that the siblings are in the archive by the time that the spider asks for them.
                yield page
        async for output in result:
            yield output


def page_of(run: Run, response: Response, task: Task) -> tuple[ArchivedPage, Ticket]:
    capture = response.meta[CAPTURE]
    headers = ((name, value) for name, values in response.headers.items() for value in values)
    head = Head(response.status, tuple((name.decode("latin-1"), value.decode("latin-1")) for name, value in headers))
    page = captured_page(capture, head, response.body, run.options.max_elements)
    page.ticket = Ticket(task, task.key, capture)
    if "dataloss" in response.flags:
        page.warn("truncated")
    return page, page.ticket


def header(response: Response, name: str) -> str:
    return (response.headers.get(name) or b"").decode("latin-1")
