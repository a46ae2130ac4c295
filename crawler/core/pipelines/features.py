"""Writes what class names, ids and other attributes say about each block."""

from crawler.core.extract.features import block_features
from crawler.core.extract.urls import Resolver
from crawler.core.page import Page
from crawler.core.pipelines.step import Step


class Features(Step):
    needs = ("content",)

    def process_item(self, page: Page) -> Page:
        page["features"] = block_features(page.passage, Resolver(page.document, page.url))
        return page
