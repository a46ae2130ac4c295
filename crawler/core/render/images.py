"""Finds the content's images, wherever lazy loading has put their addresses, and chooses the lead image."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from crawler.core.declared.jsonld import json_ld
from crawler.core.declared.meta_tags import meta_tags
from crawler.core.declared.pictures import pixels
from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Element
from crawler.core.dom.passage import Passage
from crawler.core.layout.template.fingerprint import digest
from crawler.core.render.extent import Extent
from crawler.core.urls.resolving import Resolver

# Icons, emoji and tracking pixels are smaller than this, in pixels. Spacers and rules are thinner than a line.
_ICON_SIZE = 50
_LINE_SIZE = 8
# An image of at least this width is a picture, whatever it is called.
_PICTURE_WIDTH = 300
# A lead image comes before this many blocks of the text, and is no banner.
_LEAD_BLOCKS = 6
_LEAD_WIDTH = 200
_MAX_ASPECT = 4
# A <picture> lists its best sources first.
_MAX_SOURCES = 6
# A site's own pictures are among a page's first.
_MAX_PICTURES = 40

IMAGE_TAGS = frozenset({"img", "amp-img", "embed", "object"})

_PICTURE_FILES = (".gif", ".jpeg", ".jpg", ".png", ".svg", ".webp")
_LAZY_SETS = ("data-srcset", "data-lazy-srcset")
_LAZY = (
    *("data-src", "data-lazy-src", "data-original", "data-lazy", "data-lazyload", "data-orig-src", "data-actualsrc"),
    *("data-hi-res-src", "data-full-src", "data-url", "data-echo"),
)
_LAZY_NAMES = frozenset(_LAZY_SETS + _LAZY)
_STYLED_SIZE = re.compile(r"(?<![\w-])(width|height)\s*:\s*(\d{1,5})(?:\.\d+)?px")
# A URL in a srcset may hold commas, but cannot end in one.
_CANDIDATE = re.compile(r"(\S*[^\s,])(?:,+(?:\s|$)|\s+(?:(\d+(?:\.\d+)?)[wx])?[^,]*,?|$)")
_DECORATION = re.compile(
    r"(?<![a-z])(?:ads?|avatars?|badge|banners|emoji|emoticons?|favicon|gravatar|icons?|logos?|smil(?:ey|ie)s?|sprite)(?![a-z])"
)
_FILLER = re.compile(
    r"(?:1x1|beacon|blank|clear|lazy|loader|loading|pixel|spacer|spinner|trans(?:parent)?)\.(?:gif|png|svg)|.*placeholder"
)
_SIZE_SUFFIX = re.compile(r"(?:[-_]\d+x\d+|-scaled)?\.\w+$")


@dataclass(frozen=True, slots=True)
class Image:
    element: Element
    url: str
    alt: str | None
    caption: str | None
    width: int | None
    height: int | None


def find_images(
    document: Document, elements: Iterable[Element], extent: Extent | None, resolve: Resolver
) -> list[Image]:
    """Give each picture once, although a placeholder and its ``<noscript>`` fallback both name it."""
    images: dict[str, Image] = {}
    declared, logos = _declared(document), _logos(document, resolve)
    for element in elements:
        width, height = _size(element)
        if width == 1 and any(map(element.get, _LAZY_NAMES)):
            width = height = None  # The size of the placeholder.
        if _is_tiny(width, height):
            continue
        url = _address(document, element, resolve)
        if url is None or url in images or url in logos or _is_decoration(element, url, width):
            continue
        if not _has_fallback(document, element) and (not extent or extent.holds(element, _stem(url) in declared)):
            alt = " ".join(element.get("alt").split()) or None
            images[url] = Image(element, url, alt, extent.caption(element) if extent else None, width, height)
    return list(images.values())


def lead_image(passage: Passage, images: Sequence[Image], siblings: Sequence[frozenset[int]] = ()) -> Image | None:
    """Choose the image that the page declares for sharing, or else a large one near the top.

    ``siblings`` are the pictures of other pages. What most of them have too belongs to the site.
    """
    document, kept = passage.document, passage.blocks
    images = [image for image in images if 2 * sum(digest(image.url) in other for other in siblings) <= len(siblings)]
    declared = _declared(document)
    if shared := next((image for image in images if _stem(image.url) in declared), None):
        return shared
    limit = kept[_LEAD_BLOCKS].index if len(kept) > _LEAD_BLOCKS else len(document.blocks)
    return next((image for image in images if image.element.first_block <= limit and is_large(image)), None)


def pictures_of(document: Document, resolve: Resolver) -> frozenset[int]:
    """Hash the addresses of a page's first images, in the content or not."""
    images = islice(document.descendants(document.root, "img"), _MAX_PICTURES)
    return frozenset(digest(url) for image in images if (url := _address(document, image, resolve)))


