"""Writes the content as clean HTML, under its title."""

from crawler.core.documents.pages import title_above
from crawler.core.page import Page
from crawler.core.pipelines.step import Step
from crawler.core.render.html import to_html
from crawler.core.render.view import view_of


class Html(Step):
    needs = ("content",)

    def process_item(self, page: Page) -> Page:
        page["html"] = to_html(view_of(page.passage, page.url, page.selection).outline(title_above(page)))
        return page
