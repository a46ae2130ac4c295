"""Finds phone numbers, and writes them in E.164."""

import re
from collections.abc import Iterator
from functools import lru_cache

from crawler.core.lexicon.vocabulary import cue_words
from crawler.core.structure.entities.entity import Entity
from crawler.core.values.locale import Locale

# A local number has seven digits, and E.164 allows fifteen after a prefix of two.
_FEWEST, _MOST = 7, 17
# A label is this near to its number.
_REACH = 30
# Each country that is tried lets more numbers pass by chance.
_MAX_ABROAD = 3

_DIGITS = re.compile(
    r"[+(0-9](?<![\w$€£#=/].)(?<![0-9][.,:-].)(?:(?<!\()|(?=\+?[0-9 -]{1,7}\))\+?)"
    r"(?:(?:\) ?[-.]? ?| ?[-–‑./] ?\(?| ?\(| )?[0-9]){6,40}"
)
_NOT_DIGIT = re.compile(r"\D")
_WORD = re.compile(r"[^\W\d_]+")
_INITIAL = re.compile(r"\b(?:[TFPM][:.)]?|[tfpm][:.])\s?\Z")
_GLUED = re.compile(r"[%@°]|[,:][0-9]|-?(?!x|ext)[^\W\d]{1,2}\b|_")
_NEVER = re.compile(
    r"""\d\d?([-./])\d\d?\1(?:19|20)\d\d\b.* | (?:19|20)\d\d([-./])\d\d?\2\d\d?\b.*  # dates
      | \(?(?:1[89]|20)\d\d\)?(?:[ /–-]{1,3}(?:1[89]|20)\d\d)+                       # years
      | \d{1,3}(?:\.\d{1,3}){3} | \d\d?\.\d\d\ ?[-–].*                               # an IP address, hours
      | (?!\d{3}/\d{3}/\d{4}$)[^/]{1,5}/[^/]{1,5}/.* | \d+/\d+\).*                   # sizes""",
    re.X,
)
# Bare digits, a ZIP code, amounts and page numbers.
_UNLIKELY = re.compile(r"\d+|\d{5}-\d{4}|[\d ]+\.\d+|[1-9]\d?(?:[ .]\d{3})+|(?:[1-9]\d?[ -]+)+\d\d?")
_AMERICAN = re.compile(
    r"(?<![\d.-])(?:1[ .-]?)?(?:\(\d{3}\)[ .-]{0,2}\d{3}[ .–‑-]{0,3}|\d{3}[ ./–‑-]{1,3}\d{3}[ .–‑-]{1,3})\d{4}(?![\d-])"
)
_CALLING_CODE = re.compile(r"\+ ?\(?([1-9][0-9]{0,2})[ ).-]")
_BREAK = re.compile(r" [-–/] | (?=\()|[ /]")


def find_phones(text: str, locale: Locale) -> Iterator[Entity]:
    countries: tuple[str, ...] = ()
    labelled_until = -_REACH
    for match in _DIGITS.finditer(text):
        start, end = match.span()
        if _GLUED.match(text, end):
            # The last digits belong to what follows, as in "555 0100 9am".
            end = max(start, text.rfind(" ", start, end))
        if end - start < _FEWEST:
            continue
        words = _WORD.findall(text[max(0, start - _REACH) : start].lower())[-2:]
        labelled = not cue_words("phone_labels").isdisjoint(words) or start - labelled_until <= len(" or ")
        labelled = labelled or _INITIAL.search(text, max(0, start - len("T: ")), start) is not None
        if words and words[-1] in cue_words("number_labels"):
            continue
        countries = countries or dialled_countries(text, locale)
        for first, last, value in _numbers(text[start:end], labelled, countries):
            labelled_until = start + last
            yield Entity("phone", start + first, start + last, value, "pattern" if value else "context")


def dialled_countries(text: str, locale: Locale) -> tuple[str, ...]:
    """List the countries in which to try a national number: the page's own, then those of its other numbers."""
    from phonenumbers import COUNTRY_CODE_TO_REGION_CODE as REGIONS

    codes = dict.fromkeys(map(int, _CALLING_CODE.findall(text)))
    abroad = [REGIONS[code][0] for code in codes if code in REGIONS][:_MAX_ABROAD]
    own = [locale.country] if locale.country else []
    return tuple(dict.fromkeys([*own, *abroad, *locale.countries])) or ("US",)


@lru_cache(maxsize=4096)
def e164(written: str, countries: tuple[str, ...], vouched: bool = True) -> str | None:
    """Read a number. One that no label or markup vouches for must be written as its country writes numbers."""
    import phonenumbers

    digits = _NOT_DIGIT.sub("", written)
    if not _FEWEST <= len(digits) <= _MOST:
        return None
    if "+" in written[:2]:
        readings, vouched = [(written, "ZZ")], True
    elif digits.startswith("00"):
        readings = [(f"+{digits[2:]}", "ZZ")]
    else:
        likely = ("US",) if _AMERICAN.fullmatch(written) else ()
        readings = [(written, country) for country in dict.fromkeys((*countries[:1], *likely, *countries))]
        readings += [(f"+{written}", "ZZ")] if vouched and digits[0] != "0" else []
    possible = None
    for text, country in readings:
        try:
            number = phonenumbers.parse(text, country)
        except phonenumbers.NumberParseException:
            continue
        if phonenumbers.is_possible_number_with_reason(number) != phonenumbers.ValidationResult.IS_POSSIBLE:
            continue
        value = phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)
        american = number.country_code == 1 and _AMERICAN.fullmatch(written)
        # Ranges are opened and closed all the time, so a number that is plainly one need not be in use.
        if american or (vouched and (text, country) == readings[0]):
            possible = possible or value
        if phonenumbers.is_valid_number(number):
            national = phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.NATIONAL)
            usual = _NOT_DIGIT.sub("", national) == digits and (digits[0] == "0" or country == countries[0] != "US")
            if (
                american
                or usual
                or country == "ZZ"
                or (vouched and (digits[0] == "0") == (national.lstrip("(")[0] == "0"))
            ):
                return value
    return possible


@lru_cache(maxsize=4096)
def _numbers(written: str, labelled: bool, countries: tuple[str, ...]) -> list[tuple[int, int, str | None]]:
    """Find the numbers in a run of digits, which may hold two, or a postcode and then one."""
    if _NEVER.fullmatch(written) or (not labelled and _UNLIKELY.fullmatch(written)):
        return []
    count = len(_NOT_DIGIT.sub("", written))
    if count <= _MOST and (value := e164(written, countries, labelled)):
        return [(0, len(written), value)]
    if american := [(*m.span(), value) for m in _AMERICAN.finditer(written) if (value := e164(m[0], countries))]:
        return [*american]
    if labelled or written[0] == "+":
        for gap in reversed(list(_BREAK.finditer(written, _FEWEST, 2 * _MOST))):
            if value := e164(written[: gap.start()], countries):
                rest = _numbers(written[gap.end() :], True, countries)
                return [(0, gap.start(), value), *[(a + gap.end(), b + gap.end(), v) for a, b, v in rest if v]]
    return [(0, len(written), None)] if labelled and _FEWEST <= count <= _MOST else []
