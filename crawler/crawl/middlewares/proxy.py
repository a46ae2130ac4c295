"""Scrapy's proxy middleware passes over ``ALL_PROXY``, and speaks HTTP to a proxy of any kind."""

from scrapy import Request
from scrapy.downloadermiddlewares.httpproxy import HttpProxyMiddleware

from crawler.core.errors import SitemillError
from crawler.crawl.middlewares.failures import Refusal
from crawler.store.inputs.proxies import proxy_for


class ProxyMiddleware(HttpProxyMiddleware):
    def process_request(self, request: Request) -> None:  # type: ignore[override]
        try:
            if "proxy" not in request.meta:
                request.meta["proxy"] = proxy_for(request.url)
        except SitemillError as error:
            raise Refusal("connection-failed", str(error), passing=True) from None
        super().process_request(request)
