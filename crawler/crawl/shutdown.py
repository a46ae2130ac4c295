"""Whether a run is coming to its end, and why."""

from scrapy.crawler import Crawler
from scrapy.utils.defer import deferred_from_coro


class Shutdown:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        #: The ``CLOSESPIDER_*`` limit that is reached. The spider then only finishes the pages that it has.
        self.limit: str | None = None
        #: Why the run has failed.
        self.error: str | None = None

    @property
    def has_begun(self) -> bool:
        """Whether the engine only waits for what is in flight. Scrapy has no signal for that."""
        engine = self._crawler.engine
        return not engine.running or bool(getattr(getattr(engine, "_slot", None), "closing", None))

    @property
    def is_near(self) -> bool:
        """Whether nothing more is to be fetched."""
        return self.has_begun or bool(self.limit)

    def begin(self, reason: str, error: str | None = None) -> None:
        if not self.has_begun:
            self.error = self.error or error
            deferred_from_coro(self._crawler.engine.close_spider_async(reason=reason))
