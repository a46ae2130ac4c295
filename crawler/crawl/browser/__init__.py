"""Renders the pages that need JavaScript, in a Chromium that has no network of its own."""
