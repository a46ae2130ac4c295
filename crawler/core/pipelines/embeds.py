"""Lists the videos, sounds and posts that are embedded in the content."""

from crawler.core.page import Page
from crawler.core.pipelines.step import Step
from crawler.core.render.view import view_of


class Embeds(Step):
    needs = ("content",)

    def process_item(self, page: Page) -> Page:
        ranges = page.document.source_map.element_ranges
        page["embeds"] = [
            {"type": embed.type, "id": embed.id, "url": embed.url, "source": list(ranges(embed.element)[0])}
            for embed in view_of(page.passage, page.url, page.selection).embeds
        ]
        return page
