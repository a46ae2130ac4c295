"""What workers are asked to do. A job is a function of this or any other importable module."""

import sys
import traceback
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from crawler.core.content.error_pages import is_block_page, may_be_hollow
from crawler.core.distiller import sibling_of
from crawler.core.documents.marks import is_converted
from crawler.core.dom.skeleton import Skeleton, skeleton_of
from crawler.core.errors import PageError
from crawler.core.page import Page
from crawler.core.pipelines.step import Stage, Step, run_stages
from crawler.crawl.frontier.links import FoundLinks, LinkOptions, find_links
from crawler.crawl.frontier.sitemaps import Entry, read_sitemap
from crawler.crawl.workers import trees
from crawler.crawl.workers.packed import Packed
from crawler.store.records.writer import to_line
from crawler.store.warc.captures import ArchivedPage, Capture, read_page
from crawler.store.warc.http import decode_body

# A notice of an outage is no longer than this, with a menu and a footer.
_NOTICE_LENGTH = 5000

#: The stages of each run that this process works for. They cross over once, since options can be large.
stages: dict[str, list[Stage]] = {}


@dataclass(frozen=True)
class LanguageFilter(Step):
    """Follows the language step where a spider has ``languages``, so that the later steps are spared.

    A page that has a record goes on to export, since its other language may be that of an outage's notice.
    """

    languages: tuple[str, ...]

    def process_item(self, page: Page) -> Page:
        has_record = isinstance(page, ArchivedPage) and page.ticket and page.ticket.has_record
        if page["language"] not in self.languages and not has_record:
            raise PageError("language", page["language"] or "unknown")
        return page


def read(page: Page, options: LinkOptions | None) -> tuple[FoundLinks, Skeleton | None]:
    """Find a page's links if there are ``options``, and its skeleton if it is a site's page that has any text."""
    parsed = trees.keep(page).parsed
    links = find_links(parsed, page.url or "", page.robots_header, options) if options else FoundLinks()
    is_hollow = may_be_hollow(parsed) and (not page.document.blocks or is_block_page(page.document))
    return links, None if is_hollow or is_converted(parsed) else skeleton_of(parsed)


def run_steps(run: str, first: int, end: int, page: Page, is_final: bool = False) -> Page:
    """``is_final`` says that nothing comes between these steps and export."""
    trees.take(page)
    stage = stages[run][first]
    try:
        run_stages(((stage := one) for one in stages[run][first:end]), page)
    except Exception as error:
        if isinstance(error, PageError) or is_drop(error):
            raise
        failure = PageError("step-failed", f"{stage.name}: {type(error).__name__}: {error}")
        failure.add_note(traceback.format_exc())
        raise failure from None
    if page.selection and sum(len(block.text) for block in page.document.blocks) <= _NOTICE_LENGTH:
        page.shown_text = page.parsed.text if len(page.parsed.text) <= _NOTICE_LENGTH else None
    if end == len(stages[run]):
        # No step is left to need them, so they are spared the way back.
        page.siblings, page.template = (), None
    if is_final and isinstance(page, ArchivedPage):
        page.selection, page.furniture, page.pagination_candidates, page.entities = None, frozenset(), {}, []
        # Export tells what is wrong with a record, if it comes to write it.
        with suppress(PageError):
            page.line = to_line(page.to_dict())
    return page


def finish(run: str, first: int, end: int, page: ArchivedPage) -> ArchivedPage:
    """Run the last steps for a caller that keeps the page's body and ticket, and only writes the record."""
    run_steps(run, first, end, page, is_final=True)
    page.body, page.ticket = b"", None
    page.abridge()
    return page


def is_drop(error: Exception) -> bool:
    """A step that raises ``DropItem`` has imported it. No other worker is to pay for importing Scrapy."""
    exceptions = sys.modules.get("scrapy.exceptions")
    return exceptions is not None and isinstance(error, exceptions.DropItem)


def fingerprint_of(run: str, out: Path, capture: Capture, max_size: int, max_elements: int) -> Packed | None:
    trees.keep(page := read_page(out, capture, max_size, max_elements))
    fingerprint = sibling_of(stages[run], page)
    return Packed.of(fingerprint) if fingerprint.texts else None


def sitemap_entries(body: bytes, url: str, max_size: int) -> tuple[list[Entry] | None, bool]:
    """Read a sitemap or a feed, and tell whether its file is whole."""
    body, is_whole = decode_body(body, "gzip", max_size)
    return read_sitemap(body, url), is_whole
