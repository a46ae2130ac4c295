"""Resolves URLs, and tells which of them name one page."""
