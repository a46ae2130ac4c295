"""Reads from two URLs whether they are pages of one series, and which comes first."""

import re
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import unquote

from msgspec import Struct

from crawler.core.lexicon import terms

# A larger number that does not say it is a page's is an id or a date.
_MAX_BARE_NUMBER = 999
# Few servers take a longer URL.
_MAX_URL = 2048

_URL = re.compile(r"(?:https?://(?:www\.)?([^/?#]*))?([^?#]*)\??([^#]*)", re.I)
_FILE = re.compile(r"(?:/(?:index|default))?(?:\.(?:[sx]?html?|php\d?|aspx?|jsp|cfm))?/*$")
_NUMBERED_INDEX = re.compile(r"(?<=/)(?:index|default)[-_.]?(?=\d)")
_NAMED_NUMBER = re.compile(
    r"(?:^|[/_,.;-])(?:pages?|pagina|seite|strona|p|pg|part|start|offset)[/_,=:-]?(\d{1,7})(?![^/_,.;-])"
)
_LAST_NUMBER = re.compile(r"[/_,.-](\d{1,3})$")
_NUMBERS = re.compile(r"(\d{1,18})")
_DATE = re.compile(r"/(?:19|20)\d\d(?:[/-]\d\d?){1,2}$")
_TIME = re.compile(r"\d{4}-\d\d-\d\dT")
_SESSION = re.compile(r"(?:php)?sess\w*|sid|utm_\w+")


class SeriesUrl(Struct, frozen=True):
    """A URL without what makes no difference to the page: scheme, www, index file, last slash, session, fragment."""

    host: str
    path: str
    query: frozenset[tuple[str, str]]


@dataclass(frozen=True, slots=True)
class PageNumbers:
    """The numbers in two addresses of one series. A first page often has none."""

    here: int | None
    there: int | None
    #: Whether the URL calls the number a page's or an offset, as against an id.
    named: bool

    @property
    def forwards(self) -> bool:
        return (self.there or 0) > (1 if self.here is None else self.here) or (self.here is None and self.there == 1)

    @property
    def adjacent(self) -> bool:
        return abs((1 if self.there is None else self.there) - (1 if self.here is None else self.here)) == 1


@lru_cache(maxsize=2048)
def address(url: str) -> SeriesUrl:
    match = _URL.match(url[:_MAX_URL])
    assert match is not None
    pairs = (unquote(pair).partition("=") for pair in re.split("[&;]", match[3]))
    query = frozenset((key.lower(), value) for key, _, value in pairs if key and not _SESSION.fullmatch(key.lower()))
    path = _FILE.sub("", _NUMBERED_INDEX.sub("", unquote(match[2]).lower()))
    return SeriesUrl((match[1] or "").lower(), path, query)


def turn(here: SeriesUrl, there: SeriesUrl) -> PageNumbers | None:
    """Compare two addresses, or give ``None`` if they differ in more than a number."""
    (path, number), (other_path, other_number) = _page_number(here), _page_number(there)
    if number != other_number:
        return PageNumbers(number, other_number, True) if path == other_path else None
    if here.path == there.path:
        ours, theirs = dict(here.query - there.query), dict(there.query - here.query)
        if len(ours | theirs) != 1 or _TIME.match("".join(theirs.values())):
            return None
        return _differing_number("".join(ours.values()), "".join(theirs.values()), "=")
    if _DATE.search(there.path):
        return None
    return _differing_number(here.path, there.path)


def names_page(place: SeriesUrl) -> bool:
    return _page_number(place)[1] is not None


def _page_number(place: SeriesUrl) -> tuple[str, int | None]:
    """Give the path without a page number, and the number that the address calls a page's."""
    for match in reversed(list(_NAMED_NUMBER.finditer(place.path))):
        return _FILE.sub("", place.path[: match.start()] + place.path[match.end() :]), int(match[1])
    for key, value in sorted(place.query, key=lambda pair: ("pag" not in pair[0], pair)):
        is_page = key in terms("pagination", "parameters") or ("page" in key and not re.search("per|size|id", key))
        if is_page and value.isdecimal() and len(value) < (4 if key == "p" else 8):
            return place.path, int(value)
    return place.path, None


def _differing_number(here: str, there: str, joint: str = "") -> PageNumbers | None:
    ours, theirs = _NUMBERS.split(here), _NUMBERS.split(there)
    if len(ours) == len(theirs):
        changes = [(one, other) for one, other in zip(ours, theirs, strict=True) if one != other]
        if len(changes) != 1 or not all(map(str.isdecimal, changes[0])):
            return None
        first, second = map(int, changes[0])
        return PageNumbers(first, second, False) if max(first, second) <= _MAX_BARE_NUMBER else None
    shorter, longer = sorted((here, there), key=len)
    rest = longer.removeprefix(shorter)
    if rest == longer and shorter:
        return None
    if match := _LAST_NUMBER.fullmatch(f"/{rest}" if joint else rest):
        return PageNumbers(None, int(match[1]), False) if longer is there else PageNumbers(int(match[1]), None, False)
    return None
