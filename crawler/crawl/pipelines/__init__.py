"""Takes a page through the steps, and writes its record."""
