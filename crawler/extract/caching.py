"""Lets several steps share what one of them has read from a page."""

from collections.abc import Callable
from functools import wraps
from typing import TypeVar
from weakref import WeakKeyDictionary

from crawler.dom.document import Document

T = TypeVar("T")


def per_document(read: Callable[[Document], T]) -> Callable[[Document], T]:
    """Keep the result while the document lives. It must not refer to the document, and nobody may change it."""
    results: WeakKeyDictionary[Document, T] = WeakKeyDictionary()

    @wraps(read)
    def cached(document: Document) -> T:
        if document not in results:
            results[document] = read(document)
        return results[document]

    return cached
