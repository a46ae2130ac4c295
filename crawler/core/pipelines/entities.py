"""Finds the people, organisations, places, contact details, dates and prices on the whole visible page."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from crawler.core.dom.visible_text import visible_text
from crawler.core.metadata.sources import attributes_of
from crawler.core.page import Page
from crawler.core.pipelines.step import Step
from crawler.core.structure.entities.custom import EntityPatterns, WordLists
from crawler.core.structure.entities.entity import Entity
from crawler.core.structure.entities.finder import EntityFinder
from crawler.core.structure.entities.names.crf import load_crf
from crawler.core.structure.entities.spreading import TypePropagator
from crawler.core.structure.entities.values import ValueReader
from crawler.core.textfile import read_text
from crawler.core.values.locale import is_country, locale_of


@dataclass
class Entities(Step):
    needs = ("content",)
    follows = ("language",)

    #: The ISO 3166 code of the country whose phone numbers, dates and dollars the pages have.
    country: str | None = None
    #: By type: a file with one name on each line, or the names themselves.
    words: dict[str, Path | tuple[str, ...]] = field(default_factory=dict)
    #: By type: a regular expression.
    patterns: dict[str, str] = field(default_factory=dict)
    #: By type: class tokens.
    classes: dict[str, tuple[str, ...]] = field(default_factory=dict)
    #: A model for names, in place of the shipped one.
    model: Path | None = None

    def __post_init__(self) -> None:
        if self.country is not None:
            self.country = self.country.strip().upper().replace("UK", "GB")
            if not is_country(self.country):
                raise ValueError(f"country must be a two-letter ISO 3166 code such as GB, not {self.country!r}")
        if self.model:
            load_crf(self.model)
        words = {kind: _lines(names) if isinstance(names, Path) else names for kind, names in self.words.items()}
        classes = {t.lstrip("."): kind for kind, tokens in self.classes.items() for t in " ".join(tokens).split()}
        self._finder = EntityFinder(WordLists(words), EntityPatterns(self.patterns), classes, self.model)

    def process_item(self, page: Page) -> Page:
        page.read_whole()
        visible = visible_text(page.document)
        locale = locale_of(page.document, page.url, self.country, page.get("language"))
        spreader = TypePropagator(self._finder.find(visible, page.url, locale), ValueReader(visible.text, locale))
        spreader.along_enumerations()
        spreader.along_lists(visible)
        page.locale = locale
        write_entities(page, spreader.entities)
        return page


def write_entities(page: Page, entities: list[Entity]) -> None:
    """Write the entities, and hand them on. Those that have been written before are not located again."""
    written = dict(zip(map(id, page.entities), page.get("entities", ()), strict=False))
    content = set(page.selection.kept if page.selection else ())
    page["entities"] = [written.get(id(entity)) or _written(entity, page, content) for entity in entities]
    page.entities = entities


def _written(entity: Entity, page: Page, content: set[int]) -> dict[str, Any]:
    visible = visible_text(page.document)
    source: list[int] | None
    if entity.link is None:
        text, source = visible.text[entity.start : entity.end], visible.source(entity.start, entity.end)
        block = visible.blocks[visible.block_at(entity.start)].index
    else:
        link = page.document.elements[entity.link]
        text, block = str(entity.value), link.first_block
        source = next(([start, start + len(raw)] for start, raw, _ in attributes_of(page.document, link)), None)
    return {
        "type": entity.type,
        "text": text,
        "value": entity.value,
        "source": source,
        "evidence": entity.evidence,
        "in_content": block in content,
    }


def _lines(path: Path) -> Iterable[str]:
    return [line for line in read_text(path).splitlines() if not line.lstrip().startswith("#")]
