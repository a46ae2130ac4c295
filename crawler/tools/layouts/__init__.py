"""Groups a site's pages by layout, and derives selectors for each group."""
