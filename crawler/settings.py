"""Sitemill as a Scrapy project. What you set here wins over the add-on's defaults."""

from crawler.crawl.defaults import USER_AGENT  # noqa: F401 - for "scrapy shell" and "scrapy fetch", which have no add-on

BOT_NAME = "sitemill"
SPIDER_MODULES = ["crawler.crawl.spiders"]
COMMANDS_MODULE = "crawler.commands"
ADDONS = {"crawler.addon.Addon": 100}

# Scrapy reads these before any add-on.
FEED_EXPORTERS = {"sentences": "crawler.crawl.pipelines.exporters.SentenceExporter"}
LOG_LEVEL = "INFO"
TWISTED_DNS_RESOLVER = "scrapy.resolver.CachingHostnameResolver"  # The default knows no IPv6.
REACTOR_THREADPOOL_MAXSIZE = 32  # Names are looked up in these threads, and a dead name server holds one for long.

TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False
