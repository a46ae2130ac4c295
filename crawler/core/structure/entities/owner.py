"""Finds the organisation whose site it is: by what the page declares, by its title and by its copyright line."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import islice

from crawler.core.declared.fields import DeclaredMetadata
from crawler.core.declared.jsonld import json_ld
from crawler.core.declared.site_name import letters, title_parts
from crawler.core.dom.visible_text import VisibleText
from crawler.core.lexicon import any_of
from crawler.core.lexicon.vocabulary import CAPITALS, cue_words
from crawler.core.structure.entities.entity import Entity

_MAX_WORDS, _MAX_PLACES = 6, 100
# A name of fewer letters is part of a host's name by chance.
_DISTINCT = 5

_ORGANISATIONS = ("organization", "corporation", "localbusiness", "newsmediaorganization")
_NOTICE = re.compile(r"(?:©|\([cC]\)|Copyright|COPYRIGHT)(?:[\s©,.:–-]|\([cC]\)|\d{4}|by\b)*")
_RESERVED = re.compile(r" (?:all rights|alle rechte|tous droits|privacy|terms|site ?map)", re.I)


def find_owner(visible: VisibleText, owners: tuple[str, ...]) -> Iterator[Entity]:
    """Yield each place that has one of its names, the longest first. ``owners`` are the names in its hosts."""
    names = {name for name in _names(visible, owners) if name[:1].isalnum() and name.count(" ") < _MAX_WORDS}
    for name in sorted(names, key=lambda name: (-len(name), name)):
        for at in islice(_places(visible.text, name), _MAX_PLACES):
            end = suffix.end() if (suffix := _legal_form().match(visible.text, at + len(name))) else at + len(name)
            yield Entity("org", at, end, visible.text[at:end], "site")


def _names(visible: VisibleText, owners: tuple[str, ...]) -> Iterator[str]:
    document = visible.document
    graph, parts = json_ld(document), title_parts(document.title[:300])

    def is_hosts(name: str) -> bool:
        own = letters(name).removeprefix("the")
        return any(own == host or (len(host) >= _DISTINCT and own.startswith(host)) for host in owners)

    yield from filter(None, [DeclaredMetadata(document).first("publisher")])
    yield from (
        name for item in graph.of_type(*_ORGANISATIONS) if item in graph.roots for name in graph.texts(item, "name")
    )
    yield from (part for part in parts[1:] if is_hosts(part))
    for notice in _NOTICE.finditer(visible.text):
        if holder := _holder().match(visible.text, notice.end()):
            name = _RESERVED.split(holder[0])[0]
            if is_hosts(name) or letters(name) in map(letters, parts) or _legal_form().search(name):
                yield name


def _places(text: str, name: str) -> Iterator[int]:
    at = text.find(name)
    while at >= 0:
        end = at + len(name)
        if not text[max(at - 1, 0) : at].isalnum() and not text[end : end + 1].isalnum():
            yield at
        at = text.find(name, end)


@cache
def _legal_form() -> re.Pattern[str]:
    return re.compile(rf",? (?=[A-Z])(?i:{any_of(cue_words('sure_legal_forms'))})\b")


@cache
def _holder() -> re.Pattern[str]:
    word = rf"[{CAPITALS}\d](?:[\w&'’-]|\.(?=\w))*"
    return re.compile(
        rf"{word}(?: (?:(?:&|and|of|by|for|the) )?{word}){{0,{_MAX_WORDS - 1}}}(?:{_legal_form().pattern})?"
    )
