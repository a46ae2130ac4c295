"""One module for each question asked of a page. Nothing here imports Scrapy."""

import warnings

# Importing trafilatura would say this in every worker. Its downloader is never used.
warnings.filterwarnings("ignore", "SOCKS support in urllib3")
