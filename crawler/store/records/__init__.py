"""Writes and reads the JSONL records, and the files that list them."""
