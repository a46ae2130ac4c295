"""Shares a browser's tabs among the pages, and replaces a tab or the browser that has failed."""

import asyncio
from collections.abc import Callable
from math import inf

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings

from crawler.core.errors import PageError, SitemillError, StoreError
from crawler.crawl.browser.chromium import Chromium, Tab, find_browser, first_line
from crawler.crawl.browser.resources import Resources
from crawler.crawl.browser.scripts import page_script
from crawler.crawl.browser.visit import Order, Rendering, Visit
from crawler.crawl.defaults import OWN
from crawler.crawl.frontier.requests import Requests
from crawler.crawl.middlewares.failures import Stopping
from crawler.crawl.options import number

#: The warnings of a page that has only its plain record, and of one that may lack a part.
FAILED, INCOMPLETE = "render-failed", "render-incomplete"

# A new tab costs as much as a page. But an old one has gathered memory, in the browser and in Playwright.
_VISITS_PER_TAB = 100
_IDLE_SECONDS = 15
_OPENING_SECONDS = 60


def render_mode(value: object) -> str:
    if (mode := str(value).strip().lower()) not in ("never", "auto", "always"):
        raise SitemillError(f"render must be never, auto or always, not {value!r}")
    return mode


def browser_path(settings: BaseSettings) -> str:
    return find_browser(settings["SITEMILL_BROWSER"])


class Renderer:
    def __init__(self, crawler: Crawler, requests: Requests, is_ending: Callable[[], bool] = lambda: False) -> None:
        settings = crawler.settings
        timeout, tabs = (settings.get(name, OWN[name]) for name in ("SITEMILL_RENDER_TIMEOUT", "SITEMILL_RENDER_TABS"))
        self._timeout = number("SITEMILL_RENDER_TIMEOUT", timeout, float) or inf
        self._max_tabs = max(1, number("SITEMILL_RENDER_TABS", tabs, int))
        self._path, self._user_agent = browser_path(settings), settings["USER_AGENT"]
        self._script = page_script(settings.getint("DOWNLOAD_MAXSIZE"))
        self._resources = Resources(crawler, requests, self._timeout / 2)
        self._is_ending = is_ending
        self._chromium: Chromium | None = None
        self._starting = asyncio.Lock()
        self._places = asyncio.Semaphore(self._max_tabs)
        self._busy = 0
        #: In the order in which they came free, each with the timer that closes it.
        self._idle: dict[Tab, asyncio.TimerHandle] = {}
        self._closing: set[asyncio.Task[None]] = set()
        crawler.signals.connect(self.close, signals.spider_closed)

    async def start(self) -> Chromium:
        async with self._starting:
            if self._chromium is None:
                await (chromium := Chromium()).start(self._path)
                self._chromium = chromium
            return self._chromium

    async def render(self, order: Order) -> Rendering:
        """Raise ``PageError`` if the page cannot be rendered, and another ``SitemillError`` if none can."""
        async with self._places:
            self._busy += 1
            try:
                try:
                    return await self._attempt(order)
                except _Mishap:
                    return await self._attempt(order)
            finally:
                self._busy -= 1

    async def _attempt(self, order: Order) -> Rendering:
        if self._is_ending():
            raise Stopping
        chromium, tab, visit = await self.start(), None, None
        try:
            tab = await asyncio.wait_for(self._tab_for(chromium, order.site), _OPENING_SECONDS)
            rendering = await (visit := Visit(tab, order, self._resources, self._timeout)).run()
        except Exception as error:
            if tab:
                self._discard(tab)
            if isinstance(error, Stopping | StoreError):
                raise
            if not (is_well := await chromium.is_well()) and self._chromium is chromium:
                await self.close()
            cause = first_line(error).removeprefix("Page.evaluate: ")
            raise (PageError if is_well and visit and visit.has_begun else _Mishap)(FAILED, cause) from None
        tab.visits += 1
        # A page that has left midway was never told to rest.
        if rendering.html is None or tab.visits >= _VISITS_PER_TAB or chromium is not self._chromium:
            self._discard(tab)
        else:
            self._idle[tab] = asyncio.get_running_loop().call_later(_IDLE_SECONDS, self._discard, tab)
        return rendering

    async def _tab_for(self, chromium: Chromium, site: str) -> Tab:
        if tab := next((tab for tab in reversed(self._idle) if tab.site == site), None):
            self._idle.pop(tab).cancel()
            return tab
        if self._busy + len(self._idle) > self._max_tabs:
            self._discard(next(iter(self._idle)))
        return await chromium.open(site, self._user_agent, self._script)

    def _discard(self, tab: Tab) -> None:
        if timer := self._idle.pop(tab, None):
            timer.cancel()
        self._closing.add(task := asyncio.ensure_future(tab.close()))
        task.add_done_callback(self._closing.discard)

    async def close(self) -> None:
        chromium, self._chromium = self._chromium, None
        while self._idle:
            self._idle.popitem()[1].cancel()
        if chromium:
            await chromium.close()
        await asyncio.gather(*self._closing)


class _Mishap(PageError):
    """The browser has failed, or the tab's last page has left it broken. This page gets another try."""
