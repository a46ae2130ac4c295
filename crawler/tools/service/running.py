"""Starts a crawl's downloader and workers for callers who are not the operator, whichever protocol they speak."""

import sys
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, redirect_stdout

from scrapy import Spider
from scrapy.settings import Settings

from crawler.core.errors import PageError
from crawler.crawl import defaults
from crawler.crawl.fetching import Fetcher, with_network
from crawler.crawl.logs import install_filters, quieten_scrapy
from crawler.crawl.options import Options
from crawler.tools.service.extraction import Extractor
from crawler.tools.service.orders import offered_profiles

_SETTINGS = {
    # A proxy looks names up itself, so the guard for private addresses could not see where they lead.
    "HTTPPROXY_ENABLED": False,
    "DOWNLOAD_WARNSIZE": 0,
    "LOGSTATS_INTERVAL": 0,
    "STATS_DUMP": False,
}


def with_extractor(settings: Settings, named: list[str], work: Callable[[Extractor], Awaitable[None]]) -> None:
    """``named`` are the operator's own profiles. What their steps print as they load is not for the callers."""
    settings = settings.copy()
    settings.setdict(defaults.OWN | _SETTINGS, "addon")
    defaults.give_scrapy_defaults(settings)
    with redirect_stdout(sys.stderr):
        options, profiles = Options.read(Spider("serve"), settings), offered_profiles(named)
    # Only the page that is asked for may be as large as a document.
    settings.set("DOWNLOAD_MAXSIZE", options.max_size, "cmdline")
    install_filters()
    quieten_scrapy()

    async def run(fetcher: Fetcher) -> None:
        with redirect_stdout(sys.stderr):
            extractor = Extractor(fetcher, options, profiles)
        try:
            await work(extractor)
        finally:
            await extractor.close()

    with_network(settings, run)


class Places:
    """Counts the requests in progress, whether they run or wait."""

    def __init__(self, size: int) -> None:
        self._size, self._taken = size, 0

    @contextmanager
    def one(self) -> Iterator[None]:
        if self._taken >= self._size:
            raise PageError("busy", f"the queue of {self._size} is full: try again shortly")
        self._taken += 1
        try:
            yield
        finally:
            self._taken -= 1
