"""Finds the marks of authors and dates, for a page's byline and for those of its posts."""
