"""What do the names in the markup say about each block?"""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import TypedDict

from crawler.dom.nodes import Element
from crawler.dom.passage import Passage, Span
from crawler.extract.lexicon import lexicon
from crawler.extract.urls import Resolver

# Every block repeats its ancestors' words. Beyond the nearest of them, they only make the record larger.
_MAX_INHERITED = 48

_ATTRIBUTES = ("class", "id", "itemprop", "rel", "role")
_WORD = re.compile(r"[A-Z]+(?![^\W\dA-Z_])|[A-Z]?[^\W\dA-Z_]+|\d+")


class Names(TypedDict):
    """``tokens`` are as written, after their attribute: ``class=productPrice``. ``words`` are split and lower-cased."""

    tokens: list[str]
    words: list[str]
    meanings: list[str]


class InlineFeatures(Names):
    start: int
    end: int
    tag: str
    #: Where a link leads.
    href: str | None
    #: The machine-readable value, as of ``<time>`` or ``<meter>``.
    value: str | None


class BlockFeatures(Names):
    ancestors: Names
    inline: list[InlineFeatures]


_Names = tuple[tuple[str, ...], tuple[str, ...], tuple[str, ...]]
_NO_NAMES: _Names = ((), (), ())


def block_features(passage: Passage, resolve: Resolver) -> list[BlockFeatures]:
    """Give one entry for each block. An inline element is listed with the block in which it starts."""
    inherited: dict[Element | None, _Names] = {None: _NO_NAMES}
    features = list[BlockFeatures]()
    for block in passage.blocks:
        parent = block.element.parent
        tokens, words, meanings = _names_of(block.element)
        above = inherited.get(parent) or _inherit(parent, inherited)
        ancestors: Names = {"tokens": [*above[0]], "words": [*above[1]], "meanings": [*above[2]]}
        features.append(
            {"tokens": [*tokens], "words": [*words], "meanings": [*meanings], "ancestors": ancestors, "inline": []}
        )
    position, starts = 0, [*passage.starts[1:], len(passage.text)]
    for span in passage.spans():
        while span.start >= starts[position]:
            position += 1
        if inline := _inline(span, resolve):
            features[position]["inline"].append(inline)
    return features


def _inline(span: Span, resolve: Resolver) -> InlineFeatures | None:
    element = span.element
    tokens, words, meanings = _names_of(element)
    href = resolve(element.get("href")) if element.tag == "a" else None
    if not (tokens or meanings or href):
        return None
    attribute = lexicon("meanings")["values"].get(element.tag)
    value = element.get("content") or (element.get(attribute) if attribute else "")
    return {
        "start": span.start,
        "end": span.end,
        "tag": element.tag,
        "tokens": [*tokens],
        "words": [*words],
        "meanings": [*meanings],
        "href": href,
        "value": value or None,
    }


def _inherit(element: Element | None, inherited: dict[Element | None, _Names]) -> _Names:
    """Gather the names of ``element`` and all around it, the nearest first."""
    chain = []
    while element is not None and element not in inherited:
        chain.append(element)
        element = element.parent
    names = inherited[element]
    for step in reversed(chain):
        if (own := _names_of(step)) != _NO_NAMES:
            names = _joined(own, names)
        inherited[step] = names
    return names


@lru_cache(maxsize=1024)
def _joined(own: _Names, outer: _Names) -> _Names:
    tokens, words, meanings = (_distinct(near + far)[:_MAX_INHERITED] for near, far in zip(own, outer, strict=True))
    return tokens, words, meanings


def _names_of(element: Element) -> _Names:
    return _read(element.tag, *map(element.node.attr, _ATTRIBUTES))


@lru_cache(maxsize=4096)
def _read(tag: str, *values: str | None) -> _Names:
    table = lexicon("meanings")
    named = [
        (attribute, name)
        for attribute, value in zip(_ATTRIBUTES, values, strict=True)
        if value
        for name in value.split()
    ]
    tokens = _distinct([f"{attribute}={name}" for attribute, name in named])
    words = _distinct(" ".join(_WORD.findall(" ".join(filter(None, values)))).lower().split())
    meanings = [table["tag"].get(tag), *[table[attribute].get(name) for attribute, name in named]]
    return tokens, words, _distinct(filter(None, meanings))


def _distinct(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(names))
