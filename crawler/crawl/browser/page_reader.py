"""Reads a response of a crawl as a page, and renders it first where that is asked for or pays."""

import logging
from collections import OrderedDict
from contextlib import suppress
from dataclasses import dataclass, replace
from html import escape

from scrapy.crawler import Crawler
from scrapy.http import Response

from crawler.core.errors import PageError, SitemillError, StoreError
from crawler.core.page import Page
from crawler.core.reasons import RESERVED, SIGN_IN
from crawler.core.urls.keys import Address, address
from crawler.core.urls.routes import route_of
from crawler.crawl.browser import signs
from crawler.crawl.browser.renderer import FAILED, INCOMPLETE, Renderer
from crawler.crawl.browser.sampling import LINK, Sampler, Trial
from crawler.crawl.browser.visit import Order, Rendering
from crawler.crawl.frontier.links import LinkOptions
from crawler.crawl.frontier.requests import Requests
from crawler.crawl.frontier.scope import Patterns, Sites
from crawler.crawl.login.session import Answer, Login
from crawler.crawl.meta import DOCUMENT, REUSE
from crawler.crawl.middlewares.failures import Stopping
from crawler.crawl.middlewares.login import SignInMiddleware
from crawler.crawl.pages.reader import PageReader, ParsedPage
from crawler.crawl.pages.reservations import Reservations
from crawler.crawl.pages.responses import PAGE_STATUSES
from crawler.crawl.shutdown import Shutdown
from crawler.crawl.workers import trees
from crawler.crawl.workers.pool import Workers
from crawler.store.ledger.queue import Task
from crawler.store.warc.archive import Archive
from crawler.store.warc.origin import LEADS_ON, MADE_PREFIX

logger = logging.getLogger(__name__)

# Twice the number of hosts that are crawled at once.
_HOSTS = 1000
# A page that loses this many characters in the browser, and gains fewer than half as many, has broken there.
_LOSS = 200


