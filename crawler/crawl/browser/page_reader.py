"""Reads a response of a crawl as a page, and renders it first where that is asked for or pays."""

from __future__ import annotations

import logging
from collections import OrderedDict
from contextlib import suppress
from dataclasses import replace
from html import escape
from typing import TYPE_CHECKING

from scrapy.http import Response
from scrapy.utils.defer import deferred_from_coro

from crawler.core.errors import PageError, SitemillError, StoreError
from crawler.core.page import Page
from crawler.core.urls.keys import Address, address
from crawler.core.urls.routes import route_of
from crawler.crawl.browser import signs
from crawler.crawl.browser.renderer import FAILED, INCOMPLETE, Renderer
from crawler.crawl.browser.sampling import LINK, Sampler, Trial
from crawler.crawl.browser.visit import Order, Rendering
from crawler.crawl.frontier.links import LinkOptions
from crawler.crawl.middlewares.add_on_pages import PAGE_STATUSES, Reading, page_of, with_html
from crawler.crawl.middlewares.capture import REUSE
from crawler.crawl.middlewares.failures import Stopping
from crawler.crawl.pages.reservations import RESERVED
from crawler.crawl.workers import trees
from crawler.store.ledger.queue import Task
from crawler.store.warc.captures import Ticket, read_page
from crawler.store.warc.origin import LEADS_ON, MADE_PREFIX

if TYPE_CHECKING:
    from crawler.crawl.spiders.site import SiteSpider

logger = logging.getLogger(__name__)

# Twice the number of hosts that are crawled at once.
_HOSTS = 1000
# A page that loses this many characters in the browser, and gains fewer than half as many, has broken there.
_LOSS = 200


class RenderingReader:
    def __init__(self, spider: SiteSpider) -> None:
        self._spider, self._run = spider, spider.run
        self.renderer = Renderer(spider.crawler, spider.requests, lambda: self._run.closing)
        self._samplers: OrderedDict[str, Sampler] = OrderedDict()
        self._reported: set[tuple[str, str]] = set()

    async def read(self, response: Response, task: Task, options: LinkOptions) -> Reading:
        """A page that leads to another has that as its ``refresh``."""
        run, (page, ticket) = self._run, page_of(self._run, response, task)
        if route := route_of(task.url):
            ticket.capture = replace(ticket.capture, url=ticket.capture.url + route)
            page.url = page["url"] = ticket.capture.url
        earlier = run.store.archive.earlier(MADE_PREFIX + ticket.capture.url)
        if earlier and earlier.current and not task.tries and (made := run.store.archive.made_from(ticket.capture)):
            # It was rendered as a sibling, or before the run was stopped.
            with suppress(PageError):
                page = read_page(run.store.out, made[0], 0, run.options.max_elements)
                page.ticket = ticket = Ticket(task, task.key, made[0])
                return await Reading.of(run, page, ticket, options)
        found, ticket.skeleton, seen = await run.workers.call(signs.read, page, options, tree=trees.key_of(page))
        plain = Reading(page, ticket, found)
        if route and not seen.has_code:
            # With no router, it is only a fragment.
            found.refresh = address(task.url)
        if found.refresh or found.noindex or run.store.archive.is_made(ticket.capture):
            return plain
        # Only data may have changed since the last round, and a page is not to lose its text to another sample.
        if self._spider.render == "always" or seen.is_shell or (seen.has_code and (route or earlier)):
            return await self._render(response, plain, options, None)
        if not seen.has_code:
            return plain
        async with self._sampler_of(task.host).trial(ticket.skeleton or bytes(4), seen) as trial:
            return await self._render(response, plain, options, trial) if trial else plain

    async def _render(self, response: Response, plain: Reading, options: LinkOptions, trial: Trial | None) -> Reading:
        run, task = self._run, plain.ticket.task
        order = Order(_link(task), task.site, plain.page.source, plain.page["content_type"], task.tries > 0)
        try:
            rendering = await self._rendering_of(order)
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
            run.reservations.check(Page(html, plain.page.url, max_elements=run.options.max_elements), task.key)
            assert response.request is not None
            made = with_html(
                run, response.request, response, html, rendering.made_by, warnings, plain.ticket.capture.url
            )
            return await Reading.of(run, *page_of(run, made, task), options)
        except PageError as error:
            if error.reason == RESERVED:
                raise
            logger.warning("%s keeps its plain record, since it could not be rendered: %s", task.url, error.detail)
            run.crawler.stats.inc_value("sitemill/render/failed")
            plain.page.warn(FAILED)
            return plain

    async def _rendering_of(self, order: Order) -> Rendering:
        run = self._run
        try:
            rendering = await self.renderer.render(order)
        except (PageError, StoreError):
            raise
        except SitemillError as error:
            if not run.error and not run.closing:
                run.error = str(error)
                deferred_from_coro(run.crawler.engine.close_spider_async(reason="start_error"))
            raise Stopping from None
        run.crawler.stats.inc_value("sitemill/render/pages")
        for url, reason in rendering.missing.items():
            if (order.site, reason) not in self._reported:
                self._reported.add((order.site, reason))
                logger.warning("%s was rendered without %s: %s", order.link.url, url, reason)
        return rendering

    async def _exists(self, target: Address, task: Task) -> bool:
        """A router may show an address that its server does not know. The page then stays under its own."""
        if target.key.partition("#")[0] == task.key.partition("#")[0] or self._spider.patterns.excludes(target.url):
            return True
        try:
            request = self._spider.requests.build(target, task.site, **{REUSE: True})
            return (await self._run.crawler.engine.download_async(request)).status in PAGE_STATUSES
        except (Stopping, StoreError):
            raise
        except Exception:
            return False

    async def _improves(self, plain: Reading, html: str, options: LinkOptions, trial: Trial) -> bool:
        """Compare a rendering with the plain page. One that adds nothing is dropped, so that samples leave no trace."""
        workers, task = self._run.workers, plain.ticket.task
        page = Page(html, plain.page.url, max_elements=self._run.options.max_elements)
        before = await workers.call(signs.texts, plain.page, tree=trees.key_of(plain.page))
        after, links = await workers.call(signs.contents, page, options)
        known = {task.key, *(link.key for link in plain.found.links)}
        links = [link for link in links if link.key not in known and self._spider.sites.of(link.host) == task.site]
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


def _link(task: Task) -> Address:
    return Address(task.url, task.host, task.key)
