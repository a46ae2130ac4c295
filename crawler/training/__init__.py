"""Holds the public name ``python -m crawler.training.entities``."""
