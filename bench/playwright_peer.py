"""The peer of ``bench.rendering``: scrapy-playwright, told what to wait for. It archives and extracts nothing.

python -m bench.playwright_peer OUT SEED BROWSER
"""

import sys

from scrapy import Request, Spider
from scrapy.crawler import AsyncCrawlerProcess
from scrapy_playwright.page import PageMethod


def rendered(url: str) -> Request:
    return Request(url, meta={"playwright": True, "playwright_page_methods": [PageMethod("wait_for_selector", "h1")]})


class Peer(Spider):
    name = "peer"

    async def start(self):
        yield rendered(self.seed)

    def parse(self, response):
        yield {"url": response.url, "text": " ".join(response.css("article ::text").getall())}
        yield from (rendered(response.urljoin(href)) for href in response.css("a::attr(href)").getall())


def main(out: str, seed: str, browser: str) -> None:
    process = AsyncCrawlerProcess(
        {
            "DOWNLOAD_HANDLERS": {"http": "scrapy_playwright.handler.ScrapyPlaywrightDownloadHandler"},
            "PLAYWRIGHT_LAUNCH_OPTIONS": {"executable_path": browser},
            "CONCURRENT_REQUESTS_PER_DOMAIN": 4,
            "DOWNLOAD_DELAY": 0,
            "FEEDS": {f"{out}/pages-1.jsonl": {"format": "jsonlines"}},
            "LOG_LEVEL": "ERROR",
            "REMOTE_CONTROL_ENABLED": False,
            "TELNETCONSOLE_ENABLED": False,
        }
    )
    process.crawl(Peer, seed=seed)
    process.start()


if __name__ == "__main__":
    main(*sys.argv[1:])
