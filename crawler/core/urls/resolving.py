"""Makes references absolute, as a browser would."""

import re
from functools import lru_cache
from urllib.parse import quote

import ada_url

from crawler.core.dom.document import Document
from crawler.core.dom.parsed import Parsed

# Browsers drop these from a URL before they read its scheme, so "java\nscript:" is a script.
_IGNORED = re.compile(r"[\t\n\r]")
_SCHEME = re.compile(r"([a-zA-Z][a-zA-Z0-9+.-]*):")
_QUERY = re.compile(r"([^?#]*\?)([^#]*)(.*)", re.S)
_WEB = frozenset({"http", "https"})
_WEB_STARTS = ("http://", "https://")
_PATHLESS = ("/", *_WEB_STARTS)
# A longer reference is not kept, which bounds the memory.
_USUAL_LENGTH = 300
_HARMLESS = _WEB | {"ftp", "mailto", "sms", "tel"}
_ASCII = "".join(map(chr, range(128)))
_CONTROLS = _ASCII[:33]


def join(base: str, reference: str, encoding: str = "utf-8") -> str | None:
    """Resolve by the WHATWG rules, or give ``None`` if that fails. A query is sent in the ``encoding`` of its page."""
    if not reference.isascii() and not encoding.startswith("utf") and (parts := _QUERY.fullmatch(reference)):
        reference = parts[1] + quote(parts[2], _ASCII, encoding, "xmlcharrefreplace") + parts[3]
    try:
        return ada_url.join_url(base, reference)
    except ValueError:
        return None


_remembered = lru_cache(maxsize=8192)(join)


class Resolver:
    """Resolves against the page's URL and its ``<base>``. With neither, a relative reference stays relative."""

    def __init__(self, page: Document | Parsed, url: str | None) -> None:
        parsed = page if isinstance(page, Parsed) else page.parsed
        self._base, self._encoding = url and _remembered(url, ""), parsed.encoding
        self._root = self._folder = None
        if (base := self(parsed.base)) and _SCHEME.match(base):
            self._base = base
        if self._base and self._base.startswith(_WEB_STARTS):
            self._root, self._folder = _remembered(self._base, "/"), _remembered(self._base, "./")
        #: Pages that have the same one resolve alike whatever ``is_site_wide``.
        self.site = f"{self._encoding} {self._root}"

    def is_site_wide(self, reference: str) -> bool:
        """Tell whether a reference does not depend on the page's path, and is short enough to be remembered."""
        return self._root is not None and reference.startswith(_PATHLESS) and len(reference) <= _USUAL_LENGTH

    def __call__(self, reference: str) -> str | None:
        """Give the URL of a link, or ``None`` if it is empty, malformed, or would run a script."""
        return self._resolve(reference, _HARMLESS)

    def web(self, reference: str) -> str | None:
        """The same for something that is fetched, which only HTTP can be."""
        return self._resolve(reference, _WEB)

    def _resolve(self, reference: str, schemes: frozenset[str]) -> str | None:
        reference = reference.strip(_CONTROLS)
        if not reference.isprintable():
            reference = _IGNORED.sub("", reference)
        scheme = _SCHEME.match(reference)
        if not reference or (scheme and scheme[1].lower() not in schemes):
            return None
        if not (self._base or scheme or reference.startswith("//")):
            return reference
        # What does not depend on the page's path is worked out once for a whole site, and most else once for a folder.
        nearest = None if scheme or reference[0] in "?#" else self._folder
        base = (self._root if reference.startswith(_PATHLESS) else nearest) or self._base
        resolve = _remembered if len(reference) <= _USUAL_LENGTH else join
        return resolve(base or ("about:blank" if scheme else "https://host/"), reference, self._encoding)
