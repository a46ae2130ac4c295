"""Waits as long as a host asks, backs off while it fails, and gives up on it in the end."""

import asyncio
import logging
import re
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from time import monotonic
from typing import Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawler.core.reasons import UNANSWERED
from crawler.crawl.extensions.run import Run
from crawler.crawl.frontier.hosts import HostState
from crawler.crawl.meta import CACHED, DELAYED, HOST, REPLAYED, SENT, SUBRESOURCE
from crawler.crawl.middlewares.failures import Refusal, Stopping, name_failure
from crawler.crawl.shutdown import Shutdown

logger = logging.getLogger(__name__)

# Each failure in a row makes the pause this much longer than the usual delay. Twelve span two minutes at one second.
_BACKOFF = 1.4
_SHORTEST_DELAY = 0.1
_LONGEST_BACKOFF = 60.0
# A waiting request looks this often whether the crawl is ending.
_POLL = 0.2


class PolitenessMiddleware:
    def __init__(
        self, crawler: Crawler, shutdown: Shutdown | None = None, host_failures: int = 0, max_wait: float = 0
    ) -> None:
        self._crawler, self._shutdown, self._host_failures, self._max_wait = crawler, shutdown, host_failures, max_wait
        self._delay = crawler.settings.getfloat("DOWNLOAD_DELAY")
        self._failing = {int(code) for code in crawler.settings.getlist("RETRY_HTTP_CODES")}
        self._hosts: dict[str, HostState] = {}
        crawler.signals.connect(self._slow_down, signals.request_reached_downloader)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        # With no run, there is no end for which a host could be given up.
        run = crawler.get_extension(Run)
        return cls(crawler, run.shutdown, run.options.host_failures, run.options.max_wait) if run else cls(crawler)

    def state_of(self, host: str) -> HostState:
        return self._hosts.get(host) or self._hosts.setdefault(host, HostState())

    def delay(self, host: str) -> float:
        """Give the seconds between two requests. AutoThrottle and ``DOWNLOAD_SLOTS`` act on the downloader's slot."""
        slot = self._crawler.engine.downloader.slots.get(host)
        return max(slot.delay if slot else self._delay, self.state_of(host).crawl_delay)

    def set_crawl_delay(self, host: str, seconds: float) -> None:
        self.state_of(host).crawl_delay = seconds
        self._pause(host, seconds, "its Crawl-delay is")

    async def process_request(self, request: Request) -> None:
        request.meta.pop(SENT, None)
        host_state = self.state_of(request.meta.get(HOST, ""))
        is_part = request.meta.get(SUBRESOURCE)
        is_prompt = is_part and not host_state.crawl_delay
        while (wait := (host_state.paused_until if is_prompt else host_state.not_before) - monotonic()) > 0:
            if host_state.given_up:
                break
            if self._shutdown and (self._shutdown.has_begun if is_part else self._shutdown.is_near):
                raise Stopping
            request.meta[DELAYED] = True
            await asyncio.sleep(min(wait, _POLL))
        request.meta.pop(DELAYED, None)
        if self._shutdown and self._shutdown.is_near and not is_part:
            raise Stopping
        if host_state.given_up:
            raise Refusal("host-given-up", host_state.given_up, passing=True)
        # A request that waits here can be called off, and still heeds a Retry-After that arrives meanwhile.
        if not is_prompt:
            delay = host_state.crawl_delay if is_part else self.delay(request.meta.get(HOST, ""))
            host_state.not_before = monotonic() + delay
        request.meta[SENT] = not is_part

    def process_response(self, request: Request, response: Response) -> Response:
        if REPLAYED in response.flags or CACHED in response.flags or not (host := request.meta.get(HOST)):
            return response
        if request.meta.get(SENT) and response.status in self._failing:
            self._count_failure(host, f"HTTP {response.status}")
        elif request.meta.get(SENT):
            self.state_of(host).failures = 0
        if response.status in (429, 503) and (seconds := retry_after(response)):
            self._pause(host, seconds, "its Retry-After is")
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        if request.meta.get(SENT) and HOST in request.meta and (reason := name_failure(exception)[0]) in UNANSWERED:
            self._count_failure(request.meta[HOST], reason)

    def _count_failure(self, host: str, cause: str) -> None:
        host_state = self.state_of(host)
        host_state.failures += 1
        usual = max(self.delay(host), _SHORTEST_DELAY)
        pause = min(usual * _BACKOFF ** min(host_state.failures, 50), _LONGEST_BACKOFF)
        host_state.not_before = max(host_state.not_before, monotonic() + pause)
        if host_state.failures == self._host_failures:
            self._give_up(host, f"{host_state.failures} failures in a row, the last {cause}")

    def _pause(self, host: str, seconds: float, cause: str) -> None:
        if seconds > self._max_wait > 0:
            self._give_up(host, f"{cause} {seconds:.0f} seconds, which is above SITEMILL_MAX_WAIT")
        host_state = self.state_of(host)
        host_state.paused_until = max(host_state.paused_until, monotonic() + seconds)
        host_state.not_before = max(host_state.not_before, host_state.paused_until)

    def _give_up(self, host: str, cause: str) -> None:
        if not self.state_of(host).given_up:
            self.state_of(host).given_up = cause
            self._crawler.stats.inc_value("sitemill/hosts_given_up")
            logger.warning("Gave up on %s for this run: %s", host, cause)

    def _slow_down(self, request: Request) -> None:
        """Have the downloader keep the Crawl-delay too, since it is the last to hold a request."""
        if delay := self.state_of(request.meta.get(HOST, "")).crawl_delay:
            slot = self._crawler.engine.downloader.slots[request.meta["download_slot"]]
            slot.delay = max(slot.delay, delay)


def retry_after(response: Response) -> float:
    """Give the seconds to wait. A date is held against the server's own clock where it gives one."""
    value, sent = ((response.headers.get(name) or b"").decode("latin-1").strip() for name in ("Retry-After", "Date"))
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", value):
        return float(value)
    until = _moment(value)
    return max(0.0, (until - (_moment(sent) or datetime.now(UTC))).total_seconds()) if until else 0.0


def _moment(date: str) -> datetime | None:
    with suppress(ValueError, OverflowError):
        moment = parsedate_to_datetime(date)
        return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return None
