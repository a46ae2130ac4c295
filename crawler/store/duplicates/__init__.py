"""Finds the pages that have one text, and chooses their original."""
