"""What a page declares of itself, field by field, from the most trusted vocabulary to the least."""

from collections.abc import Iterator
from functools import cache, cached_property

from crawler.core.declared.jsonld import json_ld
from crawler.core.declared.meta_tags import meta_tags
from crawler.core.declared.microdata import microdata
from crawler.core.declared.schema import Item, SchemaGraph, as_text, types_of
from crawler.core.dom.document import Document
from crawler.core.lexicon import lexicon, terms

# A page with more works of one rank than this is a listing, and none of them is the page.
_MAX_WORKS = 3
_MAX_ROOTS = 20
_WORK, _OTHER, _PAGE = range(3)


class DeclaredMetadata:
    """The sources of each field are listed in ``lexicon/metadata.toml``."""

    def __init__(self, document: Document, is_list: bool = False) -> None:
        self._document, self._is_list = document, is_list
        self.tags = meta_tags(document)

    def values(self, field: str) -> Iterator[list[str]]:
        """Yield what each source gives for a field, in order of trust. Later sources are read only if asked for."""
        sources = sources_of(field)
        properties = sources["schema"]
        yield from _schema_values(*self.json_ld, properties)
        yield from self._tag_values(sources.get("opengraph", []))
        yield from _schema_values(*self.microdata, properties)
        yield from self._tag_values(sources.get("tags", []))

    def first(self, field: str) -> str | None:
        return next((values[0] for values in self.values(field)), None)

    @cached_property
    def json_ld(self) -> tuple[SchemaGraph, list[Item]]:
        """The graph, and the items in it that stand for the page."""
        graph = json_ld(self._document)
        return graph, _subjects(graph, self._is_list)

    @cached_property
    def microdata(self) -> tuple[SchemaGraph, list[Item]]:
        graph = microdata(self._document)
        return graph, _subjects(graph, self._is_list)

    def _tag_values(self, names: list[str]) -> Iterator[list[str]]:
        for name in names:
            if name in self.tags.by_name and (values := list(filter(None, map(as_text, self.tags.all(name))))):
                yield values


@cache
def sources_of(field: str) -> dict[str, list[str]]:
    return {source: names.split() for source, names in lexicon("metadata")["fields"][field].items()}


def _schema_values(graph: SchemaGraph, subjects: list[Item], properties: list[str]) -> Iterator[list[str]]:
    for item in subjects:
        for name in properties:
            if name in item and (values := list(graph.texts(item, name))):
                yield values


def _subjects(graph: SchemaGraph, is_list: bool) -> list[Item]:
    """List an article or the like first, then what else the page is about, then the page as such."""
    ranked: tuple[list[Item], ...] = [], [], []
    for root in graph.roots:
        # Following a reference copies its item, so it is done for the few items that can be the page.
        entities = graph.values(root, "mainEntity") if sum(map(len, ranked)) < _MAX_ROOTS else []
        inner = [value for value in entities if isinstance(value, dict)]
        for item in (root, *inner) if len(inner) == 1 else (root,):
            if (rank := _rank(types_of(item))) is not None:
                ranked[rank].append(item)
    works, others, pages = ranked
    # The posts of a thread are no listing: the first one is the page's own.
    if len(works) > _MAX_WORKS and "discussionforumposting" not in types_of(works[0]):
        works = []
    if is_list:
        works, others = (items if len(items) == 1 else [] for items in (works, others))
    return works[:_MAX_WORKS] + pages[:_MAX_WORKS] + (others if len(others) <= _MAX_WORKS else [])


def _rank(types: set[str]) -> int | None:
    if any(name.endswith(("article", "posting")) or name in terms("metadata", "works") for name in types):
        return _WORK
    if not types or any(name.endswith("page") for name in types):
        return _PAGE
    return _OTHER if types.isdisjoint(terms("metadata", "furniture")) else None
