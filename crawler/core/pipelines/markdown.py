"""Writes the content as Markdown, under its title."""

from crawler.core.documents.pages import title_above
from crawler.core.page import Page
from crawler.core.pipelines.step import Step
from crawler.core.render.markdown import to_markdown
from crawler.core.render.view import view_of


class Markdown(Step):
    needs = ("content",)

    def process_item(self, page: Page) -> Page:
        page["markdown"] = to_markdown(view_of(page.passage, page.url, page.selection).outline(title_above(page)))
        return page
