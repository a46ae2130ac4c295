"""Makes a page's references absolute, as a browser would."""

import re
from urllib.parse import urljoin

from crawler.core.dom.document import Document
from crawler.core.extract.caching import per_document

# Browsers drop these from a URL before they read its scheme, so "java\nscript:" is a script.
_IGNORED = re.compile(r"[\t\n\r]")
_SCHEME = re.compile(r"([a-zA-Z][a-zA-Z0-9+.-]*):")
_ORIGIN = re.compile(r"https?://[^/?#]+")
_WEB = frozenset({"http", "https"})
_HARMLESS = _WEB | {"ftp", "mailto", "sms", "tel"}
_CONTROLS = "".join(map(chr, range(33)))


class Resolver:
    """Resolves against the page's URL and its ``<base>``. With neither, a relative reference stays relative."""

    def __init__(self, document: Document, url: str | None) -> None:
        self._base, self._origin = url or "", ""
        if base := _base_href(document):
            self._base = self(base) or self._base
        if origin := _ORIGIN.match(self._base):
            self._origin = origin[0]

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
        if scheme := _SCHEME.match(reference):
            return reference if scheme[1].lower() in schemes else None
        if not reference:
            return None
        if reference.startswith("//") and not self._base:
            return f"https:{reference}"
        # urljoin is slow, and most references need none of it.
        if self._origin and reference[0] == "/" and reference[1:2] != "/" and "/." not in reference:
            return self._origin + reference
        if reference[0] == "#":
            return self._base.partition("#")[0] + reference
        try:
            return urljoin(self._base, reference)
        except ValueError:
            return None


@per_document
def _base_href(document: Document) -> str:
    hrefs = (base.attr("href") for base in document.find("base"))
    return next((href for href in hrefs if href is not None), "")
