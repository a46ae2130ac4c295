"""Finds the page's lists of records, aligns their fields, and spreads the types of entities along them."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

from crawler.core.content.types.model import TYPES
from crawler.core.content.types.shaping import LISTS
from crawler.core.dom.visible_text import visible_text
from crawler.core.layout.shapes import Shapes
from crawler.core.layout.template.fingerprint import Fingerprint
from crawler.core.layout.template.spots import place_of
from crawler.core.page import Page
from crawler.core.pipelines.entities import write_entities
from crawler.core.pipelines.step import Step
from crawler.core.structure.entities.spreading import TypePropagator
from crawler.core.structure.entities.values import ValueReader
from crawler.core.structure.groups.examples import ExampleMatcher
from crawler.core.structure.groups.menus import Menus
from crawler.core.structure.groups.mining import find_groups, mine
from crawler.core.structure.groups.structures import StructureLibrary, own_structure
from crawler.core.structure.groups.writing import written
from crawler.core.urls.resolving import Resolver
from crawler.core.values.locale import locale_of


@dataclass
class Groups(Step):
    needs = ("content", "entities")

    #: Write only the groups that hold one of these values.
    like: tuple[str, ...] = ()
    #: Tried before the shipped ones.
    structures: tuple[dict[str, Any], ...] = ()

    def __post_init__(self) -> None:
        self._examples = ExampleMatcher([self.like] if isinstance(self.like, str) else self.like) if self.like else None
        self._structures = [own_structure(entry) for entry in self.structures]

    def process_item(self, page: Page) -> Page:
        assert page.locale is not None
        assert page.selection is not None
        visible = visible_text(page.document)
        reader = ValueReader(visible.text, page.locale)
        spreader = TypePropagator(page.entities, reader)
        library = StructureLibrary(visible, self._structures)
        groups = find_groups(visible, _menus(page), page.selection, library, spreader)
        write_entities(page, entities := spreader.entities)
        page.grids = [(g.start, g.end) for g in groups if g.kind == "product-grid" and len(g.records) > 2]
        if self._examples:
            groups = self._examples.holding(groups, entities, reader)
        resolve = Resolver(page.document, page.url)
        page["groups"] = [written(group, visible, resolve) for group in groups]
        return page

    def _describe_sibling(self, page: Page, known: Fingerprint) -> Fingerprint:
        """Only a page whose content is a list has a main list, and only if no other element has its records' place."""
        assert page.selection is not None
        if known.chances is None or TYPES[int(known.chances.argmax())] not in LISTS:
            return known
        document, visible = page.document, visible_text(page.document)
        kept = set(page.selection.kept)
        selection = replace(page.selection, scores=[float(block.index in kept) for block in document.blocks])
        menus = Menus(visible, page.selection.kept, (), is_listing=True)
        spreader = TypePropagator([], ValueReader(visible.text, locale_of(document, page.url)))
        for main in mine(visible, Shapes(visible), menus, selection, spreader)[:1]:
            places = {place_of(document, element) for record in main.records for element in record.elements}
            count = sum(place_of(document, box) in places for box in document.boxes)
            if menus.is_content(main) and len(places) == 1 and count == len(main.records):
                return replace(known, main_list=places.pop())
        return known


def _menus(page: Page) -> Menus:
    assert page.selection is not None
    akin = page.template.akin if page.template else ()
    votes = Counter(sibling.main_list for sibling in akin if sibling.main_list is not None)
    usual = [place for place, count in votes.items() if 2 * count > len(akin)]
    is_listing = page.selection.page_type in LISTS
    return Menus(visible_text(page.document), page.selection.kept, _template(page), is_listing, usual)


def _template(page: Page) -> list[int]:
    """List the blocks that most of the page's siblings have in the same place."""
    if not page.template:
        return []
    return [
        index
        for index, count in enumerate(page.template.shared_in(page.document))
        if 2 * count > len(page.template.pages)
    ]
