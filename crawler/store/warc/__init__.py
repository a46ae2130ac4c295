"""Writes and reads WARC files."""
