"""Chooses the blocks that are the page's content, and writes its text."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from crawler.core.dom.document import Document
from crawler.core.dom.passage import Passage
from crawler.core.errors import within
from crawler.core.extract.content import engines
from crawler.core.extract.content.comments import find_replies, set_apart
from crawler.core.extract.content.completion import complete
from crawler.core.extract.content.learned import judged_places, learned
from crawler.core.extract.content.model import load_model
from crawler.core.extract.content.rules import LayoutRules, apply_rules
from crawler.core.extract.content.selection import KEPT, Lean, Selection, Verdict
from crawler.core.extract.content.shell import shell_warning
from crawler.core.extract.content.table import block_table
from crawler.core.extract.content.words import count_words
from crawler.core.extract.error_pages import error_page_warning
from crawler.core.extract.selectors import to_xpath
from crawler.core.extract.template.places import PlaceTable
from crawler.core.extract.title import find_title
from crawler.core.page import Page
from crawler.core.pipelines.step import Step
from crawler.core.validation import validate


@dataclass(frozen=True)
class Content(Step):
    follows = ("template",)

    engine: Literal["learned", "subtract", "trafilatura", "verbatim"] = "learned"
    lean: Lean = "balanced"
    #: Whether the headline is in ``text`` as well as in ``title``.
    headline: bool = False
    #: CSS or XPath selectors for what is content, and what is not, whatever the engine says.
    keep: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()
    #: Such selectors for the pages of one layout each, as ``scrapy teach`` writes them.
    layouts: tuple[dict[str, Any], ...] = ()
    #: A model that ``scrapy train`` wrote, in place of the shipped one.
    model: Path | None = None

    def __post_init__(self) -> None:
        for selector in (*self.keep, *self.drop, *(one for rules in self._layouts for one in rules.selectors)):
            to_xpath(selector)
        if self.model:
            if self.engine != "learned":
                raise ValueError(f"the {self.engine} engine takes no model")
            load_model(self.model)

    @cached_property
    def _layouts(self) -> list[LayoutRules]:
        with within("layouts"):
            return [validate(LayoutRules, table) for table in self.layouts]

    def process_item(self, page: Page) -> Page:
        document, overlay = page.document, page.overlay
        title = find_title(document, [sibling.title for sibling in overlay.compared] if overlay else ())
        page.selection = self._select(page, title.block)
        passage, source_of = page.passage, document.source_of
        page["title"] = title.text
        page["text"] = passage.text
        page["word_count"] = count_words(passage.text)
        page["confidence"] = page.selection.confidence
        page["blocks"] = [
            {"start": start, "end": start + len(b.text), "source": list(source_of(b)), "tag": b.tag, "kind": b.kind}
            for start, b in passage.placed_blocks()
        ]
        page["comments"] = [_comment(document, blocks) for blocks in page.selection.comments]
        warnings = [error_page_warning(document, title.text, passage.text)]
        warnings.append(shell_warning(document, passage.text))
        for warning in filter(None, warnings):
            page.warn(warning)
            page["confidence"] = page.selection.confidence = 0.0
        return page

    def judge_sibling(self, page: Page) -> PlaceTable | None:
        if self.engine != "learned":
            return None
        document = page.document
        table = block_table(document, page.url, find_title(document).block, find_replies(document))
        return judged_places(document, table, load_model(self.model))

    def _select(self, page: Page, headline: int | None) -> Selection:
        document = page.document
        replies = [] if self.engine == "verbatim" else find_replies(document)
        verdict = self._judge(page, headline, replies)
        reasons, comments = verdict.reasons, set_apart(document, page.url, replies, verdict)
        if self.engine in ("learned", "subtract"):
            complete(document, reasons)
        if self.layouts or self.keep or self.drop:
            apply_rules(document, reasons, self._layouts, self.keep, self.drop)
        if headline is not None and reasons[headline] != "drop-rule":
            reasons[headline] = "content" if self.headline else "headline"
        kept = [index for index, reason in enumerate(reasons) if reason in KEPT]
        comments = [left for blocks in comments if (left := [i for i in blocks if reasons[i] == "comment"])]
        return Selection(kept, reasons, verdict.confidence, comments, headline, verdict.scores)

    def _judge(self, page: Page, headline: int | None, replies: list[range]) -> Verdict:
        document, overlay = page.document, page.overlay
        if self.engine == "learned":
            table = block_table(document, page.url, headline, replies)
            return learned(document, table, overlay, load_model(self.model), self.lean)
        if self.engine == "verbatim":
            return engines.verbatim(document)
        if self.engine == "subtract" and overlay and overlay.siblings:
            return engines.subtract(document, overlay, self.lean)
        return engines.trafilatura(document, page.url, self.lean)


def _comment(document: Document, blocks: list[int]) -> dict[str, Any]:
    passage = Passage(document, blocks)
    return {"text": passage.text, "source": list(passage.source(0, len(passage.text)))}
