"""The peer of the crawl benchmark: Scrapy, LinkExtractor, trafilatura and warcio, glued together as is usual."""

import json
from io import BytesIO
from pathlib import Path
from urllib.parse import urlsplit

import scrapy
import trafilatura
from scrapy.crawler import CrawlerProcess
from scrapy.linkextractors import LinkExtractor
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter


class Glued(scrapy.Spider):
    name = "glued"

    def __init__(self, seeds: list[str], out: Path) -> None:
        super().__init__()
        self.start_urls = seeds
        self.links = LinkExtractor(allow_domains=[urlsplit(seed).netloc for seed in seeds])
        out.mkdir()
        self.archive, self.records = (out / "archive.warc.gz").open("wb"), (out / "pages.jsonl").open("w")
        self.writer = WARCWriter(self.archive)

    def parse(self, response):
        fields = [(name.decode(), value.decode()) for name, values in response.headers.items() for value in values]
        head = StatusAndHeaders(f"{response.status} OK", fields, "HTTP/1.1")
        self.writer.write_record(
            self.writer.create_warc_record(response.url, "response", BytesIO(response.body), http_headers=head)
        )
        text = trafilatura.extract(response.text, url=response.url, include_comments=False)
        print(json.dumps({"url": response.url, "text": text}), file=self.records)
        yield from response.follow_all(self.links.extract_links(response))

    def closed(self, reason: str) -> None:
        self.archive.close()
        self.records.close()


if __name__ == "__main__":
    import sys

    process = CrawlerProcess(
        {
            "LOG_LEVEL": "ERROR",
            "DOWNLOAD_DELAY": 0,
            "CONCURRENT_REQUESTS_PER_DOMAIN": 16,
            "COOKIES_ENABLED": False,
            "TELNETCONSOLE_ENABLED": False,
            "REMOTE_CONTROL_ENABLED": False,
        }
    )
    process.crawl(Glued, sys.argv[2:], Path(sys.argv[1]))
    process.start()
