"""Reads a piece of text as a given type, once markup or its neighbours have said which."""

import re
from functools import cached_property

from crawler.core.lexicon.name_words import PERSONAL, word
from crawler.core.lexicon.vocabulary import cue_words, known
from crawler.core.structure.entities.addresses import one_line
from crawler.core.structure.entities.dates import find_dates
from crawler.core.structure.entities.emails import find_emails
from crawler.core.structure.entities.entity import NAMES, Entity
from crawler.core.structure.entities.names.phrases import MAX_WORDS, TOKEN
from crawler.core.structure.entities.names.rules import usual_name
from crawler.core.structure.entities.phones import dialled_countries, e164
from crawler.core.structure.entities.prices import find_prices, read_amount
from crawler.core.values.locale import Locale

# A long address. Anything longer is a passage that holds a value, not the value.
_LONGEST = 200

_LEAD = re.compile(r"(?:(?:(?:posted|written|submitted) )?by:? |von |par |[^\W\d][^:\n]{0,20}:\s|[-–—~] ?)", re.I)
_NUMBER = re.compile(r"[+(]{0,2}[0-9][0-9 ()./–-]{4,}[0-9]")
_BARE_AMOUNT = re.compile(r"[0-9][0-9 .,]*")
_NO_NAME = re.compile(r"[\n@:;?!|/]|[0-9]{3}")


class ValueReader:
    def __init__(self, text: str, locale: Locale) -> None:
        self.text = text
        self.locale = locale

    @cached_property
    def countries(self) -> tuple[str, ...]:
        return dialled_countries(self.text, self.locale)

    def read(self, kind: str, start: int, end: int, evidence: str, *, strict: bool = False) -> Entity | None:
        """Give the entity in a range, or nothing if it cannot be one. A strict reading checks a name's shape."""
        if end - start > _LONGEST:
            return None
        written = self.text[start:end]
        if written.lower() in cue_words("fillers") or not any(map(str.isalnum, written)):
            return None
        if (entity := self._read(kind, written, strict)) is not None:
            entity.start, entity.end, entity.evidence = entity.start + start, entity.end + start, evidence
        return entity

    def _read(self, kind: str, written: str, strict: bool) -> Entity | None:
        if kind == "email":
            return next(find_emails(written), None)
        if kind == "date":
            return next(find_dates(written, self.locale), None)
        if kind == "price":
            if _BARE_AMOUNT.fullmatch(written) and (amount := read_amount(written)):
                return Entity(kind, 0, len(written), {"amount": amount, "currency": None}, "")
            return next(find_prices(written, self.locale), None)
        if kind == "phone":
            number = _NUMBER.search(written)
            return number and Entity(kind, *number.span(), e164(number[0], self.countries), "")
        start = lead.end() if (lead := _LEAD.match(written)) else 0
        name = written[start:].rstrip(",;: ")
        if kind == "address":
            plausible = " " in name and any(map(str.isdigit, name)) and "@" not in name
            return Entity(kind, start, start + len(name), one_line(name), "") if plausible else None
        if not name or (kind in (*NAMES, "country") and not _is_name(kind, name, strict)):
            return None
        if kind == "country":
            found = known(name)
            code = found.value if found and found.type == kind else None
            return Entity(kind, start, start + len(name), code, "") if code or not strict else None
        return Entity(kind, start, start + len(name), usual_name(kind, name), "")


def _is_name(kind: str, text: str, strict: bool) -> bool:
    tokens = TOKEN.findall(text)
    if not 0 < len(tokens) <= MAX_WORDS or _NO_NAME.search(text) or not any(map(str.isalpha, text)):
        return False
    if not strict:
        return True
    words = [word(token) for token in tokens]
    if any(w.shape == "lower" and w.cue not in ("connectors", "particles", "legal_forms") for w in words):
        return False
    if kind == "org":
        return len(words) > 1 or words[0].use[0] != "2"
    if listed := known(text):
        return listed.type == kind or (kind == "person" and listed.type == "city")
    if "," in text or any(w.cue in ("organisations", "legal_forms", "roles") for w in words):
        return False
    unusual = sum(w.sort in PERSONAL or w.sort == "towns" for w in words)
    return unusual > 0 and 2 * unusual >= len(words)
