"""Names the language of the text, and of each block that is in another."""

from crawler.core.page import Page
from crawler.core.pipelines.step import Step
from crawler.core.text.language import declared_language, detect_language, other_languages


class Language(Step):
    needs = ("content",)

    def process_item(self, page: Page) -> Page:
        document = page.document
        blocks = page.passage.blocks or [block for block in document.blocks if not block.hidden]
        page["language"] = detect_language(blocks, declared_language(document))
        others = other_languages(document, page.passage.blocks, page["language"])
        for written, language in zip(page.get("blocks", ()), others, strict=False):
            if language:
                written["language"] = language
        return page