def _address(document: Document, image: Element, resolve: Resolver) -> str | None:
    return next(filter(None, (_fetched(reference, resolve) for reference in _references(document, image))), None)


def _logos(document: Document, resolve: Resolver) -> set[str | None]:
    graph = json_ld(document)
    logos = [logo for item in graph.items if "logo" in item for logo in graph.values(item, "logo")]
    urls = (logo.get("url") if isinstance(logo, dict) else logo for logo in logos)
    return {resolve.web(url) for url in urls if isinstance(url, str)}


def _declared(document: Document) -> set[str]:
    return {_stem(url) for url in meta_tags(document).all("og:image", "twitter:image")} - {"", "image"}


def _size(image: Element) -> tuple[int | None, int | None]:
    styled = dict(_STYLED_SIZE.findall(image.get("style")))
    return pixels(image.get("width") or styled.get("width", "")), pixels(
        image.get("height") or styled.get("height", "")
    )


def _references(document: Document, image: Element) -> Iterator[str]:
    """Yield the addresses of an image, the best first. What a script would load beats what stands in for it."""
    attr = image.attr
    if image.tag in ("embed", "object"):
        address = image.get("data") or image.get("src")
        if image.get("type").startswith("image/") or _file_name(address).endswith(_PICTURE_FILES):
            yield address
        return
    if not _LAZY_NAMES.isdisjoint(image.attr_names):
        yield from (_largest(value) for name in _LAZY_SETS if (value := attr(name)))
        yield from filter(None, map(attr, _LAZY))
    if srcset := attr("srcset"):
        yield _largest(srcset)
    if image.parent is not None and image.parent.tag == "picture":
        for source in document.elements[image.parent.index + 1 : min(image.index, image.parent.index + _MAX_SOURCES)]:
            yield _largest(source.get("data-srcset") or source.get("srcset"))
    yield image.get("src")


def _largest(srcset: str) -> str:
    if srcset.lstrip().startswith("data:"):
        return ""
    candidates: list[tuple[str, str]] = _CANDIDATE.findall(srcset.strip(", \n\t"))
    return max(candidates, key=lambda candidate: float(candidate[1] or 1), default=("", ""))[0]


def _fetched(reference: str, resolve: Resolver) -> str | None:
    return resolve.web(reference) if reference and not _FILLER.match(_file_name(reference)) else None


def _has_fallback(document: Document, image: Element) -> bool:
    following = document.elements[image.end : image.end + 2]
    if [element.tag for element in following] != ["noscript", "img"] or following[0].first_text != image.end_text:
        return False
    fallback = following[1]
    return fallback.get("alt") == image.get("alt") and fallback.get("width") == image.get("width")


def _is_tiny(width: int | None, height: int | None) -> bool:
    sizes = [size for size in (width, height) if size is not None]
    return bool(sizes) and (max(sizes) < _ICON_SIZE or min(sizes) < _LINE_SIZE)


def _is_decoration(image: Element, url: str, width: int | None) -> bool:
    path = "/".join(url.partition("?")[0].split("/")[-2:])
    if image.parent is not None and image.parent.tag == "a" and image.parent.get("href") == "/":
        return True
    return (width or 0) < _PICTURE_WIDTH and _DECORATION.search(f"{image.get('class')} {path}".lower()) is not None


def is_large(image: Image) -> bool:
    if image.width is None and _file_name(image.url).endswith((".gif", ".svg")):
        return False
    width = image.width or _LEAD_WIDTH
    return width >= _LEAD_WIDTH and width <= _MAX_ASPECT * (image.height or width)


def _file_name(url: str) -> str:
    return url.partition("?")[0].rpartition("/")[2].lower()


def _stem(url: str) -> str:
    """Give what the sizes and formats of one picture have in common."""
    return _SIZE_SUFFIX.sub("", _file_name(url))
