"""The routes of the service, and its life from the first connection to Ctrl-C."""

import asyncio
import logging
import os
import signal
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from http import HTTPStatus

from aiohttp import web
from aiohttp.typedefs import Handler
from scrapy.settings import Settings

from crawler.core.errors import PageError, SitemillError
from crawler.crawl.middlewares.on_demand import LONGEST_WAIT
from crawler.tools.service.access import check_access, is_loopback
from crawler.tools.service.extraction import Extractor
from crawler.tools.service.form import as_asked, form, read_fields
from crawler.tools.service.openapi import description
from crawler.tools.service.orders import read_json, read_order
from crawler.tools.service.running import Places, with_extractor
from crawler.tools.service.statuses import status_of
from crawler.tools.views import VIEWS

logger = logging.getLogger(__name__)

# A body that trickles in holds a place in the queue.
_BODY_SECONDS = 60
# For the requests in progress, after Ctrl-C. It is what Docker allows.
_GRACE_SECONDS = 10
_HEADERS = {
    "Content-Security-Policy": "frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    # With no-referrer, a browser would send the form with an Origin of null.
    "Referrer-Policy": "same-origin",
}
_ADVICE = {
    "unauthorized": {"WWW-Authenticate": 'Basic realm="Sitemill", charset="UTF-8"'},
    "busy": {"Retry-After": "1"},
    "host-busy": {"Retry-After": str(LONGEST_WAIT)},
}


@dataclass(frozen=True, slots=True)
class Service:
    bind: str
    port: int
    #: How many requests may be in progress, whether they run or wait.
    queue: int
    token: str = field(repr=False)
    profiles: list[str]


def serve(service: Service, settings: Settings, announce: Callable[[str], None]) -> None:
    """Serve until a signal comes. ``announce`` gets the URL once it can be used."""
    if not service.token and not is_loopback(service.bind):
        raise SitemillError(f"other machines could reach {service.bind!r}, so it needs a token: set SITEMILL_TOKEN")
    with_extractor(settings, service.profiles, partial(_run, service, announce))


async def _run(service: Service, announce: Callable[[str], None], extractor: Extractor) -> None:
    application = _Routes(service, extractor).application(extractor.options.max_size)
    # aiohttp waits as long again for the requests that it has then called off.
    runner = web.AppRunner(application, access_log=None, shutdown_timeout=_GRACE_SECONDS / 2)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, service.bind, service.port).start()
        except (OSError, UnicodeError) as error:
            cause = os.strerror(code) if (code := getattr(error, "errno", 0) or 0) > 0 else error
            raise SitemillError(f"cannot listen on {service.bind}, port {service.port}: {cause}") from None
        (host, port, *_), stop = runner.addresses[0], _stop_on_signal()
        announce(f"http://{f'[{host}]' if ':' in host else host}:{port}/")
        await stop.wait()
    finally:
        await runner.cleanup()


def _stop_on_signal() -> asyncio.Event:
    """Scrapy's own handler would close the downloader under the requests in progress. A second signal kills."""
    loop, stop = asyncio.get_running_loop(), asyncio.Event()

    def handle(number: int, frame: object) -> None:
        for name in signal.SIGINT, signal.SIGTERM:
            signal.signal(name, signal.SIG_DFL)
        loop.call_soon_threadsafe(stop.set)

    for name in signal.SIGINT, signal.SIGTERM:
        signal.signal(name, handle)
    return stop


class _Routes:
    def __init__(self, service: Service, extractor: Extractor) -> None:
        self._service, self._extractor, self._profiles = service, extractor, extractor.profiles
        # A file is also known by its path, which a list need not show.
        self._listed = list({source: name for name, source in self._profiles.items()}.values())
        self._places = Places(service.queue)

    def application(self, max_body: int) -> web.Application:
        application = web.Application(middlewares=[self._guarded], client_max_size=max_body)
        application.router.add_get("/", self._blank_form)
        application.router.add_post("/", self._filled_form)
        application.router.add_post("/distill", self._distill)
        application.router.add_get("/openapi.json", self._openapi)
        return application

    @web.middleware
    async def _guarded(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        try:
            check_access(request, self._service.token)
            response = await handler(request)
        except PageError as error:
            response = _failure(error.reason, error.detail or error.reason)
        except web.HTTPException as error:
            reason = HTTPStatus(error.status).phrase.lower().replace(" ", "-")
            response = _failure(reason, "there are POST /distill, GET / and GET /openapi.json", error.status)
            response.headers.update({name: value for name, value in error.headers.items() if name == "Allow"})
        except Exception:
            logger.exception("Error answering %s %s", request.method, request.path)
            response = _failure("internal-error", "the service's log has the cause")
        response.headers.extend(_HEADERS)
        return response

    async def _distill(self, request: web.Request) -> web.Response:
        with self._places.one():
            order = read_order(read_json(await _body(request)), self._profiles)
            answer = await self._extractor.answer(order)
        return web.Response(body=answer, content_type=VIEWS[order.view].media_type, charset="utf-8")

    async def _blank_form(self, request: web.Request) -> web.Response:
        return _html(form(self._listed))

    async def _filled_form(self, request: web.Request) -> web.Response:
        fields = None
        try:
            with self._places.one():
                fields = read_fields(await _body(request))
                answer = await self._extractor.answer(order := read_order(as_asked(fields), self._profiles))
        except PageError as error:
            return _html(form(self._listed, fields, cause=error.detail or error.reason), status_of(error.reason))
        return _html(answer.decode() if order.view == "report" else form(self._listed, fields, answer))

    async def _openapi(self, request: web.Request) -> web.Response:
        return web.json_response(description(self._profiles, has_token=bool(self._service.token)))


async def _body(request: web.Request) -> bytes:
    too_large = PageError("body-too-large", f"the body has more than {request.client_max_size} bytes")
    if (request.content_length or 0) > request.client_max_size > 0:
        raise too_large
    try:
        async with asyncio.timeout(_BODY_SECONDS):
            return await request.read()
    except web.HTTPRequestEntityTooLarge:
        raise too_large from None
    except TimeoutError:
        raise PageError("body-too-slow", f"the body took more than {_BODY_SECONDS} seconds") from None
    except (ConnectionError, web.RequestPayloadError):
        raise PageError("bad-request", "the body is cut short, or is not in the encoding that it names") from None


def _failure(reason: str, cause: str, status: int | None = None) -> web.Response:
    body = {"error": reason, "cause": cause}
    return web.json_response(body, status=status or status_of(reason), headers=_ADVICE.get(reason))


def _html(text: str, status: int = 200) -> web.Response:
    return web.Response(text=text, content_type="text/html", status=status)
