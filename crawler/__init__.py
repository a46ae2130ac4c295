"""Sitemill turns websites into a clean text corpus while it crawls them.

What this module exports is the public Python interface. All other modules are internal.
"""

from crawler.distiller import distill
from crawler.errors import SitemillError
from crawler.page import Page
from crawler.pipelines.step import Step
from crawler.version import VERSION as __version__

__all__ = ["Page", "SitemillError", "Step", "__version__", "distill"]
