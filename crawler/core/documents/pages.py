"""Makes a page of a document that is in no archive, and says what the steps do differently for any document."""

from crawler.core.documents.conversion import convert
from crawler.core.documents.marks import is_converted
from crawler.core.documents.media import media_of
from crawler.core.documents.sniffing import MEDIA_TYPES, format_of
from crawler.core.errors import PageError
from crawler.core.page import Page


def document_format(page: Page) -> str | None:
    return format_of(page.body, page["content_type"], page.url) if isinstance(page.body, bytes) else None


def as_html(page: Page, ocr: str = "") -> Page:
    """Give a page itself, or the page that is made of the document that it holds."""
    body, content_type = page.body, page["content_type"]
    if isinstance(body, str):
        return page
    if (kind := document_format(page)) is None:
        if media_of("text/html", body) == "other":
            raise PageError("not-html", "it is neither an HTML page nor a document of a known format")
        return page
    converted = convert(body, kind, content_type, page.url, ocr)
    origin = dict.fromkeys(("file", "offset", "length", "record_id"))
    origin |= {"content_type": content_type or MEDIA_TYPES[kind], "made_by": converted.made_by}
    facts = {key: page[key] for key in ("fetched_at", "status", "ip")}
    made = Page(converted.html.encode(), page.url, content_type="text/html; charset=utf-8", origin=origin, **facts)
    made["warnings"] = converted.warnings
    return made


def title_above(page: Page) -> str | None:
    """Give the title to write above the content. A document gets no heading that it does not show."""
    is_shown = page.selection is not None and page.selection.headline is not None
    return page["title"] if is_shown or not is_converted(page.document) else None
