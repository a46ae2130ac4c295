"""Writes what a product's page sells, and for how much."""

from crawler.core.extract.products.merge import read_product
from crawler.core.extract.visible import VisibleText, visible_text
from crawler.core.page import Page
from crawler.core.pipelines.step import Step


class Product(Step):
    needs = ("content", "metadata", "entities")
    follows = ("groups",)

    def process_item(self, page: Page) -> Page:
        visible, grids = visible_text(page.document), page.notes.get("grids", ())
        # The prices in a grid are those of other products.
        listed = bytearray(len(visible.text) + 1)
        for start, end in grids:
            listed[start:end] = b"\1" * (end - start)
        prices = [entity for entity in page.notes["entities"] if entity.type == "price" and not listed[entity.start]]
        title, headline = page["title"] or "", _headline(page, visible)
        page["metadata"]["product"] = read_product(visible, page.url, title, headline, prices, page.notes["locale"])
        return page


def _headline(page: Page, visible: VisibleText) -> int:
    """Place the headline in the visible text, or else the start of the content."""
    assert page.selection is not None
    blocks = page.document.blocks
    chosen = [] if page.selection.headline is None else [blocks[page.selection.headline].element]
    for element in (*chosen, *page.document.find("h1"), *[blocks[index].element for index in page.selection.kept[:1]]):
        if visible.pieces(element):
            return visible.span(element)[0]
    return 0