@dataclass
class RenderingReader:
    _crawler: Crawler
    _renderer: Renderer
    _reader: PageReader
    _archive: Archive
    _workers: Workers
    _reservations: Reservations
    _shutdown: Shutdown
    _requests: Requests
    _sites: Sites
    _patterns: Patterns
    _renders_all: bool
    _login: Login | None

    def __post_init__(self) -> None:
        self._samplers: OrderedDict[str, Sampler] = OrderedDict()
        self._reported: set[tuple[str, str]] = set()

    async def read(self, response: Response, task: Task, options: LinkOptions) -> ParsedPage:
        """A page that leads to another has that as its ``refresh``."""
        if DOCUMENT in response.flags:
            return await self._reader.read(response, task, options)
        page, ticket = self._reader.page_of(response, task)
        if route := route_of(task.url):
            ticket.capture = replace(ticket.capture, url=ticket.capture.url + route)
            page.url = page["url"] = ticket.capture.url
        earlier = self._archive.earlier(MADE_PREFIX + ticket.capture.url)
        if earlier and earlier.current and not task.tries and (made := self._archive.made_from(ticket.capture)):
            # It was rendered as a sibling, or before the run was stopped.
            with suppress(PageError):
                return await self._reader.read_made(made[0], task, options)
        found, ticket.skeleton, seen = await self._workers.call(signs.read, page, options, tree=trees.key_of(page))
        plain = ParsedPage(page, ticket, found)
        if route and not seen.has_code:
            # With no router, it is only a fragment.
            found.refresh = address(task.url)
        if found.refresh or found.noindex or self._archive.is_made(ticket.capture):
            return plain
        # Only data may have changed since the last round, and a page is not to lose its text to another sample.
        if self._renders_all or seen.is_shell or (seen.has_code and (route or earlier)):
            return await self._render(response, plain, options, None)
        if not seen.has_code:
            return plain
        async with self._sampler_of(task.host).trial(ticket.skeleton or bytes(4), seen) as trial:
            return await self._render(response, plain, options, trial) if trial else plain

    async def _render(
        self, response: Response, plain: ParsedPage, options: LinkOptions, trial: Trial | None
    ) -> ParsedPage:
        task = plain.ticket.task
        order = Order(
            task.link, task.site, plain.page.source, plain.page["content_type"], task.tries > 0, self._cookies_for(task)
        )
        try:
            rendering = await self._rendering_of(order)
            await self._check_login(task, rendering)
            if rendering.target and (rendering.html is None or await self._exists(rendering.target, task)):
                html = f'<meta http-equiv="refresh" content="0; url={escape(rendering.target.url)}">'
                warnings = [LEADS_ON]
                if trial:
                    trial.added[task.key] = LINK
            else:
                html, warnings = rendering.html or "", [] if rendering.is_whole else [INCOMPLETE]
                if trial and not await self._improves(plain, html, options, trial):
                    return plain
            # A script may add a reservation of rights, and such a page is to stay out of the archive.
            self._reservations.check(Page(html, plain.page.url, max_elements=plain.page.max_elements), task.key)
            assert response.request is not None
            made = self._reader.with_html(
                response.request, response, html, rendering.made_by, warnings, plain.ticket.capture.url
            )
            return await self._reader.read(made, task, options)
        except PageError as error:
            if error.reason in (RESERVED, SIGN_IN):
                raise
            logger.warning("%s keeps its plain record, since it could not be rendered: %s", task.url, error.detail)
            self._crawler.stats.inc_value("sitemill/render/failed")
            plain.page.warn(FAILED)
            return plain

    def _cookies_for(self, task: Task) -> list[str]:
        """A page's scripts see the cookies that they would in a browser. The requests get theirs from the crawl."""
        login = self._login
        cookies = login.jar.cookies_for(task.url) if login and login.covers(task.url, task.site) else []
        return [cookie.pair for cookie in cookies if not cookie.is_http_only]

    async def _check_login(self, task: Task, rendering: Rendering) -> None:
        """An app's server gives everyone the same shell, and its script then shows the form or leads to it."""
        watch, answer = (
            self._crawler.get_downloader_middleware(SignInMiddleware),
            Answer(200, rendering.html or "", rendering.target),
        )
        is_watched = watch and self._login and self._login.covers(task.url, task.site) and answer.asks_to_sign_in
        if watch and is_watched and not await watch.admits(task.link, task.site, answer, task.kind == "seed"):
            raise PageError(SIGN_IN)

    async def _rendering_of(self, order: Order) -> Rendering:
        try:
            rendering = await self._renderer.render(order)
        except (PageError, StoreError):
            raise
        except SitemillError as error:
            self._shutdown.begin("start_error", str(error))
            raise Stopping from None
        self._crawler.stats.inc_value("sitemill/render/pages")
        for url, status in rendering.refused.items():
            # Many pages ask for what only a reader with a login gets, or what only some of them have.
            if self._archive.was_served(url, any_query=status not in (404, 410)):
                rendering.missing[url], rendering.is_whole = f"http-{status}", False
        for url, reason in rendering.missing.items():
            if (order.site, reason) not in self._reported:
                self._reported.add((order.site, reason))
                logger.warning("%s was rendered without %s: %s", order.link.url, url, reason)
        return rendering

    async def _exists(self, target: Address, task: Task) -> bool:
        """A router may show an address that its server does not know. The page then stays under its own."""
        if target.key.partition("#")[0] == task.key.partition("#")[0] or self._patterns.excludes(target.url):
            return True
        try:
            request = self._requests.build(target, task.site, **{REUSE: True})
            return (await self._crawler.engine.download_async(request)).status in PAGE_STATUSES
        except (Stopping, StoreError):
            raise
        except Exception:
            return False

    async def _improves(self, plain: ParsedPage, html: str, options: LinkOptions, trial: Trial) -> bool:
        """Compare a rendering with the plain page. One that adds nothing is dropped, so that samples leave no trace."""
        workers, task = self._workers, plain.ticket.task
        page = Page(html, plain.page.url, max_elements=plain.page.max_elements)
        before = await workers.call(signs.texts, plain.page, tree=trees.key_of(plain.page))
        after, links = await workers.call(signs.contents, page, options)
        known = {task.key, *(link.key for link in plain.found.links)}
        links = [link for link in links if link.key not in known and self._sites.of(link.host) == task.site]
        added = {key: length for key, length in after.items() if key not in before}
        lost = sum(length for key, length in before.items() if key not in after)
        if lost >= _LOSS and sum(added.values()) < lost / 2:
            return False
        trial.added.update([*added.items(), *((link.key, LINK) for link in links)])
        return bool(trial.added or lost)

    def _sampler_of(self, host: str) -> Sampler:
        self._samplers[host] = sampler = self._samplers.pop(host, None) or Sampler()
        if len(self._samplers) > _HOSTS:
            self._samplers.popitem(last=False)
        return sampler
