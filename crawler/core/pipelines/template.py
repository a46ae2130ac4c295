"""Compares the page with its siblings, and names its layout."""

from dataclasses import dataclass

from crawler.core.documents.marks import is_converted
from crawler.core.layout.template import template as layouts
from crawler.core.layout.template.choice import is_near
from crawler.core.layout.template.fingerprint import fingerprint
from crawler.core.layout.template.template import DEFAULT_THRESHOLD, template_for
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
        is_document = is_converted(page.document)
        document, siblings = page.document, () if is_document else page.siblings
        own = fingerprint(document, page.url, whole=True) if siblings else None
        page.template = template_for(own, siblings, self.threshold) if own else layouts.Template()
        # A crawl puts the layout's first page before the other siblings, and that may be this very page.
        near = (one.url for one in siblings if own and one.url and is_near(own.skeleton, one.skeleton))
        page.siblings = [one for one in page.siblings if not page.url or one.url != page.url]
        page["template"] = {
            "siblings": [one.url for one in page.template.siblings],
            "layout": None if is_document else next(near, page.url),
        }
        if not page.template.pages and not is_document:
            page.warn("no-sibling")
        return page
