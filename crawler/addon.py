"""``ADDONS = {"crawler.addon.Addon": 100}`` adds Sitemill to any Scrapy project."""

from crawler.crawl.addon import Addon

__all__ = ["Addon"]
