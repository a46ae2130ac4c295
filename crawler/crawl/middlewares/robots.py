"""robots.txt by RFC 9309. Scrapy's own lets requests race past it, and takes a 5xx for "allow all"."""

import asyncio
from collections import OrderedDict
from dataclasses import dataclass
from time import monotonic
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawler.core.dom.encoding import decode
from crawler.core.errors import StoreError
from crawler.core.reasons import UNANSWERED
from crawler.core.urls.keys import address
from crawler.crawl.frontier.requests import Requests, redirect_target, tries_allowed
from crawler.crawl.frontier.robots_txt import RobotsTxt, product_token, read_robots_txt
from crawler.crawl.meta import HOST, SITE, SUBRESOURCE
from crawler.crawl.middlewares.failures import Refusal, Stopping, name_failure
from crawler.crawl.middlewares.politeness import PolitenessMiddleware

#: The signal that a robots.txt has been read. Its arguments are ``sitemaps`` and the ``request`` that needed it.
sitemaps_found = object()

# The RFC asks for at least 500 KiB and five redirects, and for a new copy each day.
_MAX_SIZE = 512 * 1024
_MAX_REDIRECTS = 5
LIFETIME = 24 * 3600
# Twice the number of hosts that are crawled at once.
KEPT_ORIGINS = 1000


@dataclass(frozen=True, slots=True)
class _Verdict:
    rules: RobotsTxt | None
    expires: float
    #: Why nothing may be fetched, as the arguments of a ``Refusal``.
    failure: tuple[str, str] | None = None


class RobotsMiddleware:
    """With ``ROBOTSTXT_OBEY`` off, the file is still read for its sitemaps."""

    #: Seconds until a file that could not be had is asked for again.
    failure_lifetime = 600

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._obey = crawler.settings.getbool("ROBOTSTXT_OBEY")
        self._token = product_token(crawler.settings)
        self._tries = tries_allowed(crawler.settings) if self._obey else 1
        self._verdicts: OrderedDict[str, asyncio.Future[_Verdict]] = OrderedDict()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        if request.meta.get("dont_obey_robotstxt"):
            return
        verdict = await self._verdict(request)
        if self._obey and verdict.failure:
            raise Refusal(*verdict.failure, passing=verdict.failure[0] != "private-address")
        if self._obey and verdict.rules and not verdict.rules.allows(request.url):
            raise Refusal("robots", f"disallowed by {_origin(request)}/robots.txt")

    async def rules_for(self, request: Request) -> RobotsTxt | None:
        return (await self._verdict(request)).rules

    async def _verdict(self, request: Request) -> _Verdict:
        origin = _origin(request)
        pending = self._verdicts.pop(origin, None)
        if pending is None or (pending.done() and (pending.exception() or pending.result().expires < monotonic())):
            pending = asyncio.ensure_future(self._read(origin, request))
        self._verdicts[origin] = pending
        if len(self._verdicts) > KEPT_ORIGINS:
            self._verdicts.popitem(last=False)
        return await pending

    async def _read(self, origin: str, request: Request) -> _Verdict:
        for _ in range(self._tries):
            try:
                response = await self.download(f"{origin}/robots.txt", request)
            except (Stopping, StoreError):
                raise
            except Exception as error:
                failure = name_failure(error)
                if failure[0] == "tls-failed" or failure[0] not in UNANSWERED:
                    break
                continue
            if response.status < 500 and response.status != 429:
                rules = self._rules(response.body, request) if 200 <= response.status < 300 else None
                if "dataloss" not in response.flags:
                    return _Verdict(rules, monotonic() + LIFETIME)
            failure = "robots-unreachable", f"{origin}/robots.txt gave HTTP {response.status}"
        return _Verdict(None, monotonic() + self.failure_lifetime, failure)

    async def download(self, url: str, request: Request) -> Response:
        """Fetch a file that speaks for the site of a request, and follow its redirects."""
        requests: Requests = self._crawler.spider.requests  # type: ignore[union-attr]
        link = address(url)
        # A page in the browser waits for this.
        haste = {key: request.meta[key] for key in (SUBRESOURCE, "download_timeout") if key in request.meta}
        for _ in range(1 + _MAX_REDIRECTS):
            assert link is not None
            hop = requests.build(link, request.meta.get(SITE, ""), dont_obey_robotstxt=True, **haste)
            response = await self._crawler.engine.download_async(hop)
            if (link := redirect_target(response)) is None:
                break
        return response

    def _rules(self, body: bytes, request: Request) -> RobotsTxt:
        if len(body) > _MAX_SIZE:
            # Half a rule would say something else than the whole.
            body = body[: body.rfind(b"\n", 0, _MAX_SIZE) + 1]
        rules = read_robots_txt(decode(body, "text/plain; charset=utf-8").text, self._token)
        manners = self._crawler.get_downloader_middleware(PolitenessMiddleware)
        if self._obey and manners and rules.crawl_delay:
            manners.set_crawl_delay(request.meta.get(HOST, ""), rules.crawl_delay)
        self._crawler.signals.send_catch_log(sitemaps_found, sitemaps=rules.sitemaps, request=request)
        return rules


def _origin(request: Request) -> str:
    return "/".join(request.url.split("/", 3)[:3])
