"""Fetches single pages for ``scrapy distill``, with a crawl's safe defaults but no output folder."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any, TypeVar

from scrapy import Spider
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.settings import Settings

from crawler.core.distiller import page_from
from crawler.core.errors import SitemillError
from crawler.core.extract.addresses import address
from crawler.core.extract.media import media_of
from crawler.core.page import Page
from crawler.crawl import defaults
from crawler.crawl.frontier.requests import Requests, redirect_target
from crawler.crawl.frontier.seeds import read_seed
from crawler.crawl.middlewares.failures import name_failure
from crawler.store.warc import timestamp

T = TypeVar("T")
#: Takes a URL, and the page that named it, if the user did not.
Fetch = Callable[[str, Page | None], Awaitable[Page]]

_HANDLERS = dict.fromkeys(("http", "https"), "crawler.crawl.middlewares.handler.RecordingHandler")


def with_network(settings: Settings, work: Callable[[Fetch], Awaitable[T]]) -> T:
    """Run a coroutine that fetches pages. Like a browser, it does not ask robots.txt for a page that a user names."""
    settings = settings.copy()
    settings.setdict({name: value for name, value in defaults.SCRAPY.items() if not isinstance(value, dict)}, "addon")
    settings.setdict({"ADDONS": {}, "ROBOTSTXT_OBEY": False, "DOWNLOAD_HANDLERS": _HANDLERS}, "cmdline")
    outcome: list[asyncio.Future[T]] = []

    class Fetcher(Spider):
        name = "distill"

        async def start(self) -> AsyncIterator[Any]:
            outcome.append(asyncio.ensure_future(work(lambda url, referrer: _fetch(self, url, referrer))))
            await asyncio.wait(outcome)
            yield None

    process = AsyncCrawlerProcess(settings)
    process.crawl(Fetcher)
    process.start()
    if not outcome or not outcome[0].done():
        raise SitemillError("interrupted")
    return outcome[0].result()


async def _fetch(spider: Spider, url: str, referrer: Page | None) -> Page:
    seed = read_seed(url)
    link, requests = seed.address, Requests([seed], spider.settings)
    site = ((referrer and address(referrer.url or "")) or link).host
    for _ in range(1 + spider.settings.getint("REDIRECT_MAX_TIMES")):
        try:
            response = await spider.crawler.engine.download_async(requests.build(link, site))
        except Exception as error:
            raise SitemillError(f"cannot fetch {link.url}: {': '.join(filter(None, name_failure(error)))}") from None
        if (target := redirect_target(response)) is None:
            break
        link = target
    page = page_from(response)
    if not 200 <= response.status < 300:
        raise SitemillError(f"cannot fetch {link.url}: HTTP {response.status}")
    if media_of(page["content_type"], response.body) != "page":
        raise SitemillError(f"{link.url} is not an HTML page, but {page['content_type']}")
    page["fetched_at"] = timestamp()
    return page
