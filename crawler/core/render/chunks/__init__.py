"""Cuts a page's content into chunks for retrieval."""
