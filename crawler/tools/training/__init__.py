"""Makes the models and word lists that Sitemill ships."""
