"""Writes what class names, ids and other attributes say about each block."""

from crawler.core.page import Page
from crawler.core.pipelines.step import Step
from crawler.core.structure.class_features import block_features
from crawler.core.urls.resolving import Resolver


class Features(Step):
    needs = ("content",)

    def process_item(self, page: Page) -> Page:
        page["features"] = block_features(page.passage, Resolver(page.document, page.url))
        return page
