"""Fetches a page's scripts, styles and data through Scrapy's downloader, once for a site."""

import asyncio
import logging
import re
from base64 import b64decode, b64encode
from collections import OrderedDict
from dataclasses import dataclass, field
from math import inf
from time import monotonic
from typing import Any
from weakref import WeakValueDictionary

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawler.core.dom.encoding import decode
from crawler.core.errors import StoreError
from crawler.core.reasons import UNANSWERED
from crawler.core.urls.keys import Address
from crawler.crawl.browser.clock import Clock
from crawler.crawl.frontier.privacy import has_private_name
from crawler.crawl.frontier.requests import Requests, tries_allowed
from crawler.crawl.meta import DELAYED, REQUESTED_BY, REUSE, SUBRESOURCE, VARIANT
from crawler.crawl.middlewares.failures import Refusal, Stopping, name_failure

logger = logging.getLogger(__name__)

# What has left memory is read back from the archive.
_CACHE_SIZE = 32 * 1024 * 1024
_ENTRY_SIZE = 4096
_FAILURE_LIFETIME = 30
_RETRY_PAUSE = 0.25
_REMEMBERED = 1000
# Scrapy sets these, or they say what this browser happens to be or to have.
_UNSENT = re.compile(r"accept-(?:enc|lang)|cache-control|content-length|cookie|host$|if-|pragma|proxy-|sec-|user-agent")
# These differ with each request, and change no answer.
_INCIDENTAL = ("referer", "sentry-trace", "baggage", "traceparent", "tracestate", "x-request-id", "x-correlation-id")
_USUAL_ACCEPTS = ("*/*", "text/css,*/*;q=0.1")
# These speak of the transfer, or would have the browser keep or send something.
_KEPT_BACK = {"alt-svc", "cache-control", "connection", "content-encoding", "content-length", "expires", "pragma"}
_KEPT_BACK |= {"clear-site-data", "nel", "report-to", "set-cookie", "transfer-encoding"}


class _Gate(asyncio.Semaphore):
    """Bounds a host's open requests. Unlike those in Scrapy's queue, one that waits here can be called off."""

    #: Whether its last request got no answer in time. Waiting is then the host's doing, and not our manners'.
    is_jammed = False


@dataclass(slots=True)
class Download:
    request: Request
    gate: _Gate
    #: Until it is sent, a future for each page that has asked for it, which is done when that page is.
    askers: list[asyncio.Future[Any]] | None = field(default_factory=list)
    done: asyncio.Event = field(default_factory=asyncio.Event)
    #: For ``Fetch.fulfillRequest``, if there is an answer.
    reply: dict[str, Any] | None = None
    #: Why there is no good answer, and whether another time there might be.
    failure: str | None = None
    is_passing: bool = False
    #: What has stopped it and must stop its page: the end of the crawl, or a full disk.
    stop: Exception | None = None
    expires: float = inf
    size: int = _ENTRY_SIZE

    @property
    def is_held(self) -> bool:
        return not self.gate.is_jammed if self.askers is not None else bool(self.request.meta.get(DELAYED))

    async def wait(self, page_end: asyncio.Future[Any]) -> None:
        if self.askers is not None:
            self.askers.append(page_end)
        await self.done.wait()


