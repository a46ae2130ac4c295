"""Names the language of the text."""

from crawler.core.extract.language import declared_language, detect_language
from crawler.core.page import Page
from crawler.core.pipelines.step import Step


class Language(Step):
    needs = ("content",)

    def process_item(self, page: Page) -> Page:
        document = page.document
        blocks = page.passage.blocks or [block for block in document.blocks if not block.hidden]
        page["language"] = detect_language(blocks, declared_language(document))
        return page
