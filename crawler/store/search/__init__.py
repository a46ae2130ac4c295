"""The search index: a file that is derived from the records, and can be deleted at no loss."""
