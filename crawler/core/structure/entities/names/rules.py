"""What vocabularies and plain cues say of a phrase. They add to what the model has found, and correct it."""

import re
from collections.abc import Iterator

from crawler.core.lexicon.name_words import PERSONAL, Word, word
from crawler.core.lexicon.vocabulary import cue_words, known, table
from crawler.core.structure.entities.names.phrases import TOKEN, Phrase

#: A type, a range of the phrase, and the evidence.
Claim = tuple[str, int, int, str]

# A city of 100,000 people is what its name means, unless that is an ordinary word or a person's name too.
_WELL_KNOWN = "5"

_AND = re.compile(" (?:and|&|und|et) |^The ")
_PARTS = re.compile(r"(?:^|(?<= and )|(?<= & )|(?<= und )|(?<= et ))(?:[Tt]he )?(.+?)(?= and | & | und | et |$)")
_PLACE_BEFORE = re.compile(r"(?:\b(?:in|from|to|near|of|nach|aus|en)|,) \Z")
_STATE_AFTER = re.compile(r", ([A-Z]{2,3}|[A-Z][a-z]+(?: [A-Z][a-z]+)?)\b(\.? [A-Z]?[0-9])?")
# A British or Canadian postcode starts with capitals, and so its first half is part of the town's phrase.
_POSTCODE = re.compile(r",? (?:[A-Z]{1,2}[0-9][0-9A-Z]? [0-9][A-Z]{2}|[A-Z][0-9][A-Z] [0-9][A-Z][0-9])\b")
_POSSESSIVE = re.compile(r"['’][sS]$")


def by_rule(phrase: Phrase, modelled: list[Claim]) -> list[Claim]:
    text = phrase.text
    claims = [claim for found in modelled for claim in _checked(found, text)]
    whole = not _AND.search(text) or known(text)
    for start, end in [(0, len(text))] if whole else [part.span(1) for part in _PARTS.finditer(text)]:
        words = [word(token) for token in TOKEN.findall(text, start, end)]
        if len(words) > 2 and words[0].folded in cue_words("openers"):
            start, words = text.index(" ", start) + 1, words[1:]
        if words and (ruled := (words[0].key and _listed(phrase, start, end)) or _cued(words, start, end)):
            rivals = [claim for claim in claims if claim[1] < end and start < claim[2]]
            # The model has read the context, so it may know that this Paris is a person.
            overruled = ruled[0] == "city" and any(
                claim[0] != "city" and claim[1:3] == (start, end) for claim in rivals
            )
            if not overruled and all(start <= claim[1] and claim[2] <= end for claim in rivals):
                claims = [claim for claim in claims if claim not in rivals] + [ruled]
    return claims or _town_in_address(phrase)


def usual_name(kind: str, text: str) -> str:
    """Give a name's value: the usual form of a listed one, and a person's without titles."""
    if kind == "person":
        name = text.partition(",")[0]
        title, _, rest = name.partition(" ")
        return rest if title and rest and word(title).cue == "honorifics" else name
    found = known(text) if kind != "person" else None
    return found.value if found and found.type == kind else text


def _checked(claim: Claim, text: str) -> Iterator[Claim]:
    kind, start, end, evidence = claim
    if kind != "org" and _POSSESSIVE.search(text, start, end):
        end -= 2
    words = [word(token) for token in TOKEN.findall(text, start, end)]
    if not words or words[-1].shape in ("lower", "mark") or all(w.cue for w in words):
        return
    if kind != "city":
        yield kind, start, end, evidence
    elif listed := known(text[start:end]):
        if listed.type == "city" and words[0].folded not in table("months"):
            yield kind, start, end, evidence
    elif words[-1].folded not in cue_words("districts") and words[-1].cue != "organisations":
        yield from _cities_in(text, start, end) or [(kind, start, end, evidence)]


def _cities_in(text: str, start: int, end: int) -> list[Claim]:
    """Part two places that have nothing between them: "Denver Colorado"."""
    for space in (at for at in range(start, end) if text[at] == " "):
        halves = [(start, space), (space + 1, end)]
        places = [known(text[slice(*half)]) for half in halves]
        if all(places) and word(text[start:space]).use[0] != "2":
            return [("city", *half, "model") for half, p in zip(halves, places, strict=True) if p and p.type == "city"]
    return []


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
        if name in cue_words("regions") and phrase.before.endswith(", "):
            return None
        if found.size == _WELL_KNOWN and not (
            _PLACE_BEFORE.search(phrase.before) or (phrase.markup.block == "cell" and not doubtful)
        ):
            return None
    elif alone and alone.use[0] != "0":
        return None
    return found.type, start, end, "vocabulary"


def _town_in_address(phrase: Phrase) -> list[Claim]:
    """What stands before a state's code is a town if a postcode follows, or if a town has that name."""
    if (beside := _POSTCODE.search(phrase.text + phrase.after)) and beside.start() <= len(phrase.text):
        listed = known(phrase.text[: beside.start()])
        return [("city", 0, beside.start(), "context")] if listed and listed.type == "city" else []
    state = _STATE_AFTER.match(phrase.after)
    if not state or state[1] not in cue_words("regions"):
        return []
    listed, words = known(phrase.text), [word(token) for token in TOKEN.findall(phrase.text)]
    plain = len(words) <= 3 and not any(w.cue in ("streets", "organisations", "region") for w in words)
    if listed.type == "city" if listed else plain and state[2]:
        return [("city", 0, len(phrase.text), "context")]
    return []


def _cued(words: list[Word], start: int, end: int) -> Claim | None:
    if not 1 < len(words) <= 5:
        return None
    if words[-1].folded in cue_words("sure_legal_forms"):
        return "org", start, end, "context"
    if len(words) == 2 and words[1].folded == "city" and words[0].sort == "unknown":
        return "city", start, end, "context"
    titled = words[0].folded in cue_words("sure_honorifics") and words[0].shape != "short-capitals"
    if titled and all(w.sort in PERSONAL or w.sort in ("initial", "particles") for w in words[1:]):
        return "person", start, end, "context"
    if len(words) == 2 and words[0].use[:2] == "02" and words[1].use[::2] == "02" and not words[1].cue:
        return "person", start, end, "vocabulary"
    return None
