"""Wires Sitemill into a crawl."""

import logging
from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.settings import BaseSettings
from scrapy.utils.misc import load_object
from scrapy.utils.spider import DefaultSpider

from crawler.core.errors import ProfileError, SitemillError
from crawler.core.profiles.profile import load_profile
from crawler.crawl import defaults
from crawler.crawl.logs import install_filters
from crawler.crawl.mode import OwnSpider
from crawler.crawl.options import Options

logger = logging.getLogger(__name__)

# A project's own pipelines, at the usual 300 or so, see the finished record and can still drop it.
_FIRST_STEP = 100
_EXPORT = 900
_STOCK_HANDLER = "scrapy.core.downloader.handlers.http11.HTTP11DownloadHandler"

_COMPONENTS: dict[str, dict[str, Any]] = {
    "EXTENSIONS": {
        "crawler.crawl.extensions.run.Run": 100,
        "crawler.crawl.extensions.progress.Progress": 110,
        "scrapy.extensions.closespider.CloseSpider": None,
        "crawler.crawl.extensions.limits.Limits": 0,
    },
    "DOWNLOADER_MIDDLEWARES": {
        "crawler.crawl.middlewares.rights.RightsMiddleware": 110,
        "crawler.crawl.middlewares.capture.CaptureMiddleware": 950,
    },
    "SPIDER_MIDDLEWARES": {"crawler.crawl.siblings.middleware.SiblingMiddleware": 940},
    "FEED_EXPORTERS": {"sentences": "crawler.crawl.pipelines.exporters.SentenceExporter"},
}
_FOR_OUR_SPIDERS: dict[str, dict[str, Any]] = {
    "EXTENSIONS": {"scrapy.extensions.logstats.LogStats": None},
    "DOWNLOAD_HANDLERS": dict.fromkeys(("data", "file", "ftp", "s3")),
}
_FOR_THE_SITE_SPIDER: dict[str, dict[str, Any]] = {
    "DOWNLOADER_MIDDLEWARES": {
        "scrapy.downloadermiddlewares.robotstxt.RobotsTxtMiddleware": None,
        "crawler.crawl.middlewares.robots.RobotsMiddleware": 100,
        "scrapy.downloadermiddlewares.httpproxy.HttpProxyMiddleware": None,
        "crawler.crawl.middlewares.proxy.ProxyMiddleware": 750,
        "crawler.crawl.middlewares.login.SignInMiddleware": 952,
        "crawler.crawl.middlewares.guard.GuardMiddleware": 955,
        "crawler.crawl.middlewares.politeness.PolitenessMiddleware": 960,
        "crawler.crawl.middlewares.login.CookiesMiddleware": 970,
    }
}
_FOR_OTHER_SPIDERS: dict[str, dict[str, Any]] = {
    "SPIDER_MIDDLEWARES": {"crawler.crawl.middlewares.add_on_pages.PageMiddleware": 950}
}

# Scrapy imports a component in order to ask whether it is wanted. These bring aiohttp, requests and Twisted's SSH.
_SLOW_TO_IMPORT = {
    "REMOTE_CONTROL_ENABLED": ("EXTENSIONS_BASE", "scrapy.extensions.remote_control.RemoteControl"),
    "TELNETCONSOLE_ENABLED": ("EXTENSIONS_BASE", "scrapy.extensions.telnet.TelnetConsole"),
    "COOKIES_ENABLED": ("DOWNLOADER_MIDDLEWARES_BASE", "scrapy.downloadermiddlewares.cookies.CookiesMiddleware"),
}


class Addon:
    def __init__(self, crawler: Crawler) -> None:
        # "scrapy shell" and "scrapy fetch" look at one page, and must not start an output folder.
        if crawler.spider is None or isinstance(crawler.spider, DefaultSpider):
            raise NotConfigured
        self._spider = crawler.spider

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def update_settings(self, settings: BaseSettings) -> None:
        if "asyncio" not in (settings["TWISTED_REACTOR"] or ""):
            raise SitemillError("Sitemill needs Scrapy's default TWISTED_REACTOR, which is the asyncio one")
        install_filters()
        settings.setdict(defaults.OWN, "addon")
        settings.set("ITEM_PROCESSOR", "crawler.crawl.pipelines.manager.PipelineManager", "addon")
        _add_components(settings, _COMPONENTS)
        _add_components(settings, {"DOWNLOAD_HANDLERS": self._handlers(settings)})
        if isinstance(self._spider, OwnSpider):
            _set_up_our_spider(self._spider, settings)
        else:
            _add_components(settings, _FOR_OTHER_SPIDERS)
        self.options = Options.read(self._spider, settings)
        self.profile = load_profile(self.options.profile, ("language",) if self.options.languages else ())
        if (caveat := self.profile.spec.caveat) and "export" not in self.profile and not settings["FEEDS"]:
            raise ProfileError(f"profile {self.profile.name} has no export, so no record would be written: {caveat}")
        priority = _FIRST_STEP
        for entry in self.profile.entries:
            priority = priority + 1 if entry.cls else _EXPORT
            pipeline = entry.cls or load_object("crawler.crawl.pipelines.export.Export")
            settings.setdefault_in_component_priority_dict("ITEM_PIPELINES", pipeline, priority)

    def _handlers(self, settings: BaseSettings) -> dict[str, str]:
        stock = (scheme for scheme in ("http", "https") if settings["DOWNLOAD_HANDLERS_BASE"][scheme] == _STOCK_HANDLER)
        return dict.fromkeys(stock, "crawler.crawl.middlewares.handler.RecordingHandler")


def _set_up_our_spider(spider: OwnSpider, settings: BaseSettings) -> None:
    defaults.give_scrapy_defaults(settings)
    _add_components(settings, _FOR_OUR_SPIDERS)
    if spider.crawl_mode.goes_online:
        _add_components(settings, _FOR_THE_SITE_SPIDER)
    spider.check_settings(settings)
    _leave_out_unwanted(settings)
    if settings["JOBDIR"]:
        logger.warning("JOBDIR is ignored: the same command resumes from the output folder")
        settings.set("JOBDIR", None, settings.getpriority("JOBDIR") or 0)


def _leave_out_unwanted(settings: BaseSettings) -> None:
    """Scrapy imports even a component that is set to ``None``. Another add-on may yet switch one on."""
    for switch, (base, path) in _SLOW_TO_IMPORT.items():
        if not settings.getbool(switch) and len(settings.getdict("ADDONS")) == 1:
            settings[base].pop(path, None)


def _add_components(settings: BaseSettings, components: dict[str, dict[str, Any]]) -> None:
    """Add to each dict what the user has not set in it."""
    for name, additions in components.items():
        merged = additions | dict(settings.getdict(name))
        settings.set(name, merged, settings.getpriority(name) or 0)
