"""Takes one page through a tab: answers its requests, waits until it has settled, and gives its DOM."""

from __future__ import annotations

import asyncio
import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from math import inf
from typing import TYPE_CHECKING, Any

from crawler.core.urls.keys import Address, address
from crawler.core.urls.routes import routed_address, split_anchor
from crawler.crawl.browser.chromium import Tab
from crawler.crawl.browser.clock import Clock
from crawler.crawl.browser.resources import Download, Resources, reply
from crawler.crawl.browser.scripts import HANDLE

if TYPE_CHECKING:
    from playwright.async_api import Request

_LOADED = ("Script", "Stylesheet", "XHR", "Fetch", "Other")
_DATA = ("XHR", "Fetch")
_METHODS = ("GET", "HEAD", "POST")
# An unbundled app has a few hundred modules.
_MAX_REQUESTS = 1000
# A page may reload itself once it has stored something.
_MAX_LOADS = 3
# A path that has answered so often with no new text is being polled.
_POLLS = 5
# The rest of the time is for taking what the page has by then.
_SHARE_FOR_WAITING = 2 / 3
_POLL = 0.25
# A path that has stalled before may be a long poll, or may have recovered.
_STALL_SECONDS = 1.5


@dataclass(frozen=True, slots=True)
class Order:
    """A page to render."""

    link: Address
    site: str
    source: str
    content_type: str | None
    #: Whether what has failed a moment ago is to be asked for again.
    is_retry: bool = False
    #: The cookies that its scripts may read, each as ``name=value``.
    cookies: Sequence[str] = field(default=(), repr=False)


@dataclass(slots=True)
class Rendering:
    made_by: str
    #: ``None`` if the page has left before it settled.
    html: str | None = None
    #: Where the page has led, if to another.
    target: Address | None = None
    is_whole: bool = True
    #: The scripts and data that the page did not get, each with its reason.
    missing: dict[str, str] = field(default_factory=dict)
    #: Those that were answered with another error status.
    refused: dict[str, int] = field(default_factory=dict)


