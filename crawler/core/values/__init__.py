"""Reads dates and authors' names out of text, by the page's locale."""
