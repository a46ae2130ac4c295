"""Runs a profile on one page or document, in this process, with no reactor and no network."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from crawler.core.content.error_pages import is_block_page
from crawler.core.documents.ocr import ocr_languages
from crawler.core.documents.pages import as_html, document_format
from crawler.core.documents.sniffing import MEDIA_TYPES, format_named
from crawler.core.dom.collector import collector_paused
from crawler.core.layout.template.fingerprint import Fingerprint, fingerprint
from crawler.core.metadata.rights import HEADERS, header_statements
from crawler.core.page import Page
from crawler.core.pipelines.step import ReadsSiblings, Stage, run_stages
from crawler.core.profiles.profile import Profile, load_profile

#: A ``str``, ``bytes``, a ``Path``, an open file, a parsel ``Selector`` or a Scrapy response.
Html = Any

_loaded: dict[tuple[str, str], tuple[Profile, list[int]]] = {}


def distill(
    html: Html,
    url: str | None = None,
    siblings: Iterable[Html] = (),
    profile: str | os.PathLike[str] = "default",
    *,
    ocr: str | bool = False,
) -> Page:
    """Run the profile's steps on a page. ``siblings`` are other pages of the same site, which reveal its template.

    Bytes may be those of a document. With ``ocr``, Tesseract reads its scanned pages in those languages.
    Plain Scrapy pipelines in the profile, export among them, need a crawl and are passed over.
    """
    if isinstance(siblings, str | bytes):
        raise TypeError("siblings must be a list of pages, not one page")
    loaded = _profile(profile)
    with collector_paused():
        page = run_profile(loaded, page_from(html, url), [page_from(sibling) for sibling in siblings], ocr)
        # The collector would search the whole tree once it runs again, and a list of pages would hold every tree.
        page.drop_tree()
    return page


def run_profile(profile: Profile, page: Page, siblings: Iterable[Page], ocr: str | bool = False) -> Page:
    page = as_html(page, ocr_languages(ocr))
    if "template" in profile:
        usable = (
            sibling for sibling in siblings if not document_format(sibling) and not is_block_page(sibling.document)
        )
        page.siblings = [sibling_of(profile.stages, sibling, page.url) for sibling in usable]
    return run_stages(profile.stages, page)


def sibling_of(stages: Iterable[Stage], sibling: Page, url: str | None = None) -> Fingerprint:
    """Reduce a page to what others need of it. It is judged with the options for ``url``, or else for its own."""
    known = fingerprint(sibling.document, sibling.url)
    for step in (stage.step_for(url or sibling.url) for stage in stages):
        if isinstance(step, ReadsSiblings):
            known = step._describe_sibling(sibling, known)
    return known


def page_from(html: Html, url: str | None = None) -> Page:
    """Responses and selectors are known by their attributes, so that neither library need be imported."""
    if hasattr(html, "body") and hasattr(html, "headers"):
        content_type = (html.headers.get("Content-Type") or b"").decode("latin-1") or None
        # A response that was made from a string has its encoding, but no header that says so.
        declared = content_type or (hasattr(html, "encoding") and f"text/html; charset={html.encoding}") or None
        ip = html.ip_address and str(html.ip_address)
        page = Page(html.body, url or html.url, status=html.status, ip=ip, content_type=declared)
        said = ((name, value.decode("latin-1")) for name in HEADERS for value in html.headers.getlist(name))
        page.rights_statements = list(header_statements(said, page.url))
        return page
    if hasattr(html, "xpath") and hasattr(html, "getall"):
        response = getattr(html, "response", None)
        return Page("".join(html.getall()), url or getattr(response, "url", None))
    if isinstance(html, Path):
        with html.open("rb") as file:
            return page_from(file, url)
    body = html.read() if hasattr(html, "read") else bytes(html) if isinstance(html, bytearray | memoryview) else html
    if not isinstance(body, str | bytes):
        raise TypeError(f"a page must be str, bytes, an open file, a Selector or a response, not {type(html).__name__}")
    # Text files have no signature, so their names count.
    named = format_named(str(getattr(html, "name", "")))
    return Page(body, url, content_type=MEDIA_TYPES[named] if named else None)


def _profile(name: str | os.PathLike[str]) -> Profile:
    """Load a profile once, and again when one of its files changes."""
    key = str(name), str(Path.cwd())
    if key not in _loaded or _loaded[key][1] != _versions(_loaded[key][0]):
        profile = load_profile(name)
        _loaded[key] = profile, _versions(profile)
    return _loaded[key][0]


def _versions(profile: Profile) -> list[int]:
    return [hash(file.read_bytes()) if file.exists() else 0 for file in profile.spec.files]
