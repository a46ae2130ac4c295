"""Carries the metadata of an old page's ``<head>`` over."""

import json
import re

from crawler.core.dom.document import Document
from crawler.tools.migration.fragments import clean_attributes
from crawler.tools.migration.links import PageLinks
from crawler.tools.migration.markup import Tag, legible, names, to_html

_LOST_HEADERS, _LOST_LINKS = names("lost_headers"), names("lost_links")
_REFRESH = re.compile(r"""(\s*[\d.]+)\s*[;,]\s*(?:url\s*=\s*)?["']?([^"']*)""", re.I)
_ACTIVE_IN_SCRIPT = re.compile("[<>&\ud800-\udfff\ufffe\uffff]")


def head_of(document: Document, links: PageLinks, *, xhtml: bool) -> str:
    """Give the ``<meta>``, ``<link>`` and JSON-LD. The charset, the viewport and the title are the template's."""
    lines = []
    for element in document.find("meta", "link", "script"):
        if element.tag == "script":
            if element.get("type").strip().lower() == "application/ld+json" and (data := _json(element.raw_text)):
                lines.append(f'<script type="application/ld+json">{data}</script>')
            continue
        header, kinds = element.get("http-equiv").strip().lower(), element.get("rel").lower().split()
        if element.tag == "meta":
            is_named = header or element.get("name") or element.get("property")
            is_kept = is_named and header not in _LOST_HEADERS and element.get("name").lower() != "viewport"
        else:
            is_kept = (kinds or element.get("rev")) and _LOST_LINKS.isdisjoint(kinds)
        if not is_kept:
            continue
        with links.quietly():
            attrs = clean_attributes(element, links)
        attrs.pop("charset", None)
        attrs.pop("id", None)
        if header == "refresh" and (refresh := _REFRESH.match(attrs.get("content", ""))):
            url = links.rewrite(refresh[2], is_link=True)
            attrs["content"] = f"{refresh[1]}; url={url}" if url else ""
        if attrs.get("content" if element.tag == "meta" else "href"):
            lines.append(to_html([Tag(element.tag, attrs)], xhtml=xhtml))
    return "\n".join(dict.fromkeys(lines))


def language_of(document: Document) -> str:
    return legible(document.root.get("lang") or document.root.get("xml:lang")).strip()


def _json(text: str) -> str | None:
    try:
        written = json.dumps(json.loads(text, strict=False), ensure_ascii=False)
    except (ValueError, RecursionError):
        return None
    return _ACTIVE_IN_SCRIPT.sub(lambda match: f"\\u{ord(match[0]):04x}", written)