class Resources:
    def __init__(self, crawler: Crawler, requests: Requests, timeout: float) -> None:
        self._crawler, self._requests, self._timeout = crawler, requests, timeout
        self._failing = {int(code) for code in crawler.settings.getlist("RETRY_HTTP_CODES")}
        self._kept_back = _KEPT_BACK - ({"set-cookie"} if crawler.settings.getbool("COOKIES_ENABLED") else set())
        self._downloads: OrderedDict[tuple[object, ...], Download] = OrderedDict()
        self._size = 0
        self._tasks: set[asyncio.Task[None]] = set()
        self._stalling: set[str] = set()
        self._gates: WeakValueDictionary[tuple[str, bool], _Gate] = WeakValueDictionary()
        self._per_host = max(1, crawler.settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN"))

    def get(self, link: Address, event: dict[str, Any], page: Address, site: str, *, is_retry: bool) -> Download:
        """Start the download for a paused request, unless the site has asked for the same before."""
        asked = event["request"]
        body = b"".join(b64decode(entry.get("bytes", "")) for entry in asked.get("postDataEntries", ()))
        headers = {name.lower(): value for name, value in asked["headers"].items()}
        headers = {name: v for name, v in headers.items() if not _UNSENT.match(name)}
        usual = {("origin", "/".join(link.url.split("/", 3)[:3])), *(("accept", value) for value in _USUAL_ACCEPTS)}
        unusual = frozenset(header for header in headers.items() if header[0] not in _INCIDENTAL) - usual
        key = site, asked["method"], link.url, body, unusual
        known = self._downloads.get(key)
        if known and known.expires > monotonic() and not (is_retry and known.is_passing):
            self._downloads.move_to_end(key)
            return known
        request = self._build(link, page, site, is_variant=bool(unusual)).replace(method=asked["method"], body=body)
        request.headers.update(headers)
        self._size += _ENTRY_SIZE - (self._downloads.pop(key).size if known else 0)
        self._downloads[key] = download = Download(
            request, self._gates.setdefault((link.host, self.stalls(link.url)), _Gate(self._per_host))
        )
        self._tasks.add(task := asyncio.ensure_future(self._fetch(key, download, link, site, event["resourceType"])))
        task.add_done_callback(self._tasks.discard)
        return download

    def stalls(self, url: str) -> bool:
        """Tell whether the last request to this path got no answer in time, as a long poll does not."""
        return url.partition("?")[0] in self._stalling

    def _build(self, link: Address, page: Address, site: str, *, is_variant: bool) -> Request:
        meta: dict[str, Any] = {REUSE: True, SUBRESOURCE: True, REQUESTED_BY: page.url, VARIANT: is_variant}
        if self._timeout < inf:
            meta["download_timeout"] = min(self._timeout, self._crawler.settings.getfloat("DOWNLOAD_TIMEOUT"))
        # One site's script may not use the login of another.
        is_foreign = link.host not in (page.host, site)
        request = self._requests.build(link, site, is_anonymous=is_foreign, autothrottle_dont_adjust_delay=True, **meta)
        # A browser loads a page's parts together, so they have a slot with no delay, for both of a host's gates.
        slots, slot = self._crawler.engine.downloader.per_slot_settings, request.meta["download_slot"]
        request.meta["download_slot"] = f"{slot} subresources"
        slots[request.meta["download_slot"]] = {"concurrency": 2 * self._per_host} | slots.get(slot, {}) | {"delay": 0}
        return request

    async def _fetch(self, key: tuple[object, ...], download: Download, link: Address, site: str, kind: str) -> None:
        try:
            # The guard judges connections, and the archive would answer without one.
            if has_private_name(link.host) and not self._requests.may_be_private(link.host, site):
                raise Refusal("private-address")
            response = await Clock(lambda: download.is_held).limit(self._send(download), self._timeout)
            if response is None:
                return
            download.gate.is_jammed = False
            self._stalling.discard(link.url.partition("?")[0])
            download.is_passing = self._has_failed(response)
            download.failure = f"http-{response.status}" if download.is_passing else None
            if "dataloss" in response.flags:
                download.failure = "truncated"
            else:
                download.reply = self._reply(response, kind, is_lasting=not download.is_passing)
        except (Stopping, StoreError) as error:
            download.stop = error
        except Exception as error:
            download.failure = "timeout" if isinstance(error, TimeoutError) else name_failure(error)[0]
            download.is_passing = download.failure in UNANSWERED or getattr(error, "passing", False)
            download.gate.is_jammed = download.failure == "timeout"
            if download.failure == "timeout" and len(self._stalling) < _REMEMBERED:
                self._stalling.add(link.url.partition("?")[0])
        finally:
            download.askers = None
            download.done.set()
        if download.failure:
            logger.debug("A page does not get %s: %s", link.url, download.failure)
        if download.is_passing:
            download.expires = monotonic() + _FAILURE_LIFETIME
        if self._downloads.get(key) is download:
            download.size += len(download.reply["body"] if download.reply else "") + len(download.request.body)
            self._size += download.size - _ENTRY_SIZE
        while self._size > _CACHE_SIZE:
            self._size -= self._downloads.popitem(last=False)[1].size

    async def _send(self, download: Download) -> Response | None:
        """Give ``None`` if no page waits for the answer any more."""
        async with download.gate:
            askers, download.askers = download.askers, None
            if askers and all(asker.done() for asker in askers):
                download.expires = 0
                return None
            return await self._try(download.request)

    async def _try(self, request: Request) -> Response:
        """A POST may change something, so only a GET is sent again."""
        engine = self._crawler.engine
        for attempt in range(1, tries_allowed(self._crawler.settings) if request.method == "GET" else 1):
            try:
                if not self._has_failed(response := await _sheltered(engine.download_async(request))):
                    return response
            except Exception as error:
                if isinstance(error, Refusal | StoreError) or name_failure(error)[0] != "connection-failed":
                    raise
            await asyncio.sleep(attempt * _RETRY_PAUSE)
        return await _sheltered(engine.download_async(request))

    def _has_failed(self, response: Response) -> bool:
        return response.status in self._failing or "dataloss" in response.flags

    def _reply(self, response: Response, kind: str, *, is_lasting: bool) -> dict[str, Any]:
        headers = [
            (name.decode("latin-1").lower(), value.decode("latin-1"))
            for name, values in response.headers.items()
            for value in values
        ]
        headers, body = [header for header in headers if header[0] not in self._kept_back], response.body
        content_type = dict(headers).get("content-type", "")
        if kind == "Script" and "charset" not in content_type.lower() and not body.isascii():
            # It would be read in its page's encoding, and each page is given to the browser in UTF-8.
            body = body if (decoded := decode(body)).encoding.startswith("utf") else decoded.text.encode()
        # The tab then keeps a script from page to page, and need not be sent it again.
        lasting = [("cache-control", "max-age=86400")] if is_lasting else []
        return reply(response.status, [*headers, *lasting], body)


def reply(status: int, headers: list[tuple[str, str]], body: bytes = b"") -> dict[str, Any]:
    return {
        "responseCode": status,
        "responsePhrase": "OK" if status == 200 else "Status",
        "responseHeaders": [{"name": name, "value": value} for name, value in headers],
        "body": b64encode(body).decode(),
    }


async def _sheltered(download: Any) -> Response:
    """Scrapy's downloads cannot be cancelled. One that we give up runs on, until its own timeout."""
    task: asyncio.Task[Response] = asyncio.ensure_future(download)
    task.add_done_callback(lambda task: task.cancelled() or task.exception())
    return await asyncio.shield(task)
