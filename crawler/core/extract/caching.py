"""Lets several steps share what one of them has read from a page."""

from collections.abc import Callable
from functools import wraps
from typing import TypeVar
from weakref import WeakKeyDictionary

from crawler.core.dom.document import Document
from crawler.core.dom.passage import Passage

K = TypeVar("K", Document, Passage)
T = TypeVar("T")


def per_document(read: Callable[[K], T]) -> Callable[[K], T]:
    """Keep the result while its document or passage lives. It must not refer to that, and nobody may change it."""
    results: WeakKeyDictionary[K, T] = WeakKeyDictionary()

    @wraps(read)
    def cached(source: K) -> T:
        if (result := results.get(source)) is None:
            result = results[source] = read(source)
        return result

    return cached


spans_of = per_document(Passage.spans)
