"""Finds the next and the previous page."""

from dataclasses import dataclass

from crawler.core.metadata.pagination.choice import Algorithm, candidates, choose
from crawler.core.page import Page
from crawler.core.pipelines.step import Step


@dataclass(frozen=True)
class Pagination(Step):
    algorithm: Algorithm = "combined"

    def process_item(self, page: Page) -> Page:
        page.pagination_candidates = candidates(page.document, page.url, self.algorithm)
        page["pagination"] = choose(page.pagination_candidates)
        return page
