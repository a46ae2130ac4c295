"""Marks pages whose text another page has."""

from dataclasses import dataclass

from crawler.core.declared.annotated import CANONICALS, annotated
from crawler.core.page import Page
from crawler.core.pipelines.step import Step
from crawler.core.structure.products.identity import product_identity
from crawler.core.text.minhash import Sketch, sketch_of
from crawler.core.urls.resolving import Resolver


@dataclass(frozen=True)
class Duplicates(Step):
    """Only sketches the text. Export looks the sketch up, so that no page names an original that gets no record."""

    needs = ("content",)

    #: How alike two texts must be. One word in fifty changed leaves about 0.83.
    threshold: float = 0.8
    #: Whether a duplicate is skipped, and not only marked.
    drop: bool = False

    def __post_init__(self) -> None:
        if not 0 < self.threshold <= 1:
            raise ValueError(f"threshold must be above 0 and at most 1, not {self.threshold}")

    def process_item(self, page: Page) -> Page:
        page["duplicate_of"] = None
        if page["text"]:
            page.sketch = Sketch(self.threshold, self.drop, sketch_of(page["text"], product_identity(page)))
            if named := next(filter(None, (link.get("href") for link in annotated(page.document, CANONICALS))), None):
                page.canonical = Resolver(page.document, page.url)(named)
        return page
