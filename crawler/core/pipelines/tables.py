"""Writes the content's data tables as headers and rows."""

from crawler.core.page import Page
from crawler.core.pipelines.step import Step
from crawler.core.render.view import view_of


class Tables(Step):
    needs = ("content",)

    def process_item(self, page: Page) -> Page:
        document = page.document
        page["tables"] = [
            {
                "caption": (table.caption and document.text_of(table.caption)) or None,
                "headers": headers,
                "rows": rows,
                "source": list(document.source_map.element_ranges(table.element)[0]),
            }
            for table in view_of(page.passage, page.url, page.selection).tables
            for headers, rows in [table.texts(document)]
        ]
        return page
