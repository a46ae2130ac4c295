"""Lets several steps share what one of them has read from a page."""

from collections.abc import Callable
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar, cast

from crawler.core.dom.document import Document
from crawler.core.dom.parsed import Parsed
from crawler.core.dom.passage import Passage

K = TypeVar("K", Parsed, Document, Passage)
P = ParamSpec("P")
T = TypeVar("T")


def per_document(read: Callable[Concatenate[K, P], T]) -> Callable[Concatenate[K, P], T]:
    """Keep each result while what it was read from lives. It must not refer to that, and nobody may change it."""

    @wraps(read)
    def cached(source: K, /, *arguments: P.args, **named: P.kwargs) -> T:
        if (key := (read, *arguments, *named.items())) not in source.results:
            source.results[key] = read(source, *arguments, **named)
        return cast(T, source.results[key])

    return cached


spans_of = per_document(Passage.spans)
