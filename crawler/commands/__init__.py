"""Sitemill's Scrapy commands. Scrapy loads them all for any one, so each imports what is heavy only when it runs."""
