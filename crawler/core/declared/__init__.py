"""What a page declares in its markup: meta tags, JSON-LD and microdata."""
