"""Sends a login's cookies, and keeps the pages that ask to sign in out of the archive and the records."""

from contextlib import suppress
from functools import partial
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from crawler.core.documents.media import media_of
from crawler.core.dom.encoding import decode
from crawler.core.errors import PageError, StoreError
from crawler.core.reasons import SIGN_IN
from crawler.core.urls.actions import SIGNS_OUT, action_of
from crawler.core.urls.keys import Address, address
from crawler.crawl.extensions.run import Run
from crawler.crawl.frontier.requests import Requests, redirect_target
from crawler.crawl.login.session import Answer, Expired, Login
from crawler.crawl.meta import CACHED, REPLAYED, SITE, SUBRESOURCE, TASK
from crawler.crawl.middlewares.failures import Refusal, Stopping
from crawler.crawl.pages.responses import header
from crawler.crawl.shutdown import Shutdown
from crawler.store.ledger.queue import PAGE_KINDS
from crawler.store.warc.http import decode_body

# The request only tries the login. Its answer is put here.
_PROBE = "sitemill_probe"


def _login_of(crawler: Crawler) -> Login:
    login: Login | None = crawler.spider.login  # type: ignore[union-attr]
    if login is None:
        raise NotConfigured
    return login


def _is_fresh(response: Response) -> bool:
    return REPLAYED not in response.flags and CACHED not in response.flags


class CookiesMiddleware:
    """It comes after every wait, so a request has the latest cookies, and no other middleware sees any."""

    def __init__(self, login: Login) -> None:
        self._login = login

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(_login_of(crawler))

    def process_request(self, request: Request) -> None:
        if self._login.covers(request.url, request.meta.get(SITE, "")):
            # A page's script may sign out an idle reader. The gate has seen to the tasks.
            if TASK not in request.meta and action_of(request.url, has_login=True) == SIGNS_OUT:
                raise Refusal("action", SIGNS_OUT)
            pairs = "; ".join(cookie.pair for cookie in self._login.jar.cookies_for(request.url))
            request.headers["Cookie"] = pairs.encode("latin-1") or None

    def process_response(self, request: Request, response: Response) -> Response:
        if self._login.covers(request.url, request.meta.get(SITE, "")):
            for value in response.headers.getlist("Set-Cookie") if _is_fresh(response) else ():
                self._login.jar.receive(request.url, value.decode("latin-1"))
            request.headers["Cookie"] = None
            response.headers.pop("Set-Cookie", None)
        return response


class SignInMiddleware:
    def __init__(self, crawler: Crawler, login: Login, requests: Requests, shutdown: Shutdown, max_size: int) -> None:
        self._crawler, self._login, self._requests = crawler, login, requests
        self._shutdown, self._max_size = shutdown, max_size

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        login, run = _login_of(crawler), Run.of(crawler)
        return cls(crawler, login, crawler.spider.requests, run.shutdown, run.options.max_size)  # type: ignore[union-attr]

    async def process_response(self, request: Request, response: Response) -> Response:
        meta, link = request.meta, address(request.url, clean=False)
        if _PROBE in meta:
            meta[_PROBE].append(self._answer(response))
            raise Refusal(SIGN_IN)
        kind = meta[TASK].kind if TASK in meta else "page"
        is_page = kind in PAGE_KINDS and not (meta.get("dont_obey_robotstxt") or meta.get(SUBRESOURCE))
        is_watched = is_page and _is_fresh(response) and self._login.covers(request.url, meta.get(SITE, ""))
        if link and is_watched and not await self.admits(link, meta[SITE], self._answer(response), kind == "seed"):
            raise Refusal(SIGN_IN, passing=True)
        return response

    async def admits(self, link: Address, site: str, answer: Answer, is_seed: bool) -> bool:
        """If the login has expired, the run ends, and the page is left to the one that resumes it."""
        try:
            return await self._login.admits(link, site, answer, partial(self._probe, site), is_seed=is_seed)
        except Expired as error:
            self._shutdown.begin("start_error", str(error))
            raise Stopping from None

    async def _probe(self, site: str, link: Address) -> Answer | None:
        answers = list[Answer]()
        request = self._requests.build(link, site)
        request.meta.update({_PROBE: answers, "dont_cache": True})
        try:
            await self._crawler.engine.download_async(request)
        except (Stopping, StoreError):
            raise
        except Exception:
            return answers[0] if answers else None
        return None

    def _answer(self, response: Response) -> Answer:
        content_type = header(response, "Content-Type")
        with suppress(PageError):
            body, _ = decode_body(response.body, header(response, "Content-Encoding"), self._max_size)
            if media_of(content_type, body) == "page" and not redirect_target(response):
                return Answer(response.status, decode(body, content_type).text)
        return Answer(response.status, target=redirect_target(response))
