"""The shipped vocabularies. Each is read when it is first needed, and once in a process."""

import gzip
import re
import unicodedata
from collections.abc import Iterable
from functools import cache
from importlib import resources
from operator import itemgetter
from typing import Any, NamedTuple

from crawler.core.lexicon import data, entries, lexicon

#: The capitals of the Latin, Greek and Cyrillic scripts, for a character class.
CAPITALS = "".join(filter(str.isupper, map(chr, range(0x500))))

_SHORT_FORMS = {"st": "saint", "ft": "fort", "mt": "mount"}
_ACCENTS = dict.fromkeys(range(0x300, 0x370)) | {ord("’"): "'"}


class KnownName(NamedTuple):
    #: city, country, org, or region for a state or province.
    type: str
    #: The usual name, or a country's ISO 3166 code.
    value: str
    #: The population of the largest city of this name, as a power of ten.
    size: str


def fold(text: str) -> str:
    """Reduce a name to what stays the same in capitals, and without accents or full stops."""
    text = text.lower().replace(".", "")
    return text if text.isascii() else unicodedata.normalize("NFKD", text).translate(_ACCENTS)


def name_key(name: str) -> str:
    first, space, rest = fold(name).replace("-", " ").partition(" ")
    return _SHORT_FORMS.get(first, first) + space + rest


def read(name: str) -> bytes:
    content = resources.files(data).joinpath(name).read_bytes()
    return gzip.decompress(content) if name.endswith(".gz") else content


def cues() -> dict[str, Any]:
    return lexicon("cues", data.__name__)


@cache
def cue_words(name: str) -> frozenset[str]:
    return entries(cues()["words"][name])


@cache
def table(name: str) -> dict[str, str]:
    return dict(_rows(name))


def known(name: str) -> KnownName | None:
    """Look a place or an organisation up by any of its names."""
    entry = known_names().get(name_key(name))
    return entry and KnownName(*entry)


@cache
def known_names() -> dict[str, tuple[str, str, str]]:
    """Of two bearers of a name, the later one here is the better known. Plain tuples cost the collector nothing."""
    cities = sorted(_rows("cities"), key=itemgetter(1))
    names = {name_key(name): ("city", name, size) for name, size in cities}
    names |= {name_key(name): ("region", name, "") for name in cue_words("regions") if not name.isupper()}
    for name, aliases in cues()["city_aliases"].items():
        names |= dict.fromkeys(map(name_key, [name, *aliases]), ("city", name, "6"))
    for name, code in _rows("countries"):
        names[name_key(name).removeprefix("the ")] = "country", code, ""
    for code, aliases in cues()["country_aliases"].items():
        names |= dict.fromkeys(map(name_key, aliases), ("country", code, ""))
    for entry in re.split(r",\s*|\n", re.sub("#.*", "", read("organisations.txt").decode())):
        if aliases := [alias.strip() for alias in entry.split("|") if alias.strip()]:
            names |= dict.fromkeys(map(name_key, aliases), ("org", aliases[0], ""))
    return names


def _rows(name: str) -> Iterable[tuple[str, str]]:
    cells = read(f"{name}.tsv.gz").decode().replace("\n", "\t").split("\t")
    return zip(cells[::2], cells[1::2], strict=True)
