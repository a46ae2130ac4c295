"""Reads sitemaps, sitemap indexes, and RSS and Atom feeds."""

import re
from collections.abc import Iterator
from io import BytesIO
from typing import Any, NamedTuple

from lxml import etree

from crawler.core.dom.encoding import decode
from crawler.core.urls.keys import Address, address
from crawler.core.urls.resolving import join

_ROOT = re.compile(r"<(?:\w+:)?(?:urlset|sitemapindex|rss|feed|RDF)[\s>]")
# Sites forget to escape the ampersands of their URLs.
_BARE_AMPERSAND = re.compile(r"(<!\[CDATA\[.{0,4096}?\]\]>)|&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[0-9a-fA-F]+);)", re.S)
_URL_LINE = re.compile(r"(?<![^\r\n])[ \t]*((?:https?:/)?/[^\r\n]*)", re.I)
_BASE = "{http://www.w3.org/XML/1998/namespace}base"
_ENTRIES = ("{*}url", "{*}sitemap", "{*}item", "{*}entry")


class Entry(NamedTuple):
    address: Address
    is_sitemap: bool = False
    lastmod: str | None = None


def read_sitemap(body: bytes, url: str) -> list[Entry] | None:
    """List what a sitemap or feed names, as far as it can be read. Give ``None`` if it is neither."""
    text = decode(body).text
    if root := _ROOT.search(text):
        # The DTD, where entities are defined, is cut off, and each reference to one becomes plain text.
        references = _xml_references(_BARE_AMPERSAND.sub(lambda match: match[1] or "&amp;", text[root.start() :]), url)
    elif not text.lstrip().startswith("<") and (lines := _URL_LINE.findall(text)):
        references = ((line, False, None) for line in lines)
    else:
        return None
    return [
        Entry(link, is_sitemap, lastmod)
        for reference, is_sitemap, lastmod in references
        if reference.strip() and (link := address(join(url, reference.strip())))
    ]


def _xml_references(xml: str, url: str) -> Iterator[tuple[str, bool, str | None]]:
    source = BytesIO(xml.encode(errors="replace"))
    try:
        for _, entry in etree.iterparse(source, tag=_ENTRIES, recover=True, resolve_entities=False, no_network=True):
            if reference := entry.findtext("{*}loc") or _feed_link(entry, url):
                lastmod = (entry.findtext("{*}lastmod") or "").strip()
                yield reference, entry.tag.endswith("sitemap"), lastmod or None
            entry.clear()
    except etree.XMLSyntaxError:
        return


def _feed_link(entry: Any, url: str) -> str | None:
    links = (link for link in entry.iterfind("{*}link") if link.get("rel", "alternate") == "alternate")
    guids = (guid for guid in entry.iterfind("{*}guid") if guid.get("isPermaLink") != "false")
    found = [_resolved(link, url) for link in links] + [g.text for g in guids if "://" in (g.text or "")]
    return next(filter(None, found), None)


def _resolved(link: Any, url: str) -> str | None:
    """Each ``xml:base`` around a link, and its own, is relative to the one before."""
    for element in (*reversed(list(link.iterancestors())), link):
        if base := element.get(_BASE):
            url = join(url, base) or url
    reference = (link.get("href") or link.text or "").strip()
    return join(url, reference) if reference else None
