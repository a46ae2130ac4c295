"""Cuts the text into sentences, each with its place in the source."""

from crawler.core.page import Page
from crawler.core.pipelines.step import Step
from crawler.core.text.language import declared_language
from crawler.core.text.sentences.rules import rules_for
from crawler.core.text.sentences.splitter import split_block


class Sentences(Step):
    needs = ("content",)
    follows = ("language",)

    def process_item(self, page: Page) -> Page:
        rules = rules_for(page.get("language") or declared_language(page.document))
        text_range = page.document.source_map.text_range
        sentences = page["sentences"] = []
        for written, (offset, block) in zip(page["blocks"], page.passage.placed_blocks(), strict=True):
            ranges = split_block(block, rules_for(written["language"]) if "language" in written else rules)
            first, last = written["source"]
            is_verbatim = len(ranges) > 1 and page.source[first:last] == block.text
            for start, end in ranges:
                if is_verbatim:
                    source = [first + start, first + end]
                else:
                    source = [first, last] if len(ranges) == 1 else list(text_range(block, start, end))
                sentences.append({"start": offset + start, "end": offset + end, "source": source})
        return page
