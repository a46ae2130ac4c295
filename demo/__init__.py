"""What ``make crawl`` and ``make scrapyd`` run."""
