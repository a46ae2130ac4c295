"""Proposes selectors, tries them on a site's pages, and teaches layouts with those that pass."""
