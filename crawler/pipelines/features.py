"""Writes what class names, ids and other attributes say about each block."""

from crawler.extract.features import block_features
from crawler.extract.urls import Resolver
from crawler.page import Page
from crawler.pipelines.step import Step


class Features(Step):
    needs = ("content",)

    def process_item(self, page: Page) -> Page:
        page["features"] = block_features(page.passage, Resolver(page.document, page.url))
        return page
