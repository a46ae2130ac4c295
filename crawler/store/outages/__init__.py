"""Keeps a failing site from replacing its good records."""
