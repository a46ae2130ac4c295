"""Chooses the blocks that are the page's content, and writes its text."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Literal

import numpy as np

from crawler.core.content import engines
from crawler.core.content.comments import find_replies, set_apart
from crawler.core.content.completion import complete
from crawler.core.content.entries import restore_titles
from crawler.core.content.error_pages import error_page_warning
from crawler.core.content.learned import judged_places, learned
from crawler.core.content.model.groups import BlockGroups, block_groups
from crawler.core.content.model.tree import BlockTree, block_tree
from crawler.core.content.model.weights import load_model
from crawler.core.content.placed_title import title_in
from crawler.core.content.rules import LayoutRules, apply_rules
from crawler.core.content.selection import KEPT, Lean, Selection, Verdict
from crawler.core.content.shell import shell_warning
from crawler.core.content.subtraction import subtract
from crawler.core.content.threads.writing import written_comments, written_posts
from crawler.core.content.title import Title, find_title
from crawler.core.content.types.model import agree, chances_of, vote
from crawler.core.content.types.shaping import LISTS, settle
from crawler.core.documents.marks import headline_of, is_converted, place_of, reasons_of
from crawler.core.dom.selectors import to_xpath
from crawler.core.errors import within
from crawler.core.layout.template import spots
from crawler.core.layout.template.fingerprint import Fingerprint
from crawler.core.page import Page
from crawler.core.pipelines.step import Step
from crawler.core.text.words import count_words
from crawler.core.validation import validate
from crawler.core.values.date_order import day_first, orders_in
from crawler.core.values.dates import DayFirst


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
    #: Such selectors for the pages of one layout each, as ``sitemill teach`` writes them.
    layouts: tuple[dict[str, Any], ...] = ()
    #: A model that ``sitemill train`` wrote, in place of the shipped one.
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
        document, template = page.document, page.template
        order = day_first(document, page.url, [s.date_orders for s in page.siblings])
        is_document = is_converted(document)
        replies = [] if self.engine == "verbatim" or is_document else find_replies(document)
        if is_document:
            title = Title(document.title or None, headline_of(document))
            page.selection = self._select_all(page, title.block)
        else:
            title = title_in(document, template)
            page.selection = self._select(page, title, replies, order)
            title = title.on(page.selection.page_type)
        passage, source_of = page.passage, document.source_of
        page["title"] = title.text
        page["page_type"] = page.selection.page_type
        page["text"] = passage.text
        page["word_count"] = count_words(passage.text)
        page["confidence"] = page.selection.confidence
        page["blocks"] = [
            {"start": start, "end": start + len(b.text), "source": list(source_of(b)), "tag": b.tag, "kind": b.kind}
            | (place_of(b) if is_document else {})
            for start, b in passage.placed_blocks()
        ]
        page["comments"] = written_comments(document, page.selection.comments, replies, order)
        page["posts"] = written_posts(passage, page.selection.posts)
        if is_document:
            return page
        warnings = [error_page_warning(document, title.text, passage.text)]
        warnings.append(shell_warning(document, passage.text))
        for warning in filter(None, warnings):
            page.warn(warning)
            page["confidence"] = page.selection.confidence = 0.0
        return page

    def _describe_sibling(self, page: Page, known: Fingerprint) -> Fingerprint:
        document = page.document
        headline = find_title(document).block
        groups = block_groups(document, page.url, headline, *find_replies(document))
        places = (
            judged_places(document, groups, load_model(self.model)) if groups and self.engine == "learned" else None
        )
        believed = groups.page.indices[np.flatnonzero(places.values[2] > 0.5)].tolist() if groups and places else []
        page.selection = Selection(believed, [], 0.0, headline=headline)
        chances = chances_of(document, page.url, groups) if groups else None
        place = None if headline is None else spots.place_of(document, document.blocks[headline].element)
        return replace(known, headline=place, places=places, chances=chances, date_orders=orders_in(document))

    def _select(self, page: Page, title: Title, replies: list[range], order: DayFirst) -> Selection:
        headline = title.block
        document, groups = page.document, partial(block_groups, page.document, page.url, headline, *replies)
        verdict = self._judge(page, block_tree(document, headline, *replies), groups)
        akin = page.template.akin if page.template else ()
        votes = [s.chances for s in akin if s.chances is not None]
        # A URL says much of a page's type, so siblings that lack theirs cannot speak for one that has it.
        is_settled = verdict.fits and agree(votes) and all(s.url or not page.url for s in akin)
        chances = vote(None if is_settled else chances_of(document, page.url, groups()), votes)
        kind, thread = settle(document, chances, verdict, headline, replies, order, has_layout=len(votes) > 1)
        reasons, comments = verdict.reasons, set_apart(document, replies, verdict, thread.extents if thread else None)
        if self.engine in ("learned", "subtract"):
            if thread:
                thread.complete()
            elif kind in LISTS:
                restore_titles(document, reasons)
            complete(document, verdict)
        if self.layouts or self.keep or self.drop:
            apply_rules(document, reasons, self._layouts, self.keep, self.drop)
        # A heading that turns out not to be the title stays in the text.
        if headline is not None and reasons[headline] != "drop-rule":
            reasons[headline] = "content"
        if (headline := title.on(kind).block) is not None and reasons[headline] != "drop-rule":
            reasons[headline] = "content" if self.headline else "headline"
        kept = [index for index, reason in enumerate(reasons) if reason in KEPT]
        comments = [left for blocks in comments if (left := [i for i in blocks if reasons[i] == "comment"])]
        posts = thread.posts(page.url) if thread else []
        return Selection(kept, reasons, verdict.confidence, comments, headline, verdict.scores, kind, posts)

    def _select_all(self, page: Page, headline: int | None) -> Selection:
        """Keep all of a document, save what repeats on its pages. A title that does not open it stays in its place."""
        document = page.document
        reasons = engines.verbatim(document).reasons if self.engine == "verbatim" else reasons_of(document)
        scores = [float(reason in KEPT) for reason in reasons]
        if self.keep or self.drop:
            apply_rules(document, reasons, [], self.keep, self.drop)
        kept = [index for index, reason in enumerate(reasons) if reason in KEPT]
        if kept[1:] and kept[0] == headline and document.blocks[kept[0]].kind == "heading" and not self.headline:
            reasons[kept.pop(0)] = "headline"
        return Selection(kept, reasons, float(bool(kept)), [], headline, scores)

    def _judge(self, page: Page, tree: BlockTree | None, groups: Callable[[], BlockGroups | None]) -> Verdict:
        document, template = page.document, page.template
        if self.engine == "learned":
            return learned(document, tree, groups, template, load_model(self.model), self.lean)
        if self.engine == "verbatim":
            return engines.verbatim(document)
        if self.engine == "subtract" and template and template.pages:
            return subtract(document, template, self.lean)
        return engines.trafilatura(document, page.url, self.lean)
