"""A crawl's manners for pages that are asked for one by one: somebody is waiting, and the run may never end."""

import asyncio
from math import ceil
from time import monotonic

from scrapy import Request
from scrapy.crawler import Crawler

from crawler.crawl.frontier.hosts import HostState
from crawler.crawl.meta import AS_ROBOT, HOST, SUBRESOURCE
from crawler.crawl.middlewares.failures import Refusal
from crawler.crawl.middlewares.politeness import PolitenessMiddleware
from crawler.crawl.middlewares.robots import KEPT_ORIGINS, RobotsMiddleware

#: Seconds, beyond the usual delay. Clients and proxies seldom wait for twice as long.
LONGEST_WAIT = 30


class OnDemandRobots(RobotsMiddleware):
    # The next request asks again. It waits its turn, so a failing host is still spared.
    failure_lifetime = 0

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._tries = 1

    async def process_request(self, request: Request) -> None:
        if self._obey and request.meta.get(AS_ROBOT):
            await super().process_request(request)


class OnDemandPoliteness(PolitenessMiddleware):
    """No host is given up. A request whose turn is too far off is refused instead."""

    def state_of(self, host: str) -> HostState:
        self._hosts[host] = state = self._hosts.pop(host, None) or HostState()
        # A Crawl-delay must be known for longer than the robots.txt that it came from.
        if len(self._hosts) > 10 * KEPT_ORIGINS:
            del self._hosts[next(iter(self._hosts))]
        return state

    async def process_request(self, request: Request) -> None:
        state, latest = self.state_of(request.meta.get(HOST, "")), monotonic() + self._delay + LONGEST_WAIT
        while not request.meta.get(SUBRESOURCE) and (wait := state.not_before - monotonic()) > 0:
            if state.not_before > latest:
                raise Refusal("host-busy", f"its host may be asked again in {ceil(min(wait, 1e9))} seconds")
            await asyncio.sleep(wait)
        await super().process_request(request)
