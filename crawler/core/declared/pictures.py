"""Lists the images that a page declares as its own."""

import re
from collections.abc import Iterator
from typing import TypedDict

from crawler.core.declared.fields import DeclaredMetadata
from crawler.core.declared.schema import Item, SchemaGraph, as_text, listed
from crawler.core.urls.resolving import Resolver

_OPENGRAPH = {"secure_url": "secure_url", "type": "type", "alt": "caption", "width": "width", "height": "height"}
_PIXELS = re.compile(r"\s*(\d{1,5})(?:\.\d+)?\s*(?:px)?\s*")


class DeclaredImage(TypedDict):
    url: str
    secure_url: str | None
    type: str | None
    caption: str | None
    width: int | None
    height: int | None


def declared_images(declared: DeclaredMetadata, resolve: Resolver) -> list[DeclaredImage]:
    """What several vocabularies say of one URL is merged."""
    merged: dict[str, dict[str, str]] = {}
    found = [*_schema(*declared.json_ld), *_opengraph(declared), *_schema(*declared.microdata)]
    found += [{"url": url} for url in declared.tags.all("twitter:image", "twitter:image:src")]
    for image in found:
        if url := resolve.web(image.get("url") or image.get("secure_url", "")):
            merged[url] = image | merged.get(url, {})
    return [
        {
            "url": url,
            "secure_url": resolve.web(image.get("secure_url", "")),
            "type": image.get("type"),
            "caption": image.get("caption"),
            "width": pixels(image.get("width", "")),
            "height": pixels(image.get("height", "")),
        }
        for url, image in merged.items()
    ]


def pixels(value: str) -> int | None:
    """Read a width or a height. A percentage is none."""
    match = _PIXELS.fullmatch(value)
    return int(match[1]) if match else None


def _opengraph(declared: DeclaredMetadata) -> list[dict[str, str]]:
    """Each ``og:image`` starts an image, and the properties after it are that image's."""
    images: list[dict[str, str]] = [{}]
    for name, value in declared.tags.pairs:
        if name in ("og:image", "og:image:url"):
            if images[-1].setdefault("url", value) != value:
                images.append({"url": value})
        elif name.startswith("og:image:") and (key := _OPENGRAPH.get(name.removeprefix("og:image:"))):
            images[-1].setdefault(key, value)
    return images


def _schema(graph: SchemaGraph, subjects: list[Item]) -> Iterator[dict[str, str]]:
    for item in subjects:
        for value in graph.values(item, "image") or graph.values(item, "primaryImageOfPage"):
            if isinstance(value, str):
                yield {"url": value}
            elif isinstance(value, dict):
                urls = [*listed(value.get("contentUrl")), *listed(value.get("url"))]
                fields = {
                    "url": next((url for url in urls if isinstance(url, str)), None),
                    "type": graph.text(value, "encodingFormat"),
                    "caption": graph.text(value, "caption"),
                    "width": _measure(graph, value, "width"),
                    "height": _measure(graph, value, "height"),
                }
                yield {key: text for key, text in fields.items() if text}


def _measure(graph: SchemaGraph, image: Item, name: str) -> str | None:
    values = (value.get("value") if isinstance(value, dict) else value for value in graph.values(image, name))
    return as_text(next(values, None))
