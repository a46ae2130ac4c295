"""Chooses the blocks that are the page's content, and writes its text."""

from dataclasses import dataclass
from typing import Literal

from crawler.extract.content import engines
from crawler.extract.content.selection import KEPT, Lean, Selection
from crawler.extract.content.words import count_words
from crawler.extract.title import find_title
from crawler.page import Page
from crawler.pipelines.step import Step


@dataclass(frozen=True)
class Content(Step):
    follows = ("template",)

    engine: Literal["subtract", "trafilatura", "verbatim"] = "subtract"
    lean: Lean = "balanced"
    #: Whether the headline is in ``text`` as well as in ``title``.
    headline: bool = False

    def process_item(self, page: Page) -> Page:
        document, overlay = page.document, page.overlay
        title = find_title(document, [sibling.title for sibling in overlay.siblings] if overlay else ())
        if self.engine == "verbatim":
            verdict = engines.verbatim(document)
        elif self.engine == "subtract" and overlay and overlay.siblings:
            verdict = engines.subtract(document, overlay, self.lean)
        else:
            verdict = engines.trafilatura(document, page.url, self.lean)
        reasons = verdict.reasons
        if title.block is not None:
            reasons[title.block] = "content" if self.headline else "headline"
        kept = [index for index, reason in enumerate(reasons) if reason in KEPT]
        page.selection = Selection(kept, reasons, verdict.confidence, [], title.block, verdict.scores)
        passage, text_range = page.passage, document.source_map.text_range
        page["title"] = title.text
        page["text"] = passage.text
        page["word_count"] = count_words(passage.text)
        page["confidence"] = page.selection.confidence
        page["blocks"] = [
            {"start": start, "end": start + len(b.text), "source": list(text_range(b)), "tag": b.tag, "kind": b.kind}
            for start, b in passage.placed_blocks()
        ]
        page["comments"] = []
        return page
