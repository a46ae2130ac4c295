"""Writes inline tags as annotations on the text."""

from crawler.core.dom.caching import spans_of
from crawler.core.page import Page
from crawler.core.pipelines.step import Step


class Spans(Step):
    needs = ("content",)

    def process_item(self, page: Page) -> Page:
        ranges = page.document.source_map.element_ranges
        page["spans"] = [
            {
                "start": span.start,
                "end": span.end,
                "tag": span.element.tag,
                "attrs": span.element.attrs,
                "source": list(source),
                "inner": list(inner),
            }
            for span in spans_of(page.passage)
            for source, inner in [ranges(span.element)]
        ]
        return page
