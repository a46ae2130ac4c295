"""Finds a text in a folder."""
