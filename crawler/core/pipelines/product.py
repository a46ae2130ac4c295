"""Writes what a product's page sells, and for how much."""

from dataclasses import replace

from crawler.core.declared.meta_tags import meta_tags
from crawler.core.declared.site_name import SiteName
from crawler.core.dom.visible_text import VisibleText, visible_text
from crawler.core.layout.template.fingerprint import Fingerprint
from crawler.core.page import Page
from crawler.core.pipelines.step import Step
from crawler.core.structure.products.area import Area
from crawler.core.structure.products.merge import read_product, sure_fields
from crawler.core.structure.products.placed import product_sources, read_placed, spots_of
from crawler.core.values.locale import locale_of


class Product(Step):
    needs = ("content", "metadata", "entities")
    follows = ("groups",)

    def process_item(self, page: Page) -> Page:
        visible = visible_text(page.document)
        prices = [entity for entity in page.entities if entity.type == "price"]
        assert page.selection is not None and page.locale is not None
        document, headline, kind = page.document, _headline(page, visible), page.selection.page_type
        akin = page.template.akin if page.template else ()
        placed = read_placed(document, [sibling.spots for sibling in akin])
        has_headline = page.selection.headline is not None or bool(document.find("h1"))
        area = Area(visible, page.url, headline, page.selection.kept, prices, page.grids, has_headline)
        siblings = page.template.siblings if page.template else ()
        pictures = [sibling.pictures for sibling in siblings]
        product = read_product(area, page["title"] or "", page.locale, kind, placed, pictures)
        if product and product["name"]:
            titles = [sibling.title for sibling in siblings]
            product["name"] = SiteName(meta_tags(document), document.title, titles).remove_if_known(product["name"])
        page["metadata"]["product"] = product
        if product and visible.blocks:
            page["metadata_sources"] |= product_sources(document, _block_at(visible, headline), product)
        return page

    def _describe_sibling(self, page: Page, known: Fingerprint) -> Fingerprint:
        document, visible = page.document, visible_text(page.document)
        if not visible.blocks:
            return known
        headline = _headline(page, visible)
        block = _block_at(visible, headline)
        sure = sure_fields(visible, document.blocks[block].text, headline, locale_of(document, page.url))
        return replace(known, spots={**known.spots, **spots_of(document, block, sure)})


def _block_at(visible: VisibleText, offset: int) -> int:
    return visible.blocks[visible.block_at(offset)].index


def _headline(page: Page, visible: VisibleText) -> int:
    """Place the headline in the visible text, or else the start of the content."""
    assert page.selection is not None
    blocks = page.document.blocks
    chosen = [] if page.selection.headline is None else [blocks[page.selection.headline].element]
    for element in (*chosen, *page.document.find("h1"), *[blocks[index].element for index in page.selection.kept[:1]]):
        if visible.pieces(element):
            return visible.span(element)[0]
    return 0
