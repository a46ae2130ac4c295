"""What vocabularies and plain cues say of a phrase. They add to what the model has found, and correct it."""

import re
from collections.abc import Iterator

from crawler.extract.entities.names.phrases import TOKEN, Phrase
from crawler.extract.entities.names.words import word
from crawler.extract.entities.vocabulary import cue_words, known

#: A type, a range of the phrase, and the evidence.
Claim = tuple[str, int, int, str]

# A city of 100,000 people is what its name means, unless that is an ordinary word or a person's name too.
_WELL_KNOWN = "5"

_PARTS = re.compile(r"(?:^|(?<= and )|(?<= & )|(?<= und )|(?<= et ))(?:[Tt]he )?(.+?)(?= and | & | und | et |$)")
_PLACE_BEFORE = re.compile(r"(?:\b(?:in|from|to|near|of|nach|aus|en)|,) \Z")
_POSSESSIVE = re.compile(r"['’][sS]$")


def by_rule(phrase: Phrase, modelled: list[Claim]) -> list[Claim]:
    text = phrase.text
    claims = [claim for found in modelled for claim in _checked(found, text)]
    parts = [(0, len(text))] if " " not in text or known(text) else [part.span(1) for part in _PARTS.finditer(text)]
    for start, end in parts:
        if ruled := _listed(phrase, start, end) or _cued(text, start, end):
            rivals = [claim for claim in claims if claim[1] < end and start < claim[2]]
            if all(start <= claim[1] and claim[2] <= end for claim in rivals) and not _stands(rivals, ruled):
                claims = [claim for claim in claims if claim not in rivals] + [ruled]
    return claims


def usual_name(kind: str, text: str) -> str:
    """Give a name's value: the usual form of a listed one, and a person's without a title."""
    if kind == "person":
        title, _, rest = text.partition(" ")
        return rest if rest and word(title).cue == "honorifics" else text
    found = known(text) if kind != "person" else None
    return found.value if found and found.type == kind else text


def _checked(claim: Claim, text: str) -> Iterator[Claim]:
    kind, start, end, evidence = claim
    if kind != "org" and _POSSESSIVE.search(text, start, end):
        end -= 2
    words = [word(token) for token in TOKEN.findall(text, start, end)]
    if words and words[-1].shape not in ("lower", "mark") and not all(w.cue for w in words):
        yield kind, start, end, evidence


def _stands(rivals: list[Claim], ruled: Claim) -> bool:
    """The model has read the context, so it may know that this Paris is a person or this Singapore a city."""
    return (
        ruled[0] in ("city", "country")
        and any(c[0] != ruled[0] and c[1:3] == ruled[1:3] for c in rivals)
        and (ruled[0] == "city")
    )


def _listed(phrase: Phrase, start: int, end: int) -> Claim | None:
    name = phrase.text[start:end]
    if not (found := known(name)) or found.type == "region":
        return None
    alone = word(name) if " " not in name else None
    doubtful = alone is not None and (alone.sort not in ("unknown", "acronym") or len(name) < 3)
    if found.type == "country":
        if name.lower() in cue_words("ambiguous_countries") and not _PLACE_BEFORE.search(phrase.before):
            return None
        if alone and len(alone.folded) <= 3 and not name.isupper():
            return None
    elif found.type == "city":
        if found.size < _WELL_KNOWN or (alone and alone.use[0] != "0"):
            return None
        if doubtful and found.size == _WELL_KNOWN and not _PLACE_BEFORE.search(phrase.before):
            return None
    elif alone and alone.use[0] != "0":
        return None
    return found.type, start, end, "vocabulary"


def _cued(text: str, start: int, end: int) -> Claim | None:
    words = [word(token) for token in TOKEN.findall(text, start, end)]
    if not 1 < len(words) <= 5:
        return None
    if words[-1].folded in cue_words("sure_legal_forms") and words[0].folded not in cue_words("openers"):
        return "org", start, end, "context"
    plain = all(w.sort in ("given", "given-word", "family", "unknown", "initial", "particles") for w in words[1:])
    if words[0].folded in cue_words("sure_honorifics") and words[0].shape != "short-capitals" and plain:
        return "person", start, end, "context"
    return None
