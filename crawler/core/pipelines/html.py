"""Writes the content as clean HTML, under its title."""

from crawler.core.extract.reader.html import to_html
from crawler.core.extract.reader.view import view_of
from crawler.core.formats.pages import title_above
from crawler.core.page import Page
from crawler.core.pipelines.step import Step


class Html(Step):
    needs = ("content",)

    def process_item(self, page: Page) -> Page:
        page["html"] = to_html(view_of(page.passage, page.url, page.selection).outline(title_above(page)))
        return page
