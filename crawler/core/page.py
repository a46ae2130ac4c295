"""The item that travels through the pipelines."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from crawler.core.dom.document import Document
from crawler.core.dom.encoding import decode
from crawler.core.dom.nodes import Range, SourceElement
from crawler.core.dom.parsed import MAX_ELEMENTS, Parsed
from crawler.core.dom.passage import Passage
from crawler.core.dom.pieces import Piece, find_pieces
from crawler.core.urls.credentials import anonymous

if TYPE_CHECKING:
    from crawler.core.content.selection import Selection
    from crawler.core.layout.template.fingerprint import Fingerprint
    from crawler.core.layout.template.template import Template
    from crawler.core.metadata.pagination.links import Candidate
    from crawler.core.metadata.rights import Statement
    from crawler.core.structure.entities.entity import Entity
    from crawler.core.text.minhash import Sketch
    from crawler.core.values.locale import Locale

SCHEMA = 1

_FETCH_KEYS = ("fetched_at", "status", "ip", "content_type", "encoding", "warc", "origin")
_TREE = ("parsed", "document")
_CACHES = ("source", *_TREE, "passage", "elements")


class Page(dict[str, Any]):
    """One HTML page. As a dict it is the record so far; its attributes are what steps need to add to it.

    The tree is a cache. It is never pickled, and is built again where it is next needed.
    """

    def __init__(
        self,
        body: str | bytes,
        url: str | None = None,
        *,
        siblings: Sequence[Fingerprint] = (),
        max_elements: int = MAX_ELEMENTS,
        **fetch: Any,
    ) -> None:
        url = url and anonymous(url)
        super().__init__({"schema": SCHEMA, "url": url, **dict.fromkeys(_FETCH_KEYS), **fetch, "warnings": []})
        self.body = body
        self.url = url
        self.siblings = siblings
        self.max_elements = max_elements
        #: Set by the template step.
        self.template: Template | None = None
        #: Set by the template step: the boxes of which ``document`` has only the first blocks.
        self.furniture = frozenset[Piece]()
        #: Set by the content step.
        self.selection: Selection | None = None
        #: The response's ``X-Robots-Tag`` headers, one on each line.
        self.robots_header = ""
        #: The URL that its headers name as canonical, or that the duplicates step has found in its HTML.
        self.canonical: str | None = None
        #: What is said of its rights outside its HTML.
        self.rights_statements: list[Statement] = []
        #: Set by the pagination step, by algorithm.
        self.pagination_candidates: dict[str, list[Candidate]] = {}
        #: Set by the entities step. The groups step adds entities.
        self.locale: Locale | None = None
        self.entities: list[Entity] = []
        #: Set by the groups step: where the visible text shows grids of products.
        self.grids: list[Range] = []
        #: Set by the duplicates step.
        self.sketch: Sketch | None = None
        #: All that a short page shows, by which a crawl knows an outage. Siblings decide its text, but not this.
        self.shown_text: str | None = None
        #: CPU seconds, by step.
        self.timings: dict[str, float] = {}
        #: Whatever a user's step hands on, by the step's name. It must pickle, and is not written.
        self.notes: dict[str, Any] = {}

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in _CACHES}

    def __repr__(self) -> str:
        return f"<Page {self.url}>"

    @cached_property
    def source(self) -> str:
        """The HTML that all source ranges index."""
        if isinstance(self.body, str):
            return self.body
        decoded = decode(self.body, self.get("content_type"))
        self["encoding"] = decoded.encoding
        if decoded.guessed:
            self.warn("encoding-guessed")
        return decoded.text

    @cached_property
    def parsed(self) -> Parsed:
        return Parsed(self.source, self.get("content_type"), self.max_elements, self.get("encoding") or "utf-8")

    @cached_property
    def document(self) -> Document:
        return Document(self.parsed, find_pieces(self.parsed, self.furniture).keys())

    @cached_property
    def passage(self) -> Passage:
        """The blocks of ``text``."""
        if self.selection is None:
            raise LookupError("this page has no text yet: the content step has not run")
        return Passage(self.document, self.selection.kept)

    @cached_property
    def elements(self) -> list[SourceElement]:
        """Every element in document order, with its source ranges."""
        return (Document(self.parsed) if self.furniture else self.document).source_elements()

    def trim(self, furniture: frozenset[Piece]) -> None:
        """Say what ``document`` is to trim. It is built again only if that changes it."""
        self.furniture = furniture
        if "document" in vars(self) and self.document.trimmed != find_pieces(self.parsed, self.furniture).keys():
            self._forget("document", "passage")

    def read_whole(self) -> None:
        """Put the furniture back into ``document`` and ``selection``, for whatever looks beyond the content."""
        before = self.document
        self.trim(frozenset())
        if self.selection and before is not self.document:
            self.selection = self.selection.moved(before.positions_in(self.document), self.document.blocks)

    def take_tree(self, other: Page) -> None:
        """Share what has been built of another page with the same source."""
        vars(self).update({name: built for name, built in vars(other).items() if name in _TREE})
        self.trim(self.furniture)

    def drop_tree(self) -> None:
        self._forget(*_TREE, "passage")

    def _forget(self, *names: str) -> None:
        for name in names:
            vars(self).pop(name, None)

    def source_range(self, start: int, end: int) -> Range:
        """Give the range of ``source`` that ``page["text"][start:end]`` came from."""
        return self.passage.source(start, end)

    def warn(self, cause: str) -> None:
        """Add a named cause to the record's ``warnings``."""
        if cause not in self.setdefault("warnings", []):
            self["warnings"].append(cause)

    def to_dict(self) -> dict[str, Any]:
        """Give the record as a plain dict."""
        record = dict(self)
        record["warnings"] = record.pop("warnings", [])
        return record
