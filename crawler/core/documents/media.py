"""Tells pages from sitemaps, feeds and other files, whatever a server calls them."""

import re
from typing import Literal

#: A feed counts as a sitemap.
Media = Literal["page", "sitemap", "other"]

_HTML_TYPES = ("text/html", "application/xhtml+xml", "application/html", "text/x-server-parsed-html")
_VAGUE_TYPES = ("", "application/octet-stream", "application/unknown", "unknown/unknown", "*/*", "no-type")
_SNIFF = 2048
_BINARY = re.compile(
    rb"%PDF-|\x89PNG|GIF8[79]a|\xff\xd8\xff|PK\x03\x04|\x1f\x8b\x08|RIFF....WE|\xd0\xcf\x11\xe0|\x7fELF", re.S
)
_PROLOG = rb"(?:[\s\xef\xbb\xbf\xff\xfe]|<\?[^>]*>|<!--(?:[^-]|-(?!->))*-->)*+"
_SITEMAP = re.compile(
    _PROLOG + rb"(?:<!DOCTYPE (?:urlset|sitemapindex|rss|feed)|<(?:\w+:)?(?:urlset|sitemapindex|rss|feed|RDF)[\s>])"
)
_XHTML = re.compile(_PROLOG + rb"<(?:!doctype\s+)?html[\s>]", re.I)
_HTML = re.compile(
    rb"<(?:!doctype\s+html|html|head|body|title|meta|script|style|frameset|iframe|h[1-6]|div|table|font|center|main"
    rb"|article|nav|a|p|b|br)[\s>/]",
    re.I,
)


def media_of(content_type: str | None, body: bytes) -> Media:
    declared = (content_type or "").partition(";")[0].partition(",")[0].strip().lower()
    if _BINARY.match(body):
        return "other"
    # With its zero bytes gone, markup in UTF-16 reads as ASCII.
    start = body[:_SNIFF].replace(b"\0", b"")
    if _SITEMAP.match(start):
        return "sitemap"
    if declared in _HTML_TYPES:
        return "page"
    if declared.endswith("/xml"):
        return "page" if _XHTML.match(start) else "other"
    return "page" if (declared in _VAGUE_TYPES or "/" not in declared) and _HTML.search(start) else "other"


def may_be_page(content_type: str | None) -> bool:
    """Tell whether a body of this type is worth looking at."""
    return media_of(content_type, b"<html>") == "page"
