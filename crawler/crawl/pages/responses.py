"""Reads what a crawl needs from a response's head."""

from scrapy.http import Response

from crawler.core.urls.credentials import anonymous
from crawler.crawl.meta import CACHED, CAPTURE
from crawler.store.warc.http import Head

PAGE_STATUSES = (200, 203)


def header(response: Response, name: str) -> str:
    return (response.headers.get(name) or b"").decode("latin-1")


def has_capture(response: Response) -> bool:
    return CAPTURE in response.meta or CACHED in response.flags


def head_of(response: Response) -> Head:
    headers = ((name, value) for name, values in response.headers.items() for value in values)
    return Head(response.status, tuple((name.decode("latin-1"), value.decode("latin-1")) for name, value in headers))


def archived_url(url: str) -> str:
    return anonymous(url.partition("#")[0])
