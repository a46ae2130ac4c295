"""Reads ``<meta>`` tags: OpenGraph, Twitter, Dublin Core, citation tags and the rest."""

from collections.abc import Iterator
from dataclasses import dataclass

from crawler.core.dom.caching import per_document
from crawler.core.dom.document import Document


@dataclass(frozen=True, slots=True)
class MetaTags:
    """Names are in lower case, and no value is blank."""

    #: In document order, on which OpenGraph's structured properties depend.
    pairs: list[tuple[str, str]]
    by_name: dict[str, list[str]]

    def first(self, *names: str) -> str | None:
        return next(self.all(*names), None)

    def all(self, *names: str) -> Iterator[str]:
        """Yield the values of the first name, then of the next, with white space collapsed."""
        for name in names:
            for value in self.by_name.get(name, ()):
                yield " ".join(value.split())


@per_document
def meta_tags(document: Document) -> MetaTags:
    tags = MetaTags([], {})
    for meta in document.find("meta"):
        attr = meta.attr
        if value := (attr("content") or "").strip():
            for names in (attr("property"), attr("name") or attr("http-equiv")):
                for name in names.lower().split() if names else ():
                    tags.pairs.append((name, value))
                    tags.by_name.setdefault(name, []).append(value)
    return tags
