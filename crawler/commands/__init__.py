"""Sitemill's Scrapy commands."""

from crawler.command import Command

__all__ = ["Command"]
