"""The jobs for a page that is in no archive."""

from crawler.core.dom.skeleton import Skeleton
from crawler.core.page import Page
from crawler.core.urls.keys import Address
from crawler.crawl.frontier.links import LinkOptions
from crawler.crawl.workers import jobs, trees


def survey(page: Page, options: LinkOptions | None) -> tuple[list[Address], Skeleton | None]:
    """The same as ``jobs.read``, but no tree is kept, since no pointer into an archive tells such pages apart."""
    try:
        found, skeleton = jobs.read(page, options)
    finally:
        trees.clear()
    return found.links, None if found.refresh else skeleton
