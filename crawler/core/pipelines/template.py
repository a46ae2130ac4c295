"""Compares the page with its siblings, names its layout, and spares it the walk through its furniture."""

from collections.abc import Sequence
from dataclasses import dataclass

from crawler.core.documents.marks import is_converted
from crawler.core.dom.pieces import find_pieces
from crawler.core.dom.skeleton import skeleton_of
from crawler.core.layout.template import template as layouts
from crawler.core.layout.template.choice import is_near, same_layout
from crawler.core.layout.template.fingerprint import Fingerprint, fingerprint
from crawler.core.layout.template.template import DEFAULT_THRESHOLD, furniture_of, template_for
from crawler.core.page import Page
from crawler.core.pipelines.step import Step


@dataclass(frozen=True)
class Template(Step):
    #: The share of a subtree's text that must match.
    threshold: float = DEFAULT_THRESHOLD

    def __post_init__(self) -> None:
        if not 0 < self.threshold <= 1:
            raise ValueError(f"threshold must be above 0 and at most 1, not {self.threshold}")

    def process_item(self, page: Page) -> Page:
        # A document's siblings are its own pages, which its converter has compared.
        is_document = is_converted(page.parsed)
        siblings = () if is_document else list(page.siblings)
        page.template = self._template(page, siblings) if siblings else layouts.Template()
        # A crawl puts the layout's first page before the other siblings, and that may be this very page.
        near = (one.url for one in siblings if one.url and is_near(skeleton_of(page.parsed), one.skeleton))
        page.siblings = [one for one in page.siblings if not page.url or one.url != page.url]
        page["template"] = {
            "siblings": [one.url for one in page.template.siblings],
            "layout": None if is_document else next(near, page.url),
        }
        if not page.template.pages and not is_document:
            page.warn("no-sibling")
        return page

    def _template(self, page: Page, siblings: Sequence[Fingerprint]) -> layouts.Template:
        others = [one for one in siblings if not page.url or one.url != page.url]
        akin = tuple(others[at] for at in same_layout(skeleton_of(page.parsed), (one.skeleton for one in others)))
        page.trim(furniture_of(akin))
        found = find_pieces(page.parsed, page.furniture).values()
        omitted = (akin[0].texts[index] for piece in found for index in akin[0].pieces[piece])
        template = template_for(fingerprint(page.document, page.url, whole=True), siblings, self.threshold, omitted)
        # The record does not name the siblings that are copies, so they must have no say in the furniture.
        return template if furniture_of(template.akin) == page.furniture else self._template(page, template.siblings)
