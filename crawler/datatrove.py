"""A datatrove reader that runs Sitemill's pipelines on WARC shards."""

from crawler.tools.datatrove import SitemillReader

__all__ = ["SitemillReader"]
