"""One module for each question asked of a page. Nothing here imports Scrapy."""
