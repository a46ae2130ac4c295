"""Keeps the trees that a worker has built, so that a page's links, fingerprint and steps share one parse."""

from collections import OrderedDict
from collections.abc import Mapping
from typing import Any

from crawler.core.page import Page

# The pages in flight, and some that wait for siblings. A tree takes some fifteen bytes for each character of HTML.
_MAX_TREES = 64
_MAX_CHARACTERS = 3_000_000

_trees: OrderedDict[str, Page] = OrderedDict()


def key_of(record: Mapping[str, Any]) -> str:
    pointer = record.get("warc") or {}
    return f"{pointer.get('file')}:{pointer.get('offset')}"


def take(page: Page) -> None:
    """Give a page the tree that was kept for it, if there is one."""
    if (kept := _trees.pop(key_of(page), None)) and kept.source == page.source:
        page.take_tree(kept)


def keep(page: Page) -> Page:
    """Keep the page itself, and so whatever comes to be built of it."""
    take(page)
    _ = page.parsed
    _trees[key_of(page)] = page
    characters = sum(len(kept.source) for kept in _trees.values())
    while len(_trees) > 1 and (len(_trees) > _MAX_TREES or characters > _MAX_CHARACTERS):
        characters -= len(_trees.popitem(last=False)[1].source)
    return page


def clear() -> None:
    _trees.clear()
