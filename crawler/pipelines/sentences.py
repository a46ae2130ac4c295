"""Cuts the text into sentences, each with its place in the source."""

from crawler.extract.language import declared_language
from crawler.extract.sentences.rules import rules_for
from crawler.extract.sentences.splitter import split_block
from crawler.page import Page
from crawler.pipelines.step import Step


class Sentences(Step):
    needs = ("content",)
    follows = ("language",)

    def process_item(self, page: Page) -> Page:
        rules = rules_for(page.get("language") or declared_language(page.document))
        text_range = page.document.source_map.text_range
        page["sentences"] = [
            {"start": offset + start, "end": offset + end, "source": list(text_range(block, start, end))}
            for offset, block in page.passage.placed_blocks()
            for start, end in split_block(block, rules)
        ]
        return page
