"""Chooses the blocks that are the page's content, and writes its text."""

from dataclasses import dataclass
from typing import Literal

from crawler.extract.content.selection import Selection
from crawler.extract.title import find_title
from crawler.page import Page
from crawler.pipelines.step import Step


@dataclass(frozen=True)
class Content(Step):
    follows = ("template",)

    engine: Literal["subtract", "verbatim"] = "subtract"
    #: Whether the headline is in ``text`` as well as in ``title``.
    headline: bool = False

    def process_item(self, page: Page) -> Page:
        document, overlay = page.document, page.overlay
        title = find_title(document, [sibling.title for sibling in overlay.siblings] if overlay else ())
        reasons = [block.hidden or "content" for block in document.blocks]
        if self.engine == "subtract" and overlay:
            for index, count in enumerate(overlay.marked):
                if count and 2 * count >= len(overlay.siblings):
                    reasons[index] = "template"
        if title.block is not None and not self.headline:
            reasons[title.block] = "headline"
        kept = [index for index, reason in enumerate(reasons) if reason == "content"]
        page.selection = Selection(kept, reasons, 1.0, headline=title.block)
        passage, text_range = page.passage, document.source_map.text_range
        page["title"] = title.text
        page["text"] = passage.text
        page["word_count"] = len(passage.text.split())
        page["confidence"] = page.selection.confidence
        page["blocks"] = [
            {"start": start, "end": start + len(b.text), "source": list(text_range(b)), "tag": b.tag, "kind": b.kind}
            for start, b in passage.placed_blocks()
        ]
        page["comments"] = []
        return page
