"""Finds the page's lists of records, aligns their fields, and spreads the types of entities along them."""

from dataclasses import dataclass
from typing import Any

from crawler.core.extract.entities.spreading import TypePropagator
from crawler.core.extract.entities.values import ValueReader
from crawler.core.extract.groups.examples import ExampleMatcher
from crawler.core.extract.groups.mining import find_groups
from crawler.core.extract.groups.ranking import Ranker
from crawler.core.extract.groups.structures import StructureLibrary, own_structure
from crawler.core.extract.groups.writing import written
from crawler.core.extract.urls import Resolver
from crawler.core.extract.visible import visible_text
from crawler.core.page import Page
from crawler.core.pipelines.entities import write_entities
from crawler.core.pipelines.step import Step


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
        visible = visible_text(page.document)
        reader = ValueReader(visible.text, page.notes["locale"])
        spreader = TypePropagator(page.notes["entities"], reader)
        template = _template(page)
        ranker = Ranker(visible, page.selection.kept if page.selection else (), template)
        groups = find_groups(visible, ranker, StructureLibrary(visible, self._structures), spreader)
        write_entities(page, entities := spreader.entities)
        page.notes["grids"] = [(g.start, g.end) for g in groups if g.kind == "product-grid" and len(g.records) > 2]
        if self._examples:
            groups = self._examples.holding(groups, entities, reader)
        resolve = Resolver(page.document, page.url)
        page["groups"] = [written(group, visible, resolve) for group in groups]
        return page


def _template(page: Page) -> list[int]:
    """List the blocks that most of the page's siblings have in the same place."""
    if not page.overlay:
        return []
    return [index for index, count in enumerate(page.overlay.marked) if 2 * count > len(page.overlay.siblings)]