class Visit:
    def __init__(self, tab: Tab, order: Order, resources: Resources, timeout: float) -> None:
        self._tab, self._order, self._resources, self._timeout = tab, order, resources, timeout
        self._result = Rendering(tab.chromium.name)
        self._clock = Clock(self._is_held, tab.chromium.kill_gluttons)
        #: Whether the tab has got as far as this page, so that a failure is the page's own.
        self.has_begun = False
        self._is_exploring = False
        self._document_url: str | None = None
        self._loads = self._requests = 0
        self._downloads: dict[str, Download] = {}
        #: The requests that the page is taken to wait for, each until when, and how many there have been.
        self._pending: dict[Request, float] = {}
        self._awaited = 0
        self._answered = Counter[str]()
        self._news = asyncio.Event()
        self._ended: asyncio.Future[BaseException | None] = asyncio.get_running_loop().create_future()

    async def run(self) -> Rendering:
        tab = self._tab
        # The page's own events, unlike the browser's, are in order with the answers to our calls.
        listeners: dict[Any, Any] = {"request": self._sent, "requestfinished": self._done, "requestfailed": self._done}
        for event, listener in listeners.items():
            tab.page.on(event, listener)
        work = asyncio.ensure_future(self._work())
        work.add_done_callback(lambda _: None if work.cancelled() else self._end(work.exception()))
        try:
            if error := await self._clock.limit(asyncio.shield(self._ended), self._timeout):
                raise error
            return self._result
        finally:
            self._end()
            work.cancel()
            tab.chromium.answers.pop(tab.frame_id, None)
            for event, listener in listeners.items():
                tab.page.remove_listener(event, listener)

    def _end(self, error: BaseException | None = None) -> None:
        if not self._ended.done():
            self._ended.set_result(error)

    async def _work(self) -> None:
        page, url = self._tab.page, self._order.link.url
        if "#" in url and page.url.partition("#")[0] == url.partition("#")[0]:
            # A new fragment alone would leave the last page in place.
            await page.goto("about:blank", wait_until="commit", timeout=0)
        self._tab.chromium.answers[self._tab.frame_id] = self._answer
        await page.goto(url, wait_until="commit", timeout=0)
        self.has_begun, result = True, None
        while result is None:
            loads = self._loads
            try:
                await self._settle()
                self._is_exploring = True
                result = await page.evaluate(f"{HANDLE}.explore({json.dumps(self._time_left <= 0)})")
            except Exception as error:
                if self._loads == 1 or (self._loads == loads and "navigat" not in str(error)):
                    raise
        self._conclude(json.loads(result))

    async def _settle(self) -> None:
        """Return once the text and the network have been quiet together."""
        texts = None
        while self._time_left > 0:
            if any(until > self._clock.seconds for until in self._pending.values()):
                self._news.clear()
                try:
                    await asyncio.wait_for(self._news.wait(), _POLL)
                except TimeoutError:
                    # This fails if the tab has crashed.
                    await self._tab.page.evaluate("0")
                continue
            awaited, before = self._awaited, texts
            texts = await self._tab.page.evaluate(f"{HANDLE}.settle({json.dumps(1000 * self._time_left)})")
            if texts != before:
                self._answered.clear()
            if self._awaited == awaited:
                return

    @property
    def _time_left(self) -> float:
        return _SHARE_FOR_WAITING * self._timeout - self._clock.seconds

    def _is_held(self) -> bool:
        downloads = (self._downloads.get(request.url) for request in self._pending)
        return any(download and download.is_held for download in downloads)

    def _sent(self, request: Request) -> None:
        is_polling = self._answered[request.url.partition("?")[0]] >= _POLLS
        is_data = request.resource_type in ("xhr", "fetch")
        if request.resource_type in ("script", "stylesheet") or (is_data and not is_polling):
            is_suspect = is_data and self._resources.stalls(request.url)
            self._pending[request] = self._clock.seconds + _STALL_SECONDS if is_suspect else inf
            self._awaited += 1

    def _done(self, request: Request) -> None:
        if request in self._pending:
            del self._pending[request]
            self._answered[request.url.partition("?")[0]] += 1
            self._news.set()

    async def _answer(self, event: dict[str, Any]) -> dict[str, Any] | None:
        asked, kind, order = event["request"], event["resourceType"], self._order
        headers = {name.lower(): value for name, value in asked["headers"].items()}
        if kind == "Document":
            return self._navigate(asked)
        if asked["method"] == "OPTIONS" and "access-control-request-method" in headers:
            return _preflight(headers)
        link = address(asked["url"], clean=False)
        # An icon, a stream that never ends, or a guess at the next page.
        is_idle = headers.get("accept", "").startswith(("image/", "text/event-stream")) or "sec-purpose" in headers
        if not link or not self._loads or kind not in _LOADED or asked["method"] not in _METHODS or is_idle:
            return None
        self._requests += 1
        if self._requests > _MAX_REQUESTS:
            self._result.is_whole = False
            return None
        download = self._resources.get(link, event, order.link, order.site, is_retry=order.is_retry)
        self._downloads[asked["url"]] = download
        await download.wait(self._ended)
        if download.stop:
            self._end(download.stop)
        # Other hosts' scripts are mostly trackers, and those that get no answer are often blocked on purpose.
        is_needed = link.host == order.link.host or (kind in _DATA and download.reply)
        if download.failure and is_needed and not self._ended.done():
            self._result.missing[link.url] = download.failure
            self._result.is_whole &= not download.is_passing
        elif is_needed and download.reply and download.reply["responseCode"] >= 400:
            self._result.refused[link.url] = download.reply["responseCode"]
        return download.reply

    def _navigate(self, asked: dict[str, Any]) -> dict[str, Any] | None:
        """Give the page its own document. Where it would go from there is a redirect, and is not fetched here."""
        self._document_url = self._document_url or asked["url"]
        if self._is_exploring or asked["method"] != "GET":
            return None
        if asked["url"] == self._document_url and self._loads < _MAX_LOADS:
            self._loads += 1
            self._pending.clear()
            media_type = "application/xhtml+xml" if "xhtml" in (self._order.content_type or "") else "text/html"
            head = [("Content-Type", f"{media_type}; charset=utf-8"), ("Content-Security-Policy", "form-action 'none'")]
            head += (("Set-Cookie", f"{pair}; Path=/") for pair in self._order.cookies)
            return reply(200, head, self._order.source.encode(errors="replace"))
        target = routed_address(asked["url"] + asked.get("urlFragment", ""))
        if target and target.key != self._order.link.key and not target.is_file:
            self._result.target = target
            self._end()
        return None

    def _conclude(self, found: dict[str, Any]) -> None:
        self._result.html = str(found["html"])
        self._result.is_whole &= bool(found["isWhole"])
        own, target = (
            self._order.link,
            routed_address(split_anchor(found["url"])[0] if found["isAnchor"] else found["url"]),
        )
        # Apps keep their state in the query, and some a new key for each visit.
        is_anchor = found["isAnchor"] and split_anchor(own.url)[1]
        if target and target.key != own.key and (is_anchor or _place(target) != _place(own)):
            self._result.target = target


def _place(link: Address) -> list[str]:
    location, _, route = link.key.partition("#")
    return [part.partition("?")[0].rstrip("/") for part in (location, route)]


def _preflight(headers: dict[str, str]) -> dict[str, Any]:
    """A preflight protects cookies, and no other site gets ours. The answer itself must still allow the page."""
    allowed = {
        "Origin": headers.get("origin", "*"),
        "Methods": headers["access-control-request-method"],
        "Headers": headers.get("access-control-request-headers", ""),
        "Credentials": "true",
    }
    return reply(204, [(f"Access-Control-Allow-{name}", value) for name, value in allowed.items()])
