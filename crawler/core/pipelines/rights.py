"""Writes which uses the publisher allows or reserves, and the page's licence."""

from crawler.core.declared.meta_tags import meta_tags
from crawler.core.metadata.rights import licence_statements, meta_statements, rights_of
from crawler.core.page import Page
from crawler.core.pipelines.step import Step


class Rights(Step):
    def process_item(self, page: Page) -> Page:
        own = meta_statements(meta_tags(page.document).pairs)
        page["rights"] = rights_of([*page.rights_statements, *own, *licence_statements(page.document, page.url)])
        return page
