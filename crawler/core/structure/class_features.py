"""What do the names in the markup say about each block?"""

import re
from functools import lru_cache
from typing import TypedDict

from crawler.core.dom.caching import spans_of
from crawler.core.dom.nodes import Element
from crawler.core.dom.passage import Passage, Span
from crawler.core.lexicon import lexicon
from crawler.core.urls.resolving import Resolver

# Every block repeats its ancestors' words. Beyond the nearest of them, they only make the record larger.
_MAX_INHERITED = 48

_ATTRIBUTES = ("class", "id", "itemprop", "rel", "role")
_WORD = re.compile(r"[A-Z]+(?![^\W\dA-Z_])|[A-Z]?[^\W\dA-Z_]+|\d+")
_LOWER_WORD = re.compile(r"[^\W\d_]+|\d+")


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
    """Give one entry for each block. An inline element is listed with the block in which it starts.

    Blocks with one parent share one ``ancestors``.
    """
    inherited: dict[Element | None, _Names] = {None: _NO_NAMES}
    shared: dict[Element | None, Names] = {}
    features = list[BlockFeatures]()
    for block in passage.blocks:
        parent = block.element.parent
        if (ancestors := shared.get(parent)) is None:
            tokens, words, meanings = _inherit(parent, inherited)
            ancestors = shared[parent] = {"tokens": [*tokens], "words": [*words], "meanings": [*meanings]}
        tokens, words, meanings = _names_of(block.element)
        features.append(
            {"tokens": [*tokens], "words": [*words], "meanings": [*meanings], "ancestors": ancestors, "inline": []}
        )
    position, starts = 0, [*passage.starts[1:], len(passage.text)]
    for span in spans_of(passage):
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
    return (
        tuple(dict.fromkeys(own[0] + outer[0]))[:_MAX_INHERITED],
        tuple(dict.fromkeys(own[1] + outer[1]))[:_MAX_INHERITED],
        tuple(dict.fromkeys(own[2] + outer[2])) if own[2] else outer[2],
    )


def _names_of(element: Element) -> _Names:
    """Most elements have a class and nothing else, which saves asking for the other attributes."""
    if len(element.attr_names) == bool(element.classes):
        return _read(element.tag, element.classes)
    attr = element.attr
    return _read(element.tag, element.classes, attr("id"), attr("itemprop"), attr("rel"), attr("role"))


@lru_cache(maxsize=4096)
def _read(tag: str, *values: str | None) -> _Names:
    table = lexicon("meanings")
    tokens, words, meanings = list[str](), list[str](), [table["tag"][tag]] if tag in table["tag"] else []
    for attribute, value in zip(_ATTRIBUTES, values, strict=False):
        if value:
            names, known = value.split(), table[attribute]
            tokens += [f"{attribute}={name}" for name in names]
            meanings += [known[name] for name in names if name in known]
            words += _LOWER_WORD.findall(value) if value.islower() else " ".join(_WORD.findall(value)).lower().split()
    return tuple(dict.fromkeys(tokens)), tuple(dict.fromkeys(words)), tuple(dict.fromkeys(meanings))
