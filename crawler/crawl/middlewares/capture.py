"""Archives every exchange, and answers from the archive where the server need not be asked again."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from http import HTTPStatus
from ipaddress import ip_address
from typing import Self
from urllib.parse import urlsplit

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.httpcompression import ACCEPTED_ENCODINGS
from scrapy.exceptions import DownloadCancelledError, DownloadTimeoutError
from scrapy.http import Headers, Response
from scrapy.responsetypes import responsetypes

from crawler.core.documents.media import media_of
from crawler.core.errors import PageError
from crawler.core.metadata.rights import ROBOTS_TXT, TDMREP, Statement, header_statements
from crawler.crawl.extensions.run import Run
from crawler.crawl.meta import (
    ARCHIVED,
    CACHED,
    CAPTURE,
    FOR_SITEMAP,
    IN_FULL,
    LASTMOD,
    RAW_HEADS,
    REPLAYED,
    REQUESTED_BY,
    REUSE,
    VARIANT,
)
from crawler.crawl.middlewares.failures import Reserved
from crawler.crawl.middlewares.handler import RawHeads
from crawler.crawl.middlewares.redaction import REDACTED, Redactor
from crawler.crawl.middlewares.rights import RightsMiddleware
from crawler.crawl.options import Options
from crawler.crawl.pages.reservations import Reservations
from crawler.crawl.pages.responses import archived_url, head_of
from crawler.store.warc.archive import Archive, Earlier, Exchange
from crawler.store.warc.captures import Capture, captured_page, read_archived
from crawler.store.warc.http import decode_body

_EARLIER = "sitemill_earlier"
_CONDITIONS = (b"If-None-Match", b"If-Modified-Since")
# warcio, pywb and ReplayWeb.page cannot decode a body that is archived in zstd.
_OFFERED_BY_SCRAPY, _REPLAYABLE = b", ".join(ACCEPTED_ENCODINGS), b"gzip, deflate, br"
# The body is archived unchunked, so the head must not say that it is chunked.
_CHUNKED = re.compile(rb"^transfer-encoding:[^\n]*chunked[^\n]*\n", re.I | re.M)
_VARIES = re.compile(rb"\baccept(?!-)", re.I)
# A date with no time or zone may mean any moment up to this much later.
_VAGUE_DATE = timedelta(hours=36)


class CaptureMiddleware:
    def __init__(self, crawler: Crawler, archive: Archive, reservations: Reservations, options: Options) -> None:
        self._archive, self._reservations, self._options = archive, reservations, options
        self._crawler, self._stats = crawler, crawler.stats
        self._passing = {int(code) for code in crawler.settings.getlist("RETRY_HTTP_CODES")}
        self._redactor = Redactor(keeps_cookies=options.mode.has_login or crawler.settings.getbool("COOKIES_ENABLED"))
        # Another project's requests go out as they are. Their answers may hang on a login, or go to a browser.
        self._trusts_dates = options.mode.goes_online and not options.mode.rechecks
        # With Scrapy's cache on, a project expects its second run to need no network. That holds for siblings too.
        self._any_round = crawler.settings.getbool("HTTPCACHE_ENABLED") and not options.mode.goes_online

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        run = Run.of(crawler)
        return cls(crawler, run.store.archive, run.reservations, run.options)

    def process_request(self, request: Request) -> Response | None:
        if request.headers.get("Accept-Encoding") == _OFFERED_BY_SCRAPY:
            request.headers["Accept-Encoding"] = _REPLAYABLE
        # A redirect or a retry copies the meta and the headers of the request before it.
        for key in (RAW_HEADS, CAPTURE):
            request.meta.pop(key, None)
        if request.meta.pop(_EARLIER, None):
            for name in _CONDITIONS:
                request.headers.pop(name, None)
        if (capture := request.meta.get(ARCHIVED)) and (response := self._replay(request, capture, [REPLAYED])):
            request.meta[CAPTURE] = capture
            return response
        url = archived_url(request.url)
        if request.meta.get(VARIANT):
            return None
        if request.method != "GET" or any(name in request.headers for name in (*_CONDITIONS, b"Range")):
            return None
        if (earlier := self._archive.earlier(url)) is None:
            return None
        # A response that cannot be read back is fetched again in full.
        if (response := self._replay(request, earlier.capture, [REPLAYED])) is None:
            return None
        if _is_negotiated(request, response):
            return None
        reusable = request.meta.get(REUSE) and (earlier.current or self._any_round)
        is_dated = self._trusts_dates and earlier.status == 200
        if reusable or (is_dated and _before(request.meta.get(LASTMOD), earlier.confirmed_at)):
            request.meta[CAPTURE] = earlier.capture
            return response
        if earlier.status == 200:
            request.meta[_EARLIER] = earlier, response.replace(flags=[])
            for name, value in zip(_CONDITIONS, (earlier.etag, earlier.modified), strict=True):
                if value and is_dated and IN_FULL not in request.meta:
                    request.headers[name] = value.encode("latin-1")
        return None

    async def process_response(self, request: Request, response: Response) -> Response | Request:
        if not request.url.startswith("http"):
            return response
        earlier, copy = request.meta.get(_EARLIER) or (None, response)
        if earlier and self._reservations.are_read:
            # The same body under other statements of rights is no revisit.
            now, then = set(_statements(response)), set(_statements(copy))
            if response.status == 304 and not now <= then and IN_FULL not in request.meta:
                return request.replace(dont_filter=True, meta=request.meta | {IN_FULL: True})
            earlier = None if response.status != 304 and now != then else earlier
        if reserved := await self._reservation(request, copy if response.status == 304 else response):
            # The way to a robots.txt may end at a page.
            if request.meta.get("dont_obey_robotstxt"):
                return response
            raise reserved
        if REPLAYED in response.flags:
            return response
        truncated = self._truncation(response)
        if CACHED in response.flags:
            return response
        head = (request.meta.get(RAW_HEADS) or RawHeads()).response_head or _response_head(response)
        reusable = request.method == "GET" and response.status not in self._passing and response.status != 206
        reusable &= response.status != 304 or earlier is not None
        if REQUESTED_BY in request.meta and response.status != 304:
            # HTML that a script has fetched is archived as no page, and so cannot stand in for one.
            is_html = response.status == 200 and b"html" in (response.headers.get("Content-Type") or b"html").lower()
            reusable &= not (is_html or request.meta.get(VARIANT) or _is_negotiated(request, response))
        ip = None if response.ip_address is None or request.meta.get("proxy") else str(response.ip_address)
        request.meta[CAPTURE] = self._add(request, head, response.body, ip, truncated, reusable, earlier)
        if earlier:
            request.meta[_EARLIER] = earlier, None
        if response.status == 304 and (cookies := response.headers.getlist("Set-Cookie")):
            copy.headers.setlist("Set-Cookie", cookies)
        return copy if response.status == 304 else response

    async def _reservation(self, request: Request, response: Response) -> Reserved | None:
        """A header that a server puts on all its answers does not keep its sitemaps from being read."""
        if not self._reservations.obey or not 200 <= response.status < 300:
            return None
        head, url, body, options = head_of(response), archived_url(request.url), b"", self._options
        with suppress(PageError):
            body, _ = decode_body(response.body, head.joined("content-encoding"), options.max_any_size)
        page = captured_page(Capture("", 0, 0, None, url), head, body, options.max_elements)
        is_page = bool(body) and media_of(head.get("content-type"), body) == "page"
        is_side_request = request.meta.get("dont_obey_robotstxt") or request.meta.get(FOR_SITEMAP)
        if url.endswith((ROBOTS_TXT, TDMREP)) or (is_side_request and not is_page):
            return None
        if not is_side_request and (rights := self._crawler.get_downloader_middleware(RightsMiddleware)):
            await rights.archive_licences(self._reservations.of_answer(page), request)
        objection = self._reservations.objection_to(page)
        return Reserved(objection, page if is_page else None) if objection else None

    def _truncation(self, response: Response) -> str | None:
        """Say why a body is not whole. Scrapy decompresses as much as there is, and does not flag what ends early."""
        if "download_stopped" in response.flags:
            return "length"
        if "dataloss" in response.flags:
            return "disconnect"
        codings = b",".join(response.headers.getlist("Content-Encoding")).decode("latin-1")
        with suppress(PageError):
            if response.status == 200 and not decode_body(response.body, codings, self._options.max_size)[1]:
                response.flags.append("dataloss")
                return "unspecified"
        return None

    def process_exception(self, request: Request, exception: Exception) -> None:
        """Keep the head of a response whose body was too large or too slow."""
        heads = request.meta.pop(RAW_HEADS, None)
        if heads and heads.response_head and isinstance(exception, DownloadCancelledError | DownloadTimeoutError):
            request.meta[RAW_HEADS] = heads
            cause = "time" if isinstance(exception, DownloadTimeoutError) else "length"
            self._add(request, heads.response_head, b"", None, cause, False, None)

    def _add(
        self,
        request: Request,
        head: bytes,
        body: bytes,
        ip: str | None,
        truncated: str | None,
        reusable: bool,
        earlier: Earlier | None,
    ) -> Capture:
        sent = (request.meta.pop(RAW_HEADS, None) or RawHeads()).request_head or _request_head(request)
        sent, head = self._redactor.heads(sent, head)
        self._stats.inc_value("sitemill/responses")
        exchange = Exchange(archived_url(request.url), sent, _CHUNKED.sub(b"", head), body, ip, truncated, reusable)
        if page := request.meta.get(REQUESTED_BY):
            exchange = replace(exchange, requested_by=page, request_body=request.body)
        return self._archive.add_exchange(exchange, earlier)

    def _replay(self, request: Request, capture: Capture, flags: list[str]) -> Response | None:
        try:
            archived = read_archived(self._options.out, capture, max_size=0)
        except PageError:
            return None
        headers = Headers()
        for name, value in archived.head.headers:
            if value != REDACTED:
                headers.appendlist(name.encode("latin-1"), value.encode("latin-1"))
        cls = responsetypes.from_args(headers=headers, url=request.url, body=archived.body)
        ip = ip_address(capture.ip) if capture.ip else None
        return cls(
            request.url,
            status=archived.head.status or 200,
            headers=headers,
            body=archived.body,
            flags=[*flags, "dataloss"] if "truncated" in archived.warnings else flags,
            ip_address=ip,
        )


def _statements(response: Response) -> Iterator[Statement]:
    return header_statements(head_of(response).headers, response.url)


def _is_negotiated(request: Request, response: Response) -> bool:
    """A script accepts other types than the crawler does, so one URL may give them different things."""
    return REQUESTED_BY in request.meta and any(map(_VARIES.search, response.headers.getlist("Vary")))


def _before(lastmod: str | None, moment: str) -> bool:
    with suppress(ValueError, OverflowError):
        changed = datetime.fromisoformat(lastmod or "")
        changed = changed if changed.tzinfo else changed.replace(tzinfo=UTC) + _VAGUE_DATE
        return changed < datetime.fromisoformat(moment)
    return False


def _response_head(response: Response) -> bytes:
    phrase = next((status.phrase for status in HTTPStatus if status == response.status), "")
    return _head(f"HTTP/1.1 {response.status} {phrase}", response.headers)


def _request_head(request: Request) -> bytes:
    url = urlsplit(archived_url(request.url))
    path = (url.path or "/") + (url.query and f"?{url.query}")
    return _head(f"{request.method} {path} HTTP/1.1", Headers({b"Host": url.netloc, **request.headers}))


def _head(first_line: str, headers: Headers) -> bytes:
    lines = (b"%s: %s" % (name, value) for name, values in headers.items() for value in values)
    return b"\r\n".join([first_line.encode(), *lines, b"", b""])
