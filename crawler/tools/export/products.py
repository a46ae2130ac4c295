"""Makes the rows of ``--as products``. A folder whose profile did not look for products has them in its archive."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

from crawler.core.dom.collector import collector_paused
from crawler.core.errors import PageError
from crawler.core.metadata.pagination.addresses import address
from crawler.core.structure.products.identity import product_identity
from crawler.core.structure.products.merge import Product, may_sell
from crawler.store.ledger.lookups import last_responses
from crawler.store.records.history import Record
from crawler.store.replay import Replay
from crawler.store.scratch import Scratch
from crawler.tools.export.forms import Form, Row
from crawler.tools.export.request import Request
from crawler.tools.export.selection import Selection

_STEPS = ("metadata", "language", "images", "entities", "groups", "product")
_FIELDS = tuple(Product.__annotations__)


class Products(Form):
    keys = ("url", *_FIELDS)

    def __init__(self, selection: Selection, request: Request) -> None:
        super().__init__(selection, request)
        self._replay = Replay(selection.out, also=_STEPS)
        self._has_own_steps = any("." in step for step in self._replay.profile.get("pipelines", ()))
        self._unread, self._cause = 0, ""
        # A price or a stock can change outside the content, and the page then keeps its record.
        self._responses = Scratch[dict[str, Any]]()
        for url, pointer in last_responses(selection.ledger):
            self._responses.add(url, pointer)

    def rows(self, record: Record) -> Iterator[Row]:
        self.require(record, "url", "text")
        if not self._is_copy(record) and (product := self._product(record)):
            yield {"url": record["url"]} | {key: product.get(key) for key in _FIELDS}

    def basis(self, record: Record) -> object:
        return record, self._responses.get(record["url"]), self._is_copy(record)

    def notices(self) -> Iterable[str]:
        yield from self._replay.notices
        if self._unread:
            unread = f"{self._unread:,} of the pages could not be read from the archive ({self._cause})"
            yield f"{unread}, so products may be missing"

    def close(self) -> None:
        self._replay.close()

    def _is_copy(self, record: Record) -> bool:
        """A product has one row, though links add a list, a tracker or a category to its URL."""
        original = record.get("duplicate_of")
        # An older folder has also marked products that only share a description.
        if not original or self._identities.get(str(original)) != [product_identity(record)]:
            return False
        own, other, named = address(record["url"]), address(original), (record.get("metadata") or {}).get("canonical")
        return (own.host, own.path) == (other.host, other.path) or bool(named and address(named) == other)

    @cached_property
    def _identities(self) -> Scratch[str]:
        identities = Scratch[str]()
        for record in self.selection.pages():
            identities.add(str(record.get("url")), product_identity(record))
        return identities

    def _product(self, record: Record) -> Record | None:
        written = (record.get("metadata") or {}).get("product")
        pointer = next(iter(self._responses.get(record["url"])), record.get("warc"))
        if written and written.keys() >= set(_FIELDS) and pointer == record.get("warc"):
            return dict(written)
        with collector_paused():
            try:
                page = self._replay.page(record | {"warc": pointer})
                if record.get("page_type") != "product" and not may_sell(page.document, page.url):
                    return None
                self._replay.judge(page, record)
            except PageError as error:
                self._unread, self._cause = self._unread + 1, self._cause or str(error)
                return written
        product: Record | None = page["metadata"]["product"]
        if product and self._has_own_steps and page["text"] != record["text"]:
            # What such a step has taken out of the text must not come back.
            product["description"] = record["text"]
        return product
