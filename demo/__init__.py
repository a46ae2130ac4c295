"""What ``make crawl``, ``make demo`` and ``make scrapyd`` run."""
