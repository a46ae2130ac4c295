"""Compares the page with its siblings."""

from dataclasses import dataclass

from crawler.core.documents.marks import is_converted
from crawler.core.layout.frames.signature import layout_signature
from crawler.core.layout.template.overlay import DEFAULT_THRESHOLD, overlay
from crawler.core.page import Page
from crawler.core.pipelines.step import Step


@dataclass(frozen=True)
class Template(Step):
    #: The share of a subtree's text that must match.
    threshold: float = DEFAULT_THRESHOLD

    def __post_init__(self) -> None:
        if not 0 < self.threshold <= 1:
            raise ValueError(f"threshold must be above 0 and at most 1, not {self.threshold}")

    def process_item(self, page: Page) -> Page:
        # A document's siblings are its own pages, which its converter has compared.
        is_document = is_converted(page.document)
        page.overlay = overlay(page.document, page.url, () if is_document else page.siblings, self.threshold)
        siblings = [sibling.url for sibling in page.overlay.compared]
        page["template"] = {"siblings": siblings, "layout": layout_signature(page.document)}
        if not page.overlay.siblings and not is_document:
            page.warn("no-sibling")
        return page
