"""Writes who published the page, when, and what it says of itself."""

from dataclasses import dataclass, replace
from typing import Literal

from crawler.core.content.types.shaping import LISTS
from crawler.core.layout.template.fingerprint import Fingerprint
from crawler.core.metadata.fallback import FallbackExtractor
from crawler.core.metadata.merge import read_metadata, spots_in
from crawler.core.page import Page
from crawler.core.pipelines.step import Step


@dataclass(frozen=True)
class Metadata(Step):
    needs = ("content",)

    #: On which pages htmldate is asked for a missing date. With "always", trafilatura is asked for missing authors.
    fallback: Literal["never", "articles", "always"] = "articles"

    def process_item(self, page: Page) -> Page:
        assert page.selection is not None
        header, akin = page.robots_header, page.template.akin if page.template else ()
        found, sources = read_metadata(page.document, page.url, page.selection, header, page.siblings, akin)
        page["metadata"], page["metadata_sources"] = found, sources
        is_article = found["type"] == "article" and page.selection.page_type not in LISTS
        if self.fallback == "always" or (self.fallback == "articles" and is_article):
            fallback = FallbackExtractor(page.document)
            found["published"] = found["published"] or fallback.published()
            if self.fallback == "always":
                found["authors"] = found["authors"] or fallback.authors()
        return page

    def _describe_sibling(self, page: Page, known: Fingerprint) -> Fingerprint:
        assert page.selection is not None
        spots, (days, months) = spots_in(page.document, page.selection)
        orders = known.date_orders[0] + days, known.date_orders[1] + months
        return replace(known, spots={**known.spots, **spots}, date_orders=orders)
