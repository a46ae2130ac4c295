"""Finds amounts of money."""

import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from functools import cache, lru_cache

from crawler.core.lexicon import any_of
from crawler.core.lexicon.vocabulary import cues
from crawler.core.structure.entities.entity import Entity
from crawler.core.values.locale import Locale

# No sign is longer than this, with the space after it.
_REACH = 6

_AMOUNT = re.compile(
    r"[0-9](?<![0-9.,].)(?:[0-9]{0,2}(?:[ '’][0-9]{3}(?![0-9])){1,4}|[0-9]{0,14})"
    r"(?:[.,][0-9]{1,4}){0,5}(?![0-9])(?:[.,][-–—])?"
)
_CENTS = re.compile(r"(?:(?<![.,][0-9]{2}) | ?[.,] ?)([0-9]{2})(?![0-9.,%])")
_BEFORE_PERCENT = re.compile(r"[0-9.,]{2,20}(?=%)")
_SCALE = re.compile(r"(?: ?(million|billion|trillion|bn|Mio\.?|Mrd\.?)|([kKmMB]))(?!\w)")
_POWERS = {"k": 3, "m": 6, "mio": 6, "million": 6, "b": 9, "bn": 9, "mrd": 9, "billion": 9, "trillion": 12}
_MACHINE_AMOUNT = re.compile(r"[0-9]{1,15}(?:\.[0-9]{1,20})?")


def find_prices(text: str, locale: Locale, borders: Callable[[int, int], list[int]] | None = None) -> Iterator[Entity]:
    """``borders`` lists where tags fall in a range. Shops set the cents apart with a tag, and no decimal sign."""
    before, after, last_characters = _signs()
    taken = 0
    for number in _AMOUNT.finditer(text):
        (start, end), written = number.span(), number[0]
        if start < taken:
            continue
        if borders and (glued := _BEFORE_PERCENT.match(text, start)) and (cuts := borders(*glued.span())):
            end, written = cuts[-1], text[start : cuts[-1]]  # A discount's badge follows with no space.
        elif borders and (cents := _CENTS.match(text, end)) and cents.start(1) in borders(start, cents.end()):
            written, end = f"{written}{',' if '.' in written else '.'}{cents[1]}", cents.end()
        scale = _SCALE.match(text, end)
        end = scale.end() if scale else end
        leading = None
        if start and (text[start - 1] in last_characters or text[start - 2 : start - 1] in last_characters):
            leading = before.search(text, max(taken, start - _REACH), start)
        trailing = after.match(text, end)
        if leading:
            # In "$5 CAD" the code says which dollar.
            coded = trailing if trailing and trailing[1] in cues()["currencies"] else None
            sign, start, end = (coded or leading)[1], leading.start(), coded.end() if coded else end
        elif trailing and not text[start - 1 : start].isalpha():
            sign, end = trailing[1], trailing.end()
        else:
            continue
        if (
            borders
            and written == number[0]
            and written[-3:].isdecimal()
            and number.end() - 2 in borders(*number.span())
        ):
            written = f"{written[:-2]}{',' if '.' in written else '.'}{written[-2:]}"
        if (amount := read_amount(written)) is not None:
            if scale:
                power = _POWERS[(scale[1] or scale[2]).lower().rstrip(".")]
                amount = f"{Decimal(amount).scaleb(power).normalize():f}"
            taken = end
            yield Entity("price", start, end, {"amount": amount, "currency": currency_code(sign, locale)}, "pattern")


@lru_cache(maxsize=4096)
def read_amount(written: str) -> str | None:
    """Read an amount as people write it, in any country's way."""
    from price_parser import Price

    amount = Price.fromstring(written[:100].replace("’", "").replace("'", "")).amount
    return None if amount is None else f"{amount:f}"


def read_machine_amount(written: str) -> str | None:
    """Read an amount from an attribute, where a lone stop is the decimal sign, but people also write what they like."""
    written = written.strip()
    return f"{Decimal(written):f}" if _MACHINE_AMOUNT.fullmatch(written) else read_amount(written)


def currency_code(sign: str, locale: Locale) -> str | None:
    """Give the ISO 4217 code for a sign or a code."""
    sign = sign.strip()
    code = _codes().get(sign)
    if code is None or code == sign:
        return sign.upper() if len(sign) == 3 and sign.isascii() and sign.isalpha() else None
    local: dict[str, str] = {} if sign.startswith("US") else cues()["local_currencies"].get(code, {})
    return local.get(next(iter(locale.countries), ""), code)


@cache
def _codes() -> dict[str, str]:
    return {sign: code for code, signs in cues()["currencies"].items() for sign in (code, *signs)}


@cache
def _signs() -> tuple[re.Pattern[str], re.Pattern[str], frozenset[str]]:
    sign = any_of(_codes())
    # A sign with digits right after it belongs to those: "2 $5 notes".
    after = re.compile(rf" ?({sign})(?:(?<![^\W\d円元원])|(?![^\W\d]))(?![0-9])")
    return re.compile(rf"(?<![A-Za-z])({sign}) ?\Z"), after, frozenset(written[-1] for written in _codes())
