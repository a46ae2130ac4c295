"""Where a page is from, which settles how its phone numbers, dates and prices are read."""

import re
from typing import NamedTuple
from urllib.parse import urlsplit

from crawler.core.declared.meta_tags import meta_tags
from crawler.core.dom.document import Document
from crawler.core.lexicon.vocabulary import cue_words, cues, table

_TAG = re.compile(r"\s*([a-z]{2,3})(?:[-_]([a-z]{2}))?\b", re.I)


class Locale(NamedTuple):
    #: The ISO 3166 code of the country that the profile, the host or the language tag names.
    country: str | None = None
    language: str = "en"

    @property
    def countries(self) -> tuple[str, ...]:
        """The countries that the page may be from, the likeliest first."""
        spoken = cues()["language_regions"].get(self.language, [])
        return (self.country, *[other for other in spoken if other != self.country]) if self.country else (*spoken,)


def locale_of(document: Document, url: str | None, country: str | None = None, language: str | None = None) -> Locale:
    """``country`` overrules the page. ``language`` is that of its text, which a theme's tag often misstates."""
    tag = _TAG.match(document.root.get("lang") or meta_tags(document).first("og:locale", "content-language") or "")
    declared, region = (tag[1].lower(), (tag[2] or "").upper()) if tag else ("en", "")
    suffix = host_name(url).rpartition(".")[2]
    if not country and suffix not in cue_words("generic_suffixes") and is_country(code := suffix.upper()):
        country = code
    country = country or ("GB" if suffix == "uk" else region if language in (None, declared) else None)
    return Locale(country if country and is_country(country) else None, language or declared)


def host_name(url: str | None) -> str:
    try:
        return urlsplit(url or "").hostname or ""
    except ValueError:
        return ""


def is_country(code: str) -> bool:
    return len(code) == 2 and code in table("countries").values()
