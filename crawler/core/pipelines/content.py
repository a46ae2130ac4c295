"""Chooses the blocks that are the page's content, and writes its text."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Literal

import numpy as np

from crawler.core.arrays import Floats
from crawler.core.content import engines
from crawler.core.content.comments import find_replies, set_apart
from crawler.core.content.completion import complete
from crawler.core.content.doubts import settle_doubts
from crawler.core.content.entries import restore_titles
from crawler.core.content.error_pages import error_page_warning
from crawler.core.content.key_facts import restore_key_facts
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
from crawler.core.dom.document import Document
from crawler.core.dom.pieces import pieces_in
from crawler.core.dom.selectors import to_xpath
from crawler.core.errors import within
from crawler.core.layout.template import spots
from crawler.core.layout.template.fingerprint import MAX_BLOCKS, Fingerprint
from crawler.core.metadata.needed import needed_in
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
        if is_document:
            title = Title(document.title or None, headline_of(document))
            page.selection = self._select_all(page, title.block)
        else:
            title = title_in(document, template)
            page.selection = self._select(page, title, order)
            title = title.on(page.selection.page_type)
            self._conclude(page)
            document = page.document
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
        page["comments"] = written_comments(document, page.selection.comments, self._replies(document), order)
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
        believed = list[int]()
        if groups and self.engine == "learned":
            places = judged_places(document, groups, load_model(self.model))
            beliefs = places.values[2]
            believed = groups.page.indices[np.flatnonzero(beliefs > 0.5)].tolist()
            needed = needed_in(document, page.url, groups.page, beliefs)
            pieces = dict(pieces_in(document, needed)) if len(document.blocks) <= MAX_BLOCKS else {}
            known = replace(known, places=places, pieces=pieces)
        page.selection = Selection(believed, [], 0.0, headline=headline)
        chances = chances_of(document, page.url, groups) if groups else None
        place = None if headline is None else spots.place_of(document, document.blocks[headline].element)
        return replace(known, headline=place, chances=chances, date_orders=orders_in(document))

    def _select(self, page: Page, title: Title, order: DayFirst) -> Selection:
        """Give each block its reason. None is listed as kept yet."""
        headline, replies = title.block, self._replies(page.document)
        document, groups = page.document, partial(block_groups, page.document, page.url, headline, *replies)
        verdict = self._judge(page, block_tree(document, headline, *replies), groups)
        chances, votes = _vote_on_type(page, verdict, groups)
        kind, thread = settle(document, chances, verdict, headline, replies, order, has_layout=votes > 1)
        reasons, comments = verdict.reasons, set_apart(document, replies, verdict, thread.extents if thread else None)
        if self.engine == "learned" and self.lean == "balanced":
            settle_doubts(document, verdict, kind, headline)
        if self.engine in ("learned", "subtract"):
            if thread:
                thread.complete()
            elif kind in LISTS:
                restore_titles(document, reasons)
            complete(document, verdict)
            if headline is not None:
                restore_key_facts(document, reasons, kind, headline)
        # A heading that turns out not to be the title stays in the text.
        if (headline := title.on(kind).block) != title.block and title.block is not None:
            reasons[title.block] = "content"
        posts = thread.posts(page.url) if thread else []
        return Selection([], reasons, verdict.confidence, comments, headline, verdict.scores, kind, posts)

    def _conclude(self, page: Page) -> None:
        """Let the profile's rules and the headline have the last word."""
        if has_rules := self.layouts or self.keep or self.drop:
            page.read_whole()
        assert page.selection is not None
        selection, reasons = page.selection, page.selection.reasons
        if has_rules:
            apply_rules(page.document, reasons, self._layouts, self.keep, self.drop)
        if selection.headline is not None and reasons[selection.headline] != "drop-rule":
            reasons[selection.headline] = "content" if self.headline else "headline"
        selection.kept = [index for index, reason in enumerate(reasons) if reason in KEPT]
        comments = ([index for index in blocks if reasons[index] == "comment"] for blocks in selection.comments)
        selection.comments = list(filter(None, comments))

    def _replies(self, document: Document) -> list[range]:
        return [] if self.engine == "verbatim" or is_converted(document) else find_replies(document)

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


def _vote_on_type(page: Page, verdict: Verdict, groups: Callable[[], BlockGroups | None]) -> tuple[Floats, int]:
    """Give the chance of each page type, and how many siblings had a vote."""
    akin = page.template.akin if page.template else ()
    votes = [sibling.chances for sibling in akin if sibling.chances is not None]
    # A URL says much of a page's type, so siblings that lack theirs cannot speak for one that has it.
    is_settled = verdict.fits and agree(votes) and all(sibling.url or not page.url for sibling in akin)
    return vote(None if is_settled else chances_of(page.document, page.url, groups()), votes), len(votes)
