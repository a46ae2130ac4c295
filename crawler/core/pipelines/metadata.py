"""Writes who published the page, when, and what it says of itself."""

from dataclasses import dataclass
from typing import Literal

from crawler.core.extract.metadata.fallback import FallbackExtractor
from crawler.core.extract.metadata.merge import read_metadata
from crawler.core.page import Page
from crawler.core.pipelines.step import Step


@dataclass(frozen=True)
class Metadata(Step):
    needs = ("content",)

    #: On which pages htmldate is asked for a missing date. With "always", trafilatura is asked for missing authors.
    fallback: Literal["never", "articles", "always"] = "articles"

    def process_item(self, page: Page) -> Page:
        headline = page.selection.headline if page.selection else None
        header = page.notes.get("x-robots-tag", "")
        found = page["metadata"] = read_metadata(page.document, page.url, page.passage.blocks, headline, header)
        if self.fallback == "always" or (self.fallback == "articles" and found["type"] == "article"):
            fallback = FallbackExtractor(page.source)
            found["published"] = found["published"] or fallback.published()
            if self.fallback == "always":
                found["authors"] = found["authors"] or fallback.authors()
        return page
