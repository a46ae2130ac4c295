"""``sitemill map``: what a crawl of a site would meet."""
