"""Scrapy's stats without its hook on attributes."""

from scrapy.statscollectors import MemoryStatsCollector


class Stats(MemoryStatsCollector):
    # Scrapy hooks each attribute, only to warn of a deprecated argument. A page makes some forty calls.
    __getattribute__ = object.__getattribute__
