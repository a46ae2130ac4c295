"""Writes who published the page, when, and what it says of itself."""

from dataclasses import dataclass

from crawler.extract.metadata.merge import read_metadata
from crawler.page import Page
from crawler.pipelines.step import Step


@dataclass(frozen=True)
class Metadata(Step):
    needs = ("content",)

    def process_item(self, page: Page) -> Page:
        headline = page.selection.headline if page.selection else None
        header = page.notes.get("x-robots-tag", "")
        page["metadata"] = read_metadata(page.document, page.url, page.passage.blocks, headline, header)
        return page
