"""What a page sells: from its markup, and from what it shows."""
