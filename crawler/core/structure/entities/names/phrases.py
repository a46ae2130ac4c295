"""Finds the runs of capitalised words that may hold a name, each with all that the model may know of it."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import groupby
from typing import NamedTuple

from crawler.core.dom import tags
from crawler.core.dom.nodes import Element, Range
from crawler.core.dom.visible_text import VisibleText
from crawler.core.lexicon import any_of
from crawler.core.lexicon.name_words import word
from crawler.core.lexicon.vocabulary import CAPITALS, cue_words, cues, known
from crawler.core.values.owners import DISTINCT

#: Longer than any name, with a job title before it.
MAX_WORDS = 9
# The street before a town, and the postcode after it, are within this many characters.
_CONTEXT = 48
# A class further out than this is about a region of the page, not about this text.
_MAX_CLIMB = 4

# A name with no known name or cue among its words has at most this many.
_PLAIN_NAME = 3

_UNLIKELY, _POSSIBLE, _LIKELY = range(3)
_TELLING = frozenset({"given", "family", "honorifics", "legal_forms", "organisations"})
_ADDRESS_MARK = re.compile("[,0-9]")
TOKEN = re.compile(r"[^\s,]+")
_COPYRIGHT = re.compile("©|Copyright")
_ITEMS = frozenset({"a", "button", "option"})


class PhraseMarkup(NamedTuple):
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
    markup: PhraseMarkup
    #: The names in the site's host and e-mail addresses.
    owners: tuple[str, ...]
    in_title: bool
    #: Whether the page has it once, twice or more often.
    repeats: int


def capitalised(visible: VisibleText) -> dict[str, list[int]]:
    """List the runs of capitalised words, each with the places where it starts."""
    places: dict[str, list[int]] = {}
    for match in _pattern().finditer(visible.text):
        places.setdefault(match[0], []).append(match.start())
    return places


def find_phrases(
    visible: VisibleText, places: dict[str, list[int]], owners: tuple[str, ...]
) -> Iterator[tuple[int, Phrase]]:
    """Yield each phrase with its start. Of one that the page often has, the first and the last will do."""
    text, blocks, title = visible.text, visible.document.blocks, visible.document.title.lower()[:300]
    signed = {start for sign in _COPYRIGHT.finditer(text) for start in range(sign.start(), sign.end() + _CONTEXT // 2)}
    hints: dict[Element, str] = {}
    # Most runs cannot be an owner's name, and so are judged once for all sites.
    initials = {owner[0] for owner in owners}
    for run, starts in places.items():
        in_title, repeats = run.lower() in title, min(len(starts), 3)
        promise = _promise(run, owners if run[0].lower() in initials else ())
        if promise == _LIKELY or (in_title and (promise or " " in run)) or starts[-1] in signed:
            chosen = starts[:: len(starts) - 1 or 1]
        elif promise == _POSSIBLE and " " not in run:
            chosen = [at for at in starts[-2:] if _in_address(text, at, at + len(run))][-1:]
        else:
            chosen = starts[:1] if promise else []
        for start in chosen:
            if blocks[(node := visible.node_at(start)[0]).block].kind == "code" or node.parent.tag in tags.CODE:
                continue
            for first, last in _between_links(visible, start, start + len(run)):
                node, opening, closing = visible.node_at(first)
                borders: tuple[int, ...] = ()
                if closing < last:
                    borders = tuple([at - first for at in visible.borders(first, last)])
                    closing = visible.node_at(last - 1)[2]
                if (hint := hints.get(node.parent)) is None:
                    hint = hints[node.parent] = _hint(node.parent)
                markup = PhraseMarkup(
                    node.parent.tag, blocks[node.block].kind, hint, opening == first, closing == last, borders
                )
                before, after = text[max(0, first - _CONTEXT) : first], text[last : last + _CONTEXT]
                yield first, Phrase(text[first:last], before, after, markup, owners, in_title, repeats)


def _between_links(visible: VisibleText, start: int, end: int) -> Iterator[Range]:
    """Cut a run where one link or option ends and the next starts."""
    for border in visible.borders(start, end):
        before, _, closing = visible.node_at(border - 1)
        after = visible.node_at(border)[0]
        if before.parent is not after.parent and before.parent.tag in _ITEMS and after.parent.tag in _ITEMS:
            yield start, closing
            start = border
    yield start, end


@lru_cache(maxsize=1 << 14)
def _promise(text: str, owners: tuple[str, ...]) -> int:
    """Tell how likely a run is to hold a name. Most runs are titles and labels, and the model is slow."""
    words = [word(token) for token in TOKEN.findall(text)]
    start = words[0].folded
    is_ordinary = words[0].use[0] == "2" and words[0].sort != "given-word" and start not in owners
    if len(words) == 1 and (words[0].cue or is_ordinary):
        return _UNLIKELY
    if (words[0].key and known(text)) or (len(start) >= DISTINCT and any(o.startswith(start) for o in owners)):
        return _LIKELY
    if start in owners or not _TELLING.isdisjoint([w.sort for w in words]):
        return _LIKELY
    notable = [w for w in words if w.notable]
    return _POSSIBLE if notable and (len(words) <= _PLAIN_NAME or any(w.key for w in notable)) else _UNLIKELY


def _in_address(text: str, start: int, end: int) -> bool:
    """An unknown word on its own may be a town, if it is beside a comma or a number."""
    return _ADDRESS_MARK.search(text[max(0, start - 2) : start] + text[end : end + 2]) is not None


def _hint(element: Element) -> str:
    holder: Element | None = element
    for _ in range(_MAX_CLIMB):
        if holder is None or holder.tag == "body":
            break
        if hint := _hint_in(holder.tag, holder.classes, holder.attr("id")):
            return hint
        holder = holder.parent
    return ""


@lru_cache(maxsize=4096)
def _hint_in(tag: str, classes: str, identifier: str | None) -> str:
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
    # After "Ltd." a capital more often starts a sentence than goes on with the name.
    gap = rf"(?:['’][sS])?(?:(?<!Inc\.|Ltd\.|orp\.) (?:{small} (?:the |la |der )?)?|,? (?=(?i:{suffix})\b))"
    return re.compile(rf"[{CAPITALS}](?<![\w@/].){rest}(?:{gap}[{CAPITALS}]{rest}){{0,{MAX_WORDS - 1}}}")
