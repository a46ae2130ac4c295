"""Fetches single pages for ``sitemill distill``, with a crawl's safe defaults but no output folder."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any, TypeVar

from scrapy import Spider
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.settings import Settings

from crawler.core.distiller import page_from
from crawler.core.errors import PageError, SitemillError
from crawler.core.extract.addresses import Address, address
from crawler.core.extract.media import media_of
from crawler.core.formats.conversion import MAX_DOCUMENT_SIZE
from crawler.core.formats.pages import document_format
from crawler.core.page import Page
from crawler.core.routes import with_route
from crawler.crawl import defaults
from crawler.crawl.browser import signs
from crawler.crawl.browser.renderer import FAILED, INCOMPLETE, Renderer, browser_path, render_mode
from crawler.crawl.browser.visit import Order
from crawler.crawl.frontier.requests import Requests, redirect_target
from crawler.crawl.frontier.seeds import Seed, read_seed
from crawler.crawl.middlewares.failures import name_failure
from crawler.store.origin import MADE_TYPE
from crawler.store.warc import timestamp

logger = logging.getLogger(__name__)

T = TypeVar("T")
#: Takes a URL, and the page that named it, if the user did not.
Fetch = Callable[[str, Page | None], Awaitable[Page]]

_HANDLERS = dict.fromkeys(("http", "https"), "crawler.crawl.middlewares.handler.RecordingHandler")


def with_network(settings: Settings, work: Callable[[Fetch], Awaitable[T]], render: str = "never") -> T:
    """Run a coroutine that fetches pages. Like a browser, it does not ask robots.txt for a page that a user names."""
    if (render := render_mode(render)) != "never":
        browser_path(settings)
    settings = settings.copy()
    settings.setdict({name: value for name, value in defaults.SCRAPY.items() if not isinstance(value, dict)}, "addon")
    settings.set("DOWNLOAD_MAXSIZE", MAX_DOCUMENT_SIZE, "addon")
    settings.setdict({"ADDONS": {}, "ROBOTSTXT_OBEY": False, "DOWNLOAD_HANDLERS": _HANDLERS}, "cmdline")
    outcome: list[asyncio.Future[T]] = []

    class Fetcher(Spider):
        name = "distill"

        async def start(self) -> AsyncIterator[Any]:
            outcome.append(asyncio.ensure_future(work(_Fetcher(self, render).fetch)))
            await asyncio.wait(outcome)
            yield None

    process = AsyncCrawlerProcess(settings)
    process.crawl(Fetcher)
    process.start()
    if not outcome or not outcome[0].done():
        raise SitemillError("interrupted")
    return outcome[0].result()


class _Fetcher:
    def __init__(self, spider: Spider, render: str) -> None:
        self._crawler, self._render = spider.crawler, render
        self._renderer: Renderer | None = None

    async def fetch(self, url: str, referrer: Page | None) -> Page:
        seed = read_seed(url)
        link = self._routed(seed.address, url)
        site = ((referrer and address(referrer.url or "")) or link).host
        for _ in range(1 + self._crawler.settings.getint("REDIRECT_MAX_TIMES")):
            found = await self._hop(seed, link, site)
            if isinstance(found, Page):
                found["fetched_at"] = timestamp()
                return found
            link = found
        raise SitemillError(f"cannot fetch {seed.address.url}: it redirects without end")

    def _routed(self, link: Address, url: str) -> Address:
        return link if self._render == "never" else with_route(link, url)

    async def _hop(self, seed: Seed, link: Address, site: str) -> Page | Address:
        """Give the page, or where it redirects to."""
        requests = Requests([seed], self._crawler.settings)
        try:
            response = await self._crawler.engine.download_async(requests.build(link, site))
        except Exception as error:
            raise SitemillError(f"cannot fetch {link.url}: {': '.join(filter(None, name_failure(error)))}") from None
        if target := redirect_target(response):
            location = (response.headers.get("Location") or b"").decode("latin-1")
            return self._routed(target, location if "#" in location else link.url)
        page = page_from(response, link.url)
        if not 200 <= response.status < 300:
            raise SitemillError(f"cannot fetch {link.url}: HTTP {response.status}")
        if document_format(page):
            return page
        if media_of(page["content_type"], response.body) != "page":
            raise SitemillError(f"{link.url} is not an HTML page, but {page['content_type']}")
        if self._render == "always" or (self._render == "auto" and signs.has_code(page.document)):
            self._renderer = self._renderer or Renderer(self._crawler, requests)
            return await _rendered(self._renderer, page, link, site)
        return page


async def _rendered(renderer: Renderer, plain: Page, link: Address, site: str) -> Page | Address:
    try:
        rendering = await renderer.render(Order(link, site, plain.source, plain["content_type"]))
    except PageError as error:
        logger.warning("%s is read as it was sent, since it could not be rendered: %s", link.url, error.detail)
        plain.warn(FAILED)
        return plain
    if rendering.html is None:
        return rendering.target or plain
    for url, reason in rendering.missing.items():
        logger.warning("%s was rendered without %s: %s", link.url, url, reason)
    origin = dict.fromkeys(("file", "offset", "length", "record_id"))
    origin |= {"content_type": plain["content_type"], "made_by": rendering.made_by}
    facts = {"status": plain["status"], "ip": plain["ip"], "content_type": MADE_TYPE, "origin": origin}
    page = Page(rendering.html.encode(), (rendering.target or link).url, **facts)
    if not rendering.is_whole:
        page.warn(INCOMPLETE)
    return page
