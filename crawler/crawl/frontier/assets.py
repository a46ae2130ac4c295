"""Finds what a browser loads to show a page: pictures, media, style sheets, scripts, and what those name in turn."""

import re
import sys
from collections.abc import Iterator

from crawler.core.dom.encoding import decode
from crawler.core.dom.parsed import Parsed
from crawler.core.dom.tree import attr
from crawler.core.urls.keys import Address, address
from crawler.core.urls.resolving import join

_TAGS = ("img", "source", "video", "audio", "track", "embed", "object", "input", "script", "body", "table", "td", "th")
_ATTRIBUTES = ("src", "data-src", "poster", "data", "background")
_RELATIONS = frozenset({"stylesheet", "icon", "preload", "modulepreload"})
# A URL may have commas of its own.
_CANDIDATE = re.compile(r"([^\s,](?:\S*[^\s,])?)(?:,|\s[^,]*)?")
_STRING = r""""(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+'"""
_CSS_TOKEN = re.compile(
    rf"/\*.*?(?:\*/|\Z)|\\.|\burl\(\s*+(?P<url>{_STRING}|(?:\\.|[^\\()])*+)|(?P<string>{_STRING})"
    r"|(?P<opener>@import|image-set\()|(?P<end>[;{}])|type\([^()]*+\)",
    re.I | re.S,
)
_CSS_ESCAPE = re.compile(r"\\(?:([0-9a-fA-F]{1,6})\s?|(.))", re.S)
# Only a path or a URL names a file. What else a script loads is known only to a browser that runs it.
_IMPORT = re.compile(r"""\b(?:from|import\s*\(?)\s*+(["'])((?:\.{0,2}/|https?://)[^"'\s]{1,2000})\1""")


def page_assets(parsed: Parsed) -> Iterator[str]:
    for node in parsed.find(*_TAGS):
        yield from (attr(node, name) for name in _ATTRIBUTES)
        yield from _CANDIDATE.findall(f"{attr(node, 'srcset')}, {attr(node, 'data-srcset')}")
        if node.tag == "script" and attr(node, "type") == "module":
            yield from _imports(node.text)
    for node in parsed.find("link", "use", "image"):
        if node.tag != "link" or not _RELATIONS.isdisjoint(attr(node, "rel").lower().split()):
            yield attr(node, "href") or attr(node, "xlink:href")
    for node in parsed.select('style, [style*="("]'):
        yield from _css_references(node.text if node.tag == "style" else attr(node, "style"))


def names_assets(content_type: str) -> bool:
    return any(kind in content_type.lower() for kind in ("text/css", "javascript", "ecmascript"))


def file_assets(body: bytes, content_type: str, url: str) -> list[Address]:
    """List what a style sheet or a module names."""
    text = decode(body, content_type).text
    references = _css_references(text) if "css" in content_type.lower() else _imports(text)
    links = (address(join(url, one)) for one in dict.fromkeys(references) if one.partition("#")[0])
    return list(filter(None, links))


def _imports(script: str) -> Iterator[str]:
    return (match[2] for match in _IMPORT.finditer(script))


def _css_references(css: str) -> Iterator[str]:
    """A bare string is a URL only after ``@import`` and in ``image-set()``."""
    takes_strings = False
    for token in _CSS_TOKEN.finditer(css):
        if token.lastgroup in ("opener", "end"):
            takes_strings = token.lastgroup == "opener"
        elif written := (token["url"] or (takes_strings and token["string"]) or "").strip():
            yield _CSS_ESCAPE.sub(_unescaped, written[1:-1] if written[0] in "\"'" else written)


def _unescaped(escape: re.Match[str]) -> str:
    return chr(min(int(escape[1], 16), sys.maxunicode)) if escape[1] else escape[2]
