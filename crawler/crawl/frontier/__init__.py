"""What the site spider may fetch, and in which order."""
