"""Finds the runs of capitalised words that may hold a name, each with all that the model may know of it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import groupby
from typing import NamedTuple

from crawler.dom import tags
from crawler.dom.nodes import Element
from crawler.extract.entities.names.words import word
from crawler.extract.entities.vocabulary import CAPITALS, any_of, cue_words, cues, known
from crawler.extract.sitename import letters
from crawler.extract.visible import VisibleText

#: Longer than any name, with a job title before it.
MAX_WORDS = 9
# Two words before and three after are context enough, and fit into this many characters.
_CONTEXT = 28
# A class further out than this is about a region of the page, not about this text.
_MAX_CLIMB = 4
# A shorter name is found in a host's name by chance.
_DISTINCT = 3

TOKEN = re.compile(r"[^\s,]+")
_COPYRIGHT = re.compile(r"©|\(c\)|copyright", re.I)


class Markup(NamedTuple):
    tag: str = ""
    block: str = ""
    #: What the nearest telling class or id says.
    hint: str = ""
    #: Whether a text node starts with the phrase, and whether one ends with it.
    opens: bool = False
    closes: bool = False
    #: Where other text nodes start, from the start of the phrase.
    borders: tuple[int, ...] = ()


class Phrase(NamedTuple):
    """Equal phrases hold equal names, on whichever page they are."""

    text: str
    before: str
    after: str
    markup: Markup
    #: The names in the site's host and e-mail addresses.
    owners: tuple[str, ...]
    in_title: bool
    #: Whether the page has it once, twice or more often.
    repeats: int


def find_phrases(visible: VisibleText, owners: tuple[str, ...]) -> Iterator[tuple[int, Phrase]]:
    """Yield each phrase with its start."""
    text, title = visible.text, visible.document.title.lower()[:300]
    matches = list(_pattern().finditer(text))
    counts = Counter([match[0] for match in matches])
    notable = {found for found in counts if _is_notable(found, owners) or (" " in found and found.lower() in title)}
    signed = {sign.end() for sign in _COPYRIGHT.finditer(text)} if "©" in text or "opyright" in text else set()
    near_sign = {end + offset for end in signed for offset in range(_CONTEXT)}
    hints: dict[Element, str] = {}
    for match in matches:
        found, (start, end) = match[0], match.span()
        if found not in notable and start not in near_sign:
            continue
        node, first, last = visible.node_at(start)
        block = visible.document.blocks[node.block]
        if block.kind == "code" or node.parent.tag in tags.CODE:
            continue
        borders: tuple[int, ...] = ()
        if last < end:
            borders, last = tuple([at - start for at in visible.borders(start, end)]), visible.node_at(end - 1)[2]
        if (hint := hints.get(node.parent)) is None:
            hint = hints[node.parent] = _hint(node.parent)
        markup = Markup(node.parent.tag, block.kind, hint, first == start, last == end, borders)
        before, after = text[max(0, start - _CONTEXT) : start], text[end : end + _CONTEXT]
        yield start, Phrase(found, before, after, markup, owners, found.lower() in title, min(counts[found], 3))


def owner_names(hosts: Iterable[str]) -> tuple[str, ...]:
    """Reduce hosts to the names that their owners chose: "www.tern-air.co.uk" to "ternair"."""
    names = (letters(max(host.removeprefix("www.").split(".")[:-1] or [""], key=len)) for host in hosts)
    usable = (n for n in names if len(n) >= _DISTINCT and not n.isdecimal() and n not in cue_words("free_mail"))
    return tuple(name for name, _ in Counter(usable).most_common(2))


@lru_cache(maxsize=1 << 14)
def _is_notable(text: str, owners: tuple[str, ...]) -> bool:
    words = [word(token) for token in TOKEN.findall(text)]
    if len(words) == 1:
        if words[0].cue:
            return False
    elif known(text):
        return True
    start = words[0].folded
    return any(w.notable for w in words) or (len(start) >= _DISTINCT and any(o.startswith(start) for o in owners))


def _hint(element: Element) -> str:
    holder: Element | None = element
    for _ in range(_MAX_CLIMB):
        if holder is None or holder.tag == "body":
            break
        attr = holder.node.attr
        if hint := _hint_in(holder.tag, attr("class"), attr("id")):
            return hint
        holder = holder.parent
    return ""


@lru_cache(maxsize=4096)
def _hint_in(tag: str, classes: str | None, identifier: str | None) -> str:
    found = _hints().search(f"{classes} {identifier} {tag}".lower())
    return found.lastgroup or "" if found else ""


@cache
def _hints() -> re.Pattern[str]:
    return re.compile("|".join(f"(?P<{hint}>{any_of(words)})" for hint, words in cues()["hints"].items()))


@cache
def _pattern() -> re.Pattern[str]:
    short = sorted({form for w in cue_words("abbreviations") for form in (w.title(), w.upper())}, key=len)
    shortened = "|".join(rf"(?<=\b{any_of(same)})" for _, same in groupby(short, len))
    rest = (
        rf"\w{{0,40}}+(?:(?:[-.&]|['’](?![sS]\b))\w{{1,40}}+){{0,4}}+(?:(?=\.)(?:(?<=\b[{CAPITALS}])|{shortened})\.)?"
    )
    small = any_of(cue_words("connectors") | cue_words("particles"))
    suffix = any_of(cue_words("legal_forms") | cue_words("degrees") | {"m.d", "ph.d", "l.l.c", "p.c"})
    gap = rf"(?:['’][sS])?(?: (?:{small} (?:the |la |der )?)?|, (?=(?i:{suffix})\b))"
    return re.compile(rf"[{CAPITALS}](?<![\w@/].){rest}(?:{gap}[{CAPITALS}]{rest}){{0,{MAX_WORDS - 1}}}")
