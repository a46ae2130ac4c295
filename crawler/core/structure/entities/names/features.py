"""Describes each word of a phrase to the model, as one value in each of a fixed set of columns."""

import re

from crawler.core.lexicon.name_words import Word, word
from crawler.core.lexicon.vocabulary import known, known_names
from crawler.core.structure.entities.addresses import POSTCODE
from crawler.core.structure.entities.names.phrases import TOKEN, Phrase

#: What the markup adds to the text.
MARKUP_COLUMNS = ("tag", "block", "hint", "borders")
COLUMNS = (
    *("word", "suffix", "shape", "use", "sort", "place", "previous", "next", "sorts_before", "sorts_after", "pattern"),
    *("listed", "listed_use", "listed_after", "listed_before", "owner", "title", "ending", "opening"),
    *("left", "right", "left_sorts", "right_sorts", "line", "postal", "postal_listed", *MARKUP_COLUMNS),
)
# No listed name that the model needs has more words.
_LONGEST_LISTED = 4
# The two words on either side fit into this many characters.
_NEAR = 20

_EDGE = Word("\n", "mark", "", "", "\n", False, "")
_CONTEXT_TOKEN = re.compile(r"\w+|[^\w ]")
_POSTCODE_AFTER = re.compile(rf"[,.]?\s(?:[\w .]{{2,16}},?\s)?(?:{POSTCODE}|[0-9]{{4,6}}\b)")
_PLACE_AFTER = re.compile(r",?\s([A-Z][\w.]*)( [A-Z]\w*)?")
_POSTCODE = re.compile(r"[0-9](?:[0-9]{3,5}(?![0-9-])|[A-Z]{2}\b|[A-Z][0-9]\b)(?<![^\d](?:19|20)..)")
_STREET = re.compile(r" (?:St(?:reet)?|R(?:oa)?d|Ave(?:nue)?|Blvd|Lane|Dr(?:ive)?|Way|Suite|Floor|Box|Park|House)\b")
_POSTCODE_BEFORE = re.compile(r"[0-9]{4} (?:[A-Z]{2} )?\Z")


def describe(phrase: Phrase) -> list[tuple[str, ...]]:
    """Give a row of ``COLUMNS`` for each word."""
    tokens, markup = TOKEN.findall(phrase.text), phrase.markup
    words, count = [word(token) for token in tokens], len(tokens)
    left = [_EDGE, _EDGE, *map(word, _CONTEXT_TOKEN.findall(phrase.before[-_NEAR:])[-2:])][-2:]
    right = [*map(word, _CONTEXT_TOKEN.findall(phrase.after[:_NEAR])[:2]), _EDGE, _EDGE][:2]
    around = [left[1], *words, right[0]]
    sorts = [w.sort for w in (*left, *words, *right)]
    # After a comma or a stop, the word beyond it says more.
    before = left[1].folded if left[1].shape != "mark" else f"{left[0].folded} {left[1].sort}"
    after = right[0].folded if right[0].shape != "mark" else f"{right[0].sort} {right[1].folded}"
    left_sorts, right_sorts = f"{sorts[0]} {sorts[1]}", f"{sorts[-2]} {sorts[-1]}"
    pattern = " ".join(sorts[2:-2]) if count <= 3 else ""
    line = f"{sorts[1] == chr(10)} {sorts[-2] == chr(10)}"
    listed, owned = _listed(words), _owned(words, phrase.owners)
    follows, leads = (
        _place_after(phrase.after),
        "postcode" if _POSTCODE_BEFORE.search(phrase.before[-_NEAR:]) else before,
    )
    postal = "street " * bool(_STREET.search(phrase.before)) + "postcode" * bool(_POSTCODE.search(phrase.after))
    breaks = [markup.opens, *[False] * (count - 1), markup.closes]
    if markup.borders:
        breaks[1:-1] = [token.start() in markup.borders for token in TOKEN.finditer(phrase.text)][1:]
    rows = list[tuple[str, ...]]()
    for i, (folded, shape, _, use, sort, _, _) in enumerate(words):
        place = "only" if count == 1 else "first" if i == 0 else "last" if i == count - 1 else "inner"
        name, reach = listed[i]
        behind = follows if reach == count else words[reach].sort
        rows.append(
            (
                folded,
                folded[-3:],
                shape,
                use,
                f"{sort} {place}",
                place,
                around[i].folded,
                around[i + 2].folded,
                f"{sorts[i + 1]} {sort}",
                f"{sort} {sorts[i + 3]}",
                f"{pattern} {i}" if pattern else "",
                name,
                f"{name} {sort} {place}" if name else "",
                f"{bool(name)} {behind}",
                f"{bool(name)} {leads}" if i == 0 or name else "",
                owned[i],
                f"{phrase.in_title} {phrase.repeats} {count > 1}",
                sorts[-3] if i < count - 1 else "",
                sorts[2] if i else "",
                before,
                after,
                left_sorts,
                right_sorts,
                f"{line} {place}",
                f"{postal} {sort}" if postal else "",
                f"{postal} {name[:4]} {behind if reach == count else ''}",
                markup.tag,
                markup.block,
                markup.hint,
                f"{breaks[i]} {breaks[i + 1]}",
            )
        )
    return rows


def _listed(words: list[Word]) -> list[tuple[str, int]]:
    """Give each word its part in the longest listed name around it, and the number of the word after that name."""
    names, parts = known_names(), list[tuple[str, int]]()
    while (first := len(parts)) < len(words):
        name, end = "", first + 1
        if key := words[first].key:
            for stop, following in enumerate([*words[end : first + _LONGEST_LISTED], _EDGE], end):
                if found := names.get(key):
                    name, end = found[0] + found[2], stop
                key = f"{key} {following.folded}"
        if end == first + 1:
            parts.append((name and f"{name} alone", end))
        else:
            parts += [(f"{name} first", end), *[(f"{name} more", end)] * (end - first - 1)]
    return parts


def _owned(words: list[Word], owners: tuple[str, ...]) -> list[str]:
    """Mark the words that spell the name of the site's host, or the start of it, or whose initials do."""
    marks = [""] * len(words)
    for owner in owners:
        for first in [i for i, w in enumerate(words) if w.folded[:1] == owner[0]]:
            spelled, end = "", first
            for number, part in enumerate(words[first:], first + 1):
                if owner.startswith(longer := spelled + part.folded.replace("-", "").removesuffix("com")):
                    spelled, end = longer, number
                elif part.cue != "connectors":
                    break
            if len(spelled) > 2:
                mark = "whole" if spelled == owner else "start"
            elif "".join([w.folded[:1] for w in words[first:] if w.cue != "connectors"]) == owner:
                mark, end = "whole", len(words)
            else:
                continue
            marks[first:] = [f"{mark} first", *[f"{mark} more"] * (end - first - 1), *["after"] * (len(words) - end)]
            return marks
    return marks


def _place_after(text: str) -> str:
    if place := _PLACE_AFTER.match(text):
        first = word(place[1])
        found = (known(place[0].strip(", \n")) or known(place[1])) if first.key else None
        if first.sort == "region" or (found and found.type in ("region", "country")):
            return "region" if text[0] != "\n" else "region below"
    return "postcode" if _POSTCODE_AFTER.match(text) else ""
