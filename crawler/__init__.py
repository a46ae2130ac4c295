"""Sitemill turns websites into a clean text corpus while it crawls them.

What this module exports is the public Python interface. All other modules are internal.
"""

from crawler.core.distiller import distill
from crawler.core.dom.encoding import html_of
from crawler.core.errors import SitemillError
from crawler.core.page import Page
from crawler.core.pipelines.step import Step
from crawler.core.version import VERSION as __version__
from crawler.tools.export.notebook import read

__all__ = ["Page", "SitemillError", "Step", "__version__", "distill", "html_of", "read"]
