"""What the groups and entities of a whole crawl add up to."""
