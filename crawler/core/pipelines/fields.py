"""Writes the fields that a profile names, each by a CSS or XPath selector."""

from crawler.core.dom.selectors import to_xpath
from crawler.core.page import Page
from crawler.core.pipelines.step import Step
from crawler.core.structure.fields import FieldReader


class Fields(Step):
    def __init__(self, /, **selectors: str) -> None:
        """Each option is the name of a field, and its value the selector."""
        for name, selector in selectors.items():
            if not isinstance(selector, str):
                raise ValueError(f"{name} must be one CSS or XPath selector, not {selector!r}")
            to_xpath(selector)
        self.selectors = selectors

    def process_item(self, page: Page) -> Page:
        page.read_whole()
        reader = FieldReader(page.document)
        page["fields"] = {name: reader.read(selector) for name, selector in self.selectors.items()}
        return page
