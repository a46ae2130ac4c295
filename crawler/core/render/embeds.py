"""Finds embedded videos, sounds and posts."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Element
from crawler.core.render.extent import Extent
from crawler.core.urls.resolving import Resolver

#: Custom elements that name a service and an id, and the attribute that holds the id.
_PLAYERS = {
    "amp-twitter": ("twitter", "data-tweetid"),
    "amp-vimeo": ("vimeo", "data-videoid"),
    "amp-youtube": ("youtube", "data-videoid"),
    "lite-vimeo": ("vimeo", "videoid"),
    "lite-youtube": ("youtube", "videoid"),
}
EMBED_TAGS = frozenset({"audio", "blockquote", "embed", "iframe", "object", "video", *_PLAYERS})

_HOST = r"https?://(?:[\w-]+\.)*"
_SERVICES = {
    "youtube": re.compile(
        rf"{_HOST}(?:youtube(?:-nocookie)?\.com/(?:embed/|v/|shorts/|watch\?v=)|youtu\.be/)(?!videoseries)([\w-]+)"
    ),
    "vimeo": re.compile(rf"{_HOST}vimeo\.com/(?:video/|moogaloop\.swf\?clip_id=)?(\d+)"),
    "twitter": re.compile(rf"{_HOST}(?:twitter|x)\.com/(?:\w+/status(?:es)?/|embed/[^#]*?[?&]id=)(\d+)"),
}
_PAGES = {
    "youtube": "https://www.youtube.com/watch?v={}",
    "vimeo": "https://vimeo.com/{}",
    "twitter": "https://x.com/i/status/{}",
}
# Consent managers and lazy loaders keep the address out of `src` until the reader asks.
_ADDRESSES = ("src", "data-src", "data-lazy-src", "data-cookieblock-src", "data-cmp-src", "data")
# The link to a quoted post is among this many of its last elements.
_LAST_ELEMENTS = 8
_ID = re.compile(r"[\w-]+", re.A)


@dataclass(frozen=True, slots=True)
class Embed:
    element: Element
    #: youtube, vimeo, twitter, video or audio.
    type: str
    #: The service's own id, or ``None`` for a file.
    id: str | None
    url: str


def find_embeds(document: Document, elements: Iterable[Element], extent: Extent, resolve: Resolver) -> list[Embed]:
    embeds: dict[str, Embed] = {}
    for element in elements:
        if (embed := _read(document, element, resolve)) and extent.holds(element):
            embeds.setdefault(embed.url, embed)
    return list(embeds.values())


def _read(document: Document, element: Element, resolve: Resolver) -> Embed | None:
    if element.tag in _PLAYERS:
        service, attribute = _PLAYERS[element.tag]
        return _of_service(element, service, element.get(attribute))
    if tweet := element.get("data-tweet-id"):
        return _of_service(element, "twitter", tweet)
    if element.tag == "blockquote":
        # The last link of a quoted post is its date, which leads to the post itself.
        if "twitter-" not in element.classes:
            return None
        last = document.elements[max(element.index, element.end - _LAST_ELEMENTS) : element.end]
        references = [link.get("href") for link in reversed(last) if link.tag == "a"]
    else:
        references = [element.get(name) for name in _ADDRESSES]
        for child in document.children(element):
            if child.tag in ("source", "param"):
                references += child.get("src"), child.get("data-src"), child.get("value")
    urls = [url for reference in references if reference and (url := resolve.web(reference))]
    for url in urls:
        for service, pattern in _SERVICES.items():
            if match := pattern.match(url):
                return _of_service(element, service, match[1])
    return Embed(element, element.tag, None, urls[0]) if urls and element.tag in ("audio", "video") else None


def _of_service(element: Element, service: str, key: str) -> Embed | None:
    return Embed(element, service, key, _PAGES[service].format(key)) if _ID.fullmatch(key) else None
