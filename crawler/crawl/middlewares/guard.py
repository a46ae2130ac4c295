"""Only our own download handler guards private addresses. With another, nothing that needs the guard is fetched."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings
from scrapy.utils.misc import load_object

from crawler.crawl.meta import PUBLIC_ONLY
from crawler.crawl.middlewares.failures import Refusal
from crawler.crawl.middlewares.handler import RecordingHandler


def unguarded_schemes(settings: BaseSettings) -> list[str]:
    handlers = settings.getwithbase("DOWNLOAD_HANDLERS")
    classes = {scheme: load_object(handlers[scheme]) for scheme in ("http", "https") if handlers[scheme]}
    return [scheme for scheme, cls in classes.items() if RecordingHandler not in getattr(cls, "__mro__", ())]


class GuardMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        self._unguarded = unguarded_schemes(crawler.settings)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_request(self, request: Request) -> None:
        needs_guard = request.meta.get(PUBLIC_ONLY) and not request.meta.get("proxy")
        if needs_guard and request.url.partition(":")[0] in self._unguarded:
            raise Refusal("private-address", "the handler in DOWNLOAD_HANDLERS cannot check its address")
