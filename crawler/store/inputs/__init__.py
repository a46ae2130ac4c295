"""The archives that pages are extracted from, here or in object storage."""
