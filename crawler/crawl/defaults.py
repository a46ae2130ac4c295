"""The settings that the add-on gives. ``docs/settings.md`` describes them."""

from typing import Any

from scrapy.settings import BaseSettings

from crawler.core.documents.conversion import MAX_DOCUMENT_SIZE
from crawler.core.dom.parsed import MAX_ELEMENTS
from crawler.core.version import VERSION
from crawler.store.warc.captures import MAX_SIZE

USER_AGENT = f"Sitemill/{VERSION} (text corpus crawler)"

OWN: dict[str, Any] = {
    "SITEMILL_OUTPUT_ROOT": None,
    "SITEMILL_UPLOAD": None,
    "SITEMILL_WORKERS": None,
    "SITEMILL_SIBLINGS": 5,
    "SITEMILL_OBEY_ROBOTS_META": False,
    "SITEMILL_PRIVATE_HOSTS": [],
    "SITEMILL_HOST_FAILURES": 12,
    "SITEMILL_MAX_WAIT": 900,
    "SITEMILL_TRAP_PAGES": 50,
    "SITEMILL_MAX_ELEMENTS": MAX_ELEMENTS,
    # The sitemap protocol allows 50 MB.
    "SITEMILL_MAX_SITEMAP_SIZE": 64 * 1024 * 1024,
    "SITEMILL_MAX_DOCUMENT_SIZE": MAX_DOCUMENT_SIZE,
    "SITEMILL_DOCUMENT_MEMORY": 2 * 1024 * 1024 * 1024,
    "SITEMILL_PAGE_TIMEOUT": 60,
    # The size that the WARC standard recommends.
    "SITEMILL_PART_SIZE": 1_000_000_000,
    "SITEMILL_COMPRESS": False,
    "SITEMILL_TIMINGS": False,
    "SITEMILL_ACCEPT_LOSSES": False,
    "SITEMILL_SEPARATE_RECORDS": False,
    "SITEMILL_BROWSER": None,
    "SITEMILL_RENDER_TABS": 4,
    "SITEMILL_RENDER_TIMEOUT": 30,
}

#: For Sitemill's own spiders only. Another project's spiders keep the behaviour that they were written for.
SCRAPY: dict[str, Any] = {
    # Manners.
    "USER_AGENT": USER_AGENT,
    "ROBOTSTXT_OBEY": True,
    "DOWNLOAD_DELAY": 1.0,
    "DOWNLOAD_DELAY_JITTER": 0.0,
    "CONCURRENT_REQUESTS_PER_DOMAIN": 4,
    "CONCURRENT_REQUESTS": 128,
    "RETRY_TIMES": 3,
    # Asking for English would get a corpus in another language translated.
    "DEFAULT_REQUEST_HEADERS": {"Accept-Language": "*"},
    # Safety.
    "DOWNLOAD_VERIFY_CERTIFICATES": True,
    "DOWNLOAD_MAXSIZE": MAX_SIZE,
    "DOWNLOAD_TIMEOUT": 120,
    "DOWNLOAD_FAIL_ON_DATALOSS": False,
    "COOKIES_ENABLED": False,
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
    # The frontier orders the requests and bounds the pages in flight, so Scrapy need do neither.
    "SCHEDULER_PRIORITY_QUEUE": "scrapy.pqueues.ScrapyPriorityQueue",
    "SCRAPER_SLOT_MAX_ACTIVE_SIZE": 128 * 1024 * 1024,
    # Scrapy starts this many tasks for each response, which has one item.
    "CONCURRENT_ITEMS": 1,
    "FEED_EXPORT_ENCODING": "utf-8",
    "LOG_FORMATTER": "crawler.crawl.logs.Formatter",
}


def give_scrapy_defaults(settings: BaseSettings) -> None:
    for name, value in SCRAPY.items():
        if not isinstance(value, dict):
            settings.set(name, value, "addon")
        elif not settings.getpriority(name):
            settings[name].update(value, "addon")
