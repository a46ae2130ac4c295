"""Fetches single pages for ``sitemill distill``, with a crawl's safe defaults but no output folder."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Collection
from typing import Any, TypeVar

from scrapy import Spider
from scrapy.crawler import AsyncCrawlerProcess, Crawler
from scrapy.http import Response
from scrapy.settings import Settings

from crawler.core.distiller import page_from
from crawler.core.documents.conversion import MAX_DOCUMENT_SIZE
from crawler.core.documents.media import media_of
from crawler.core.documents.pages import document_format
from crawler.core.errors import PageError, SitemillError
from crawler.core.page import Page
from crawler.core.urls.keys import Address
from crawler.core.urls.routes import with_route
from crawler.crawl import defaults
from crawler.crawl.browser import signs
from crawler.crawl.browser.renderer import FAILED, INCOMPLETE, Renderer, browser_path, render_mode
from crawler.crawl.browser.visit import Order
from crawler.crawl.frontier.privacy import has_private_name
from crawler.crawl.frontier.requests import Requests, redirect_target
from crawler.crawl.frontier.robots_txt import RobotsTxt
from crawler.crawl.frontier.secrets import require_one_host
from crawler.crawl.frontier.seeds import Seed
from crawler.crawl.meta import AS_ROBOT, PUBLIC_ONLY
from crawler.crawl.middlewares.failures import name_failure
from crawler.crawl.middlewares.on_demand import OnDemandRobots
from crawler.store.warc.building import timestamp
from crawler.store.warc.origin import MADE_TYPE

logger = logging.getLogger(__name__)

T = TypeVar("T")
#: The site for a URL from somebody who is not the operator. Only ``SITEMILL_PRIVATE_HOSTS`` may then be private.
NO_SITE = ""

_HANDLERS = dict.fromkeys(("http", "https"), "crawler.crawl.middlewares.handler.RecordingHandler")
_MIDDLEWARES = {
    "scrapy.downloadermiddlewares.robotstxt.RobotsTxtMiddleware": None,
    "crawler.crawl.middlewares.on_demand.OnDemandRobots": 100,
    "scrapy.downloadermiddlewares.httpproxy.HttpProxyMiddleware": None,
    "crawler.crawl.middlewares.proxy.ProxyMiddleware": 750,
    "crawler.crawl.middlewares.on_demand.OnDemandPoliteness": 960,
}


class FetchError(PageError):
    """Its ``detail`` is a whole sentence, which names the URL."""

    def __str__(self) -> str:
        return self.detail


def with_network(
    settings: Settings,
    work: Callable[["Fetcher"], Awaitable[T]],
    render: str = "never",
    hosts: Collection[str] | None = None,
) -> T:
    """Run a coroutine that fetches pages, for the sites of these ``hosts`` or for any."""
    require_one_host(settings, hosts)
    if (render := render_mode(render)) != "never":
        browser_path(settings)
    settings = settings.copy()
    defaults.give_scrapy_defaults(settings)
    settings.set("DOWNLOAD_MAXSIZE", MAX_DOCUMENT_SIZE, "addon")
    middlewares = _MIDDLEWARES | settings.getdict("DOWNLOADER_MIDDLEWARES")
    fixed = {"ADDONS": {}, "DOWNLOAD_HANDLERS": _HANDLERS, "DOWNLOADER_MIDDLEWARES": middlewares}
    settings.setdict(fixed, "cmdline")
    outcome: list[asyncio.Future[T]] = []

    class OnDemand(Spider):
        name = "distill"
        #: For robots.txt.
        requests = Requests([], settings)

        async def start(self) -> AsyncIterator[Any]:
            outcome.append(asyncio.ensure_future(work(Fetcher(self.crawler, render))))
            await asyncio.wait(outcome)
            yield None

    process = AsyncCrawlerProcess(settings)
    process.crawl(OnDemand)
    process.start()
    if not outcome or not outcome[0].done():
        raise SitemillError("interrupted")
    return outcome[0].result()


class Fetcher:
    """A request is made on behalf of a ``site``, which decides if it may reach a private address."""

    def __init__(self, crawler: Crawler, render: str) -> None:
        self._crawler, self._render = crawler, render
        self._renderer: Renderer | None = None
        self.renders = render != "never"
        self.settings = crawler.settings

    async def fetch(self, seed: Seed, site: str, *, as_robot: bool = False, **meta: Any) -> Page:
        """Like a browser, it does not ask robots.txt, unless it comes ``as_robot``."""
        link = self._routed(seed.address, seed.text)
        for _ in range(1 + self.settings.getint("REDIRECT_MAX_TIMES")):
            found = await self.hop(seed, link, site, as_robot=as_robot, **meta)
            if isinstance(found, Page):
                found["fetched_at"] = timestamp()
                return found
            link = found
        raise FetchError("redirect-loop", f"cannot fetch {seed.address.url}: it redirects without end")

    def _routed(self, link: Address, url: str) -> Address:
        return with_route(link, url) if self.renders else link

    async def robots_txt(self, seed: Seed, link: Address, site: str) -> RobotsTxt | None:
        robots = self._crawler.get_downloader_middleware(OnDemandRobots)
        return await robots.rules_for(Requests([seed], self.settings).build(link, site)) if robots else None

    async def download(self, seed: Seed, link: Address, site: str, *, as_robot: bool, **meta: Any) -> Response:
        """Give the answer to one request, whatever its status and its type."""
        request = Requests([seed], self.settings).build(link, site, **meta, **{AS_ROBOT: as_robot})
        try:
            # The handler judges the address that it connects to, but cannot do so through a proxy.
            if site == NO_SITE and request.meta[PUBLIC_ONLY] and has_private_name(link.host):
                raise PageError("private-address")
            return await self._crawler.engine.download_async(request)
        except Exception as error:
            reason, detail = name_failure(error)
            if reason == "private-address" and site == NO_SITE:
                # Where a name leads inside a network is not for a stranger to know.
                detail = "the operator can allow its host in SITEMILL_PRIVATE_HOSTS"
            raise FetchError(reason, ": ".join(filter(None, (f"cannot fetch {link.url}", reason, detail)))) from None

    async def hop(self, seed: Seed, link: Address, site: str, *, as_robot: bool, **meta: Any) -> Page | Address:
        """Give the page, or where it redirects to."""
        response = await self.download(seed, link, site, as_robot=as_robot, **meta)
        if target := redirect_target(response):
            location = (response.headers.get("Location") or b"").decode("latin-1")
            return self._routed(target, location if "#" in location else link.url)
        page = page_from(response, link.url)
        if not 200 <= response.status < 300:
            raise FetchError(f"http-{response.status}", f"cannot fetch {link.url}: HTTP {response.status}")
        if "dataloss" in response.flags:
            page.warn("truncated")
        if document_format(page):
            return page
        if media_of(page["content_type"], response.body) != "page":
            raise FetchError("not-html", f"{link.url} is not an HTML page, but {page['content_type']}")
        if self._render == "always" or (self._render == "auto" and signs.has_code(page.document)):
            self._renderer = self._renderer or Renderer(self._crawler, Requests([seed], self.settings))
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
