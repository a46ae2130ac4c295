"""Reads what a crawl needs from a page in order to go on: its links, and what it tells robots."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import repeat
from typing import Any, Literal
from zlib import crc32

from crawler.core.documents.sniffing import names_document
from crawler.core.dom.caching import per_document
from crawler.core.dom.parsed import Parsed
from crawler.core.dom.tree import Tag, attr
from crawler.core.metadata.rights import robots_directives
from crawler.core.urls.keys import Address, address
from crawler.core.urls.resolving import Resolver
from crawler.core.urls.routes import routed_address, split_anchor
from crawler.crawl.frontier.assets import page_assets
from crawler.crawl.frontier.copies import RelativeLinks, relative_links

#: The size of a gist. A page of 2,000 words sets about one bit in sixteen.
GIST_BITS = 1 << 15
# A longer wait is a reload or a timeout, and the page is meant to be read.
_MAX_REFRESH = 10

_LINKS = {"a": "href", "area": "href", "frame": "src", "iframe": "src"}
_FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/rdf+xml")
_REFRESH = re.compile(r"""\s*(?=[\d.])(\d{0,9})[\d.]*\s*[;,]?\s*(?:url\s*=\s*)?(["']?)(.*)""", re.I | re.S)
_PLAIN_HOST = re.compile(r"https?://([a-z0-9.-]+)(?::[0-9]*)?(?:[/?#]|$)")
_WORD = re.compile(r"[^\W\d_]{1,20}")
# These bound the memory to a few megabytes.
_REMEMBERED_SITES, _REMEMBERED_LINKS = 500, 20_000

#: Where the references that a site has shown lead, if anywhere.
_shown: dict[tuple[str, tuple[str, ...], bool], dict[str, Address | Literal[False]]] = {}


@dataclass(frozen=True, slots=True)
class LinkOptions:
    """What to read besides the links."""

    #: The crawler's product token, if ``noindex`` and ``nofollow`` are to be obeyed.
    robot: str | None = None
    assets: bool = False
    gist: bool = False
    #: If given, links that evidently lead to none of these hosts or their subdomains are not worked out.
    hosts: tuple[str, ...] = ()
    #: Whether ``#/guide`` leads to a page of its own.
    routes: bool = False


@dataclass(slots=True)
class FoundLinks:
    links: list[Address] = field(default_factory=list)
    relative: RelativeLinks | None = None
    feeds: list[Address] = field(default_factory=list)
    assets: list[Address] = field(default_factory=list)
    #: Where a ``<meta>`` sends the reader before the page can be read.
    refresh: Address | None = None
    noindex: bool = False
    #: One bit for each run of three words. Numbers are left out, since they are all that a calendar changes.
    gist: int = 0

    def __getstate__(self) -> tuple[Any, ...]:
        """A page has hundreds of links, and pickle is several times as quick with plain tuples as with named ones."""
        return (
            list(map(tuple, self.links)),
            self.relative,
            self.feeds,
            self.assets,
            self.refresh,
            self.noindex,
            self.gist,
        )

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        links, self.relative, self.feeds, self.assets, self.refresh, self.noindex, self.gist = state
        self.links = list(map(tuple.__new__, repeat(Address), links))


def find_links(parsed: Parsed, url: str, robots_header: str, options: LinkOptions) -> FoundLinks:
    resolver, found = Resolver(parsed, url), FoundLinks()
    address_of = routed_address if options.routes else address
    own = address_of(url)

    def trimmed(reference: str) -> str:
        if not (options.routes and reference.partition("#")[2].startswith(("/", "!"))):
            return reference.partition("#")[0]
        rest, anchor = split_anchor(reference)
        return rest if anchor and anchor in _headings(parsed) else reference

    def targets(references: Iterable[str], hosts: tuple[str, ...] = ()) -> dict[str, Address]:
        shown, links = _shown_by(resolver.site, hosts, options.routes), {}
        for reference in dict.fromkeys(map(trimmed, references)):
            if (link := shown.get(reference)) is None:
                link = (_is_near(reference, hosts) and address_of(resolver.web(reference))) or False
                if resolver.is_site_wide(reference):
                    shown[reference] = link
            if link:
                links[reference] = link
        return links

    def resolve(references: Iterable[str]) -> list[Address]:
        return _distinct(targets(references).values())

    directives = set(_directives(parsed, robots_header, options.robot)) if options.robot else set()
    found.noindex = bool(directives & {"noindex", "none"})
    if not directives & {"nofollow", "none"}:
        links = targets(_links(parsed, obey=bool(options.robot)), options.hosts)
        found.links, found.relative = _distinct(links.values()), own and relative_links(parsed, own, links)
        found.feeds = resolve(_feeds(parsed))
    if options.assets:
        found.assets = resolve(page_assets(parsed))
    found.refresh = next((to for to in resolve(_refreshes(parsed)) if not own or to.key != own.key), None)
    if options.gist:
        found.gist = _gist(parsed)
    return found


def refresh_reference(value: str) -> str:
    """Give where a ``Refresh`` leads at once, or nothing. Only the quote that opened the URL can end it."""
    refresh = _REFRESH.match(value)
    if not refresh or int(refresh[1] or 0) > _MAX_REFRESH:
        return ""
    return (refresh[3].partition(refresh[2])[0] if refresh[2] else refresh[3]).strip()


@per_document
def _headings(parsed: Parsed) -> set[str]:
    return {attr(heading, "id") for heading in parsed.find("h1", "h2", "h3", "h4", "h5", "h6")}


def _distinct(links: Iterable[Address]) -> list[Address]:
    return list({link.key: link for link in links}.values())


def _links(parsed: Parsed, *, obey: bool) -> Iterator[str]:
    for node in parsed.find(*_LINKS):
        if not obey or "nofollow" not in _tokens(node, "rel"):
            yield attr(node, _LINKS[node.tag])
    yield from filter(names_document, (attr(e, "src") or attr(e, "data") for e in parsed.find("embed", "object")))
    for node in parsed.find("link"):
        if not {"next", "prev"}.isdisjoint(_tokens(node, "rel")):
            yield attr(node, "href")


def _is_near(reference: str, hosts: tuple[str, ...]) -> bool:
    plain = hosts and _PLAIN_HOST.match(reference)
    return not plain or plain[1].rstrip(".").endswith(hosts)


def _shown_by(site: str, hosts: tuple[str, ...], routes: bool) -> dict[str, Address | Literal[False]]:
    """Most links are a menu's, which is on every page. Each of those costs one look-up in what this gives."""
    if len(_shown) > _REMEMBERED_SITES or sum(map(len, _shown.values())) > _REMEMBERED_LINKS:
        _shown.clear()
    return _shown.setdefault((site, hosts, routes), {})


def _feeds(parsed: Parsed) -> Iterator[str]:
    """A feed of comments leads to no new page, and some sites have one for each post."""
    for node in parsed.find("link"):
        href = attr(node, "href")
        is_feed = attr(node, "type").lower().strip() in _FEED_TYPES or "sitemap" in _tokens(node, "rel")
        if is_feed and "comment" not in f"{href} {attr(node, 'title')}".lower():
            yield href


def _refreshes(parsed: Parsed) -> Iterator[str]:
    for node in parsed.find("meta"):
        # In <noscript> it leads to a notice about JavaScript.
        if "refresh" in _tokens(node, "http-equiv") and not node.matches("noscript > *"):
            yield refresh_reference(attr(node, "content"))


def _directives(parsed: Parsed, header: str, robot: str) -> Iterator[str]:
    for node in parsed.find("meta"):
        if attr(node, "name").strip().lower() in ("robots", robot):
            yield from re.split(r"[\s,;]+", attr(node, "content").lower())
    yield from robots_directives(header, robot)


def _tokens(node: Tag, name: str) -> list[str]:
    return attr(node, name).lower().split()


def _gist(parsed: Parsed) -> int:
    words = _WORD.findall(parsed.text.lower())
    bits = bytearray(GIST_BITS // 8)
    for start in range(len(words)):
        bit = crc32(" ".join(words[start : start + 3]).encode()) % GIST_BITS
        bits[bit >> 3] |= 1 << (bit & 7)
    return int.from_bytes(bits)
