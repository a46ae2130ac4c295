"""Reads what a crawl needs from a page in order to go on: its links, and what it tells robots."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from urllib.parse import urljoin
from zlib import crc32

from crawler.core.dom import parser
from crawler.core.dom.encoding import decode
from crawler.core.dom.markup import Markup
from crawler.core.extract.addresses import Address, address

#: The size of a gist. A page of 2,000 words sets about one bit in sixteen.
GIST_BITS = 1 << 15
# A longer wait is a reload or a timeout, and the page is meant to be read.
_MAX_REFRESH = 10

_LINKS = {"a": "href", "area": "href", "frame": "src", "iframe": "src"}
_ASSETS = ("img", "source", "video", "audio", "track", "embed", "object", "input", "table", "td", "th")
_ASSET_ATTRIBUTES = ("src", "data-src", "poster", "data", "background")
_FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/rdf+xml")
_REFRESH = re.compile(r"""\s*(\d{1,9})[\d.]*\s*[;,]?\s*(?:url\s*=\s*)?["']?([^"']*)""", re.I)
_PLAIN_HOST = re.compile(r"https?://([a-z0-9.-]+)(?::[0-9]*)?(?:[/?#]|$)")
_SPACE = "".join(map(chr, range(33)))
_WORD = re.compile(r"[^\W\d_]{1,20}")


@dataclass(frozen=True, slots=True)
class LinkOptions:
    """What to read besides the links."""

    #: The crawler's product token, if ``noindex`` and ``nofollow`` are to be obeyed.
    robot: str | None = None
    assets: bool = False
    gist: bool = False
    #: If given, links that evidently lead to none of these hosts or their subdomains are not worked out.
    hosts: tuple[str, ...] = ()


@dataclass(slots=True)
class FoundLinks:
    links: list[Address] = field(default_factory=list)
    feeds: list[Address] = field(default_factory=list)
    assets: list[Address] = field(default_factory=list)
    #: Where a ``<meta>`` sends the reader before the page can be read.
    refresh: Address | None = None
    noindex: bool = False
    #: One bit for each run of three words. Numbers are left out, since they are all that a calendar changes.
    gist: int = 0


def find_links(body: bytes, url: str, content_type: str | None, robots_header: str, wishes: LinkOptions) -> FoundLinks:
    decoded = decode(body, content_type)
    root = parser.parse(Markup(decoded.text, content_type).text)
    base = next((href for node in root.iter_elements("base") if (href := node.attr("href"))), "")
    resolve = _Resolver(url, base, decoded.encoding)
    found = FoundLinks()
    directives = set(_directives(root, robots_header, wishes.robot)) if wishes.robot else set()
    found.noindex = bool(directives & {"noindex", "none"})
    if not directives & {"nofollow", "none"}:
        found.links = resolve.all(_near(_links(root, obey=bool(wishes.robot)), wishes.hosts))
        found.feeds = resolve.all(_feeds(root))
    if wishes.assets:
        found.assets = resolve.all(_assets(root))
    found.refresh = next((to for to in resolve.all(_refreshes(root)) if to.key != resolve.own_key), None)
    if wishes.gist:
        found.gist = _gist(root)
    return found


class _Resolver:
    def __init__(self, url: str, base: str, encoding: str) -> None:
        self._base, self._encoding = url, encoding
        self.own_key = own.key if (own := address(url)) else None
        if base and (given := address(self._join(base), encoding, clean=False)):
            self._base = given.url

    def all(self, references: Iterable[str | None]) -> list[Address]:
        distinct = dict.fromkeys(reference.partition("#")[0] for reference in references if reference)
        found = (address(self._join(reference), self._encoding) for reference in distinct if reference)
        return list({link.key: link for link in found if link}.values())

    def _join(self, reference: str) -> str:
        path, mark, query = reference.strip(_SPACE).partition("?")
        reference = path.replace("\\", "/") + mark + query
        # urljoin is slow, and most references need none of it.
        if reference.startswith(("http://", "https://")):
            return reference
        if reference[:1] == "/" and reference[1:2].isalnum():
            return "/".join(self._base.split("/", 3)[:3]) + reference
        try:
            return urljoin(self._base, reference)
        except ValueError:
            return ""


def _links(root: parser.ElementNode, *, obey: bool) -> Iterator[str | None]:
    for node in root.iter_elements(tuple(_LINKS)):
        if not obey or "nofollow" not in _tokens(node, "rel"):
            yield node.attr(_LINKS[node.tag])
    for node in root.iter_elements("link"):
        if not {"next", "prev"}.isdisjoint(_tokens(node, "rel")):
            yield node.attr("href")


def _near(references: Iterable[str | None], hosts: tuple[str, ...]) -> Iterator[str | None]:
    for reference in references:
        plain = hosts and reference and _PLAIN_HOST.match(reference)
        if not plain or plain[1].rstrip(".").endswith(hosts):
            yield reference


def _feeds(root: parser.ElementNode) -> Iterator[str | None]:
    """A feed of comments leads to no new page, and some sites have one for each post."""
    for node in root.iter_elements("link"):
        href = node.attr("href") or ""
        is_feed = (node.attr("type") or "").lower().strip() in _FEED_TYPES or "sitemap" in _tokens(node, "rel")
        if is_feed and "comment" not in f"{href} {node.attr('title')}".lower():
            yield href


def _assets(root: parser.ElementNode) -> Iterator[str | None]:
    for node in root.iter_elements(_ASSETS):
        yield from map(node.attr, _ASSET_ATTRIBUTES)
        yield from (words[0] for choice in (node.attr("srcset") or "").split(",") if (words := choice.split()))


def _refreshes(root: parser.ElementNode) -> Iterator[str]:
    for node in root.iter_elements("meta"):
        refresh = "refresh" in _tokens(node, "http-equiv") and _REFRESH.match(node.attr("content") or "")
        # In <noscript> it leads to a notice about JavaScript.
        if refresh and int(refresh[1]) <= _MAX_REFRESH and getattr(node.parent, "tag", "") != "noscript":
            yield refresh[2]


def _directives(root: parser.ElementNode, header: str, robot: str) -> Iterator[str]:
    for node in root.iter_elements("meta"):
        if (node.attr("name") or "").strip().lower() in ("robots", robot):
            yield from re.split(r"[\s,;]+", (node.attr("content") or "").lower())
    # In the header, "otherbot: noindex, nofollow" is for that robot alone. "max-snippet: 0" names no robot.
    addressee = robot
    for directive in header.lower().split(","):
        name, colon, rest = (part.strip() for part in directive.partition(":"))
        if colon and not name.startswith(("max-", "unavailable_after")):
            addressee, name = name, rest
        if addressee == robot:
            yield name


def _tokens(node: parser.ElementNode, name: str) -> list[str]:
    return (node.attr(name) or "").lower().split()


def _gist(root: parser.ElementNode) -> int:
    texts = (text for node in root.iter_elements("body") for text in node.strings)
    words = _WORD.findall(" ".join(texts).lower())
    bits = bytearray(GIST_BITS // 8)
    for start in range(len(words)):
        bit = crc32(" ".join(words[start : start + 3]).encode()) % GIST_BITS
        bits[bit >> 3] |= 1 << (bit & 7)
    return int.from_bytes(bits)
