"""Scrapy's HTTP/1.1 handler with a tap on the wire. It keeps the heads as sent, and guards private addresses.

It reaches into Twisted's and Scrapy's private names. If the heads are not seen, the
capture middleware builds them from the response. If the guard cannot be put in place, the request fails.
"""

import re
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field
from io import BytesIO
from types import SimpleNamespace
from typing import Any

from scrapy import Request
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler, _LenientHTTPClientParser
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawler.core.errors import PageError
from crawler.crawl.frontier.privacy import is_public
from crawler.crawl.meta import PUBLIC_ONLY, RAW_HEADS
from crawler.crawl.middlewares.certificates import WildcardPolicy
from crawler.store.warc.captures import HEAD_SIZE
from crawler.store.warc.http import HEAD_END

_INTERIM = re.compile(rb"HTTP/[\d.]+ +1\d\d")
_HEADER_NAME = re.compile(rb"[\w!#$%&'*+.^`|~-]+")
# With any other value, a body ends when its connection does.
_FRAMING = {b"content-length": re.compile(rb"\d+(?:\s*,\s*\d+)*"), b"transfer-encoding": re.compile(rb"chunked")}
# Twisted keeps an idle connection for four minutes. Over many hosts, that uses up the process's file descriptors.
_IDLE_SECONDS = 5


@dataclass(slots=True)
class RawHeads:
    request_head: bytes | None = None
    response_head: bytes | None = None
    #: The addresses that the guard has refused.
    refused: list[str] = field(default_factory=list)
    is_too_long: bool = False


class RecordingHandler(HTTP11DownloadHandler):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._pool.cachedConnectionTimeout = _IDLE_SECONDS
        self._pool._factory = _tapped(self._pool._factory)
        if crawler.settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES"):
            self._contextFactory: Any = WildcardPolicy(self._contextFactory)

    async def download_request(self, request: Request) -> Response:
        request.meta[RAW_HEADS] = heads = RawHeads()
        guarded = bool(request.meta.get(PUBLIC_ONLY)) and not request.meta.get("proxy")
        # The pool is all that a request passes on its way to a connection, so each gets its own view of it.
        handler: Any = copy(self)
        handler._pool = _PoolView(self._pool, heads, guarded)
        try:
            return await HTTP11DownloadHandler.download_request(handler, request)
        except Exception:
            if heads.refused:
                raise PageError("private-address", f"its host is at {heads.refused[0]}") from None
            if heads.is_too_long:
                raise PageError("too-large", f"its headers have more than {HEAD_SIZE} bytes") from None
            raise


class _PoolView:
    persistent = True

    def __init__(self, pool: Any, heads: RawHeads, guarded: bool) -> None:
        self._pool, self._heads, self._guarded = pool, heads, guarded

    def getConnection(self, key: tuple[Any, ...], endpoint: Any) -> Any:
        if self._guarded:
            _guard(endpoint, self._heads)
        return self._pool.getConnection((*key, self._guarded), endpoint).addCallback(self._watch)

    def _watch(self, connection: Any) -> Any:
        def request(sent: Any) -> Any:
            sent.heads = self._heads
            with suppress(AttributeError, TypeError):
                head = BytesIO()
                length = sent.bodyProducer and b"Content-Length: %d\r\n" % sent.bodyProducer.length
                sent._writeHeaders(SimpleNamespace(writeSequence=head.writelines), length)
                self._heads.request_head = head.getvalue()
            return connection.request(sent)

        return SimpleNamespace(request=request)


class _BrowserParser(_LenientHTTPClientParser):
    """Takes the heads that a browser takes, where Twisted would hang up."""

    MAX_LENGTH = HEAD_SIZE

    def lineReceived(self, line: bytes) -> None:
        if self.state != "STATUS":
            super().lineReceived(line)
        elif words := line.split():
            super().lineReceived(b" ".join(words))

    def allHeadersReceived(self) -> None:
        """Twisted would send the next request to an HTTP/1.0 server that is hanging up, and then send it again."""
        said = b"".join(self.connHeaders.getRawHeaders(b"Connection", [])).lower()
        if self.response.version[1:] == (1, 0) and b"keep-alive" not in said:
            self.connHeaders.addRawHeader(b"Connection", b"close")
        super().allHeadersReceived()  # type: ignore[no-untyped-call]

    def headerReceived(self, name: bytes, value: bytes) -> None:
        name = name.strip().lower()
        if name == b"transfer-encoding":
            value = b"chunked" if b"chunked" in value.lower() else b""
        if _HEADER_NAME.fullmatch(name) and (name not in _FRAMING or _FRAMING[name].fullmatch(value)):
            super().headerReceived(name, value)  # type: ignore[no-untyped-call]


def _tapped(factory: Any) -> Any:
    """Make a protocol factory whose connections copy each response's head to the request's ``RawHeads``."""
    base: Any = type(factory(None, "").buildProtocol(None))

    class Protocol(base):  # type: ignore[misc]
        _heads: RawHeads | None = None
        _seen = b""

        def request(self, request: Any) -> Any:
            self._heads, self._seen = getattr(request, "heads", None), b""
            answer = super().request(request)
            self._parser.__class__ = _BrowserParser
            return answer

        def dataReceived(self, data: bytes) -> Any:
            if self._heads is not None:
                self._seen += data
                while (end := HEAD_END.search(self._seen)) and _INTERIM.match(self._seen):
                    self._seen = self._seen[end.end() :]
                if end or len(self._seen) > HEAD_SIZE:
                    self._heads.is_too_long = not end
                    self._heads.response_head = self._seen[: end.end()] if end else None
                    self._heads, self._seen = None, b""
            return super().dataReceived(data)

    class Factory(factory):  # type: ignore[misc]
        def buildProtocol(self, address: Any) -> Protocol:
            return Protocol(self._quiescentCallback)

    return Factory


def _guard(endpoint: Any, heads: RawHeads) -> None:
    """Filter the very lookup whose result is connected to, so that a name cannot change its address in between."""
    endpoint = getattr(endpoint, "_wrappedEndpoint", endpoint)
    resolver = endpoint._getNameResolverAndMaybeWarn(endpoint._reactor)

    def resolve(receiver: Any, *arguments: Any, **options: Any) -> Any:
        def found(address: Any) -> None:
            if is_public(address.host):
                receiver.addressResolved(address)
            else:
                heads.refused.append(address.host)

        view = SimpleNamespace(
            resolutionBegan=receiver.resolutionBegan,
            addressResolved=found,
            resolutionComplete=receiver.resolutionComplete,
        )
        return resolver.resolveHostName(view, *arguments, **options)

    endpoint._getNameResolverAndMaybeWarn = lambda reactor: SimpleNamespace(resolveHostName=resolve)
