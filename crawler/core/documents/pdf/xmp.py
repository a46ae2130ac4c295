"""Reads a PDF's XMP, to which PDFium gives no access. Its pictures and fonts may have XMP of their own."""

import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise

from lxml import etree

from crawler.core.documents.draft import Properties

_MAX_STREAM = 4 * 1024 * 1024
_CATALOG = re.compile(rb"/Type\s*/Catalog\b")
_OBJECTS = re.compile(rb"/Type\s*/ObjStm\b")
_METADATA = re.compile(rb"/Metadata\s+(\d+)\s+\d+\s+R")
_FIRST = re.compile(rb"/First\s+(\d+)")
_STREAM = re.compile(rb"stream\r?\n")
_DC, _XMP = "{http://purl.org/dc/elements/1.1/}", "{http://ns.adobe.com/xap/1.0/}"


def xmp_of(body: bytes) -> etree._Element | None:
    """Give the XMP of the document itself, as it was last saved. That of an encrypted file cannot be read."""
    if b"/Metadata" not in body:
        return None
    named = [found[1] for _, catalog in sorted(_catalogs(body)) if (found := _METADATA.search(catalog))]
    if not named or not (starts := list(re.finditer(rb"%b(?<!\d%b)\s+\d+\s+obj" % (named[-1], named[-1]), body))):
        return None
    with suppress(etree.XMLSyntaxError):
        parser = etree.XMLParser(resolve_entities=False, recover=True)
        return etree.fromstring(_stream(body, starts[-1].end())[1].strip(), parser)
    return None


def xmp_properties(body: bytes) -> Properties:
    if (root := xmp_of(body)) is None:
        return Properties()

    def every(name: str) -> list[str]:
        """A value is an attribute, an element's text or a list of items, of which that for any language is first."""
        items = [item for element in root.iter(name) for item in element.findall(".//{*}li") or [element]]
        items.sort(key=lambda item: "x-default" not in item.values())
        texts = [item.text for item in items] + [element.get(name) for element in root.iter("{*}Description")]
        return [text.strip() for text in texts if text and text.strip()]

    def first(name: str) -> str:
        return next(iter(every(name)), "")

    dates = first(f"{_XMP}CreateDate"), first(f"{_XMP}ModifyDate")
    return Properties(first(f"{_DC}title"), every(f"{_DC}creator"), *dates, first(f"{_DC}description"))


def _catalogs(body: bytes) -> Iterator[tuple[int, bytes]]:
    """Yield where each version of the catalog is, and its text. It may be packed with other objects."""
    for found in _CATALOG.finditer(body):
        start = max(0, body.rfind(b"obj", max(0, found.start() - _MAX_STREAM), found.start()))
        yield found.start(), body[start : found.end() + _MAX_STREAM].partition(b"endobj")[0]
    for found in _OBJECTS.finditer(body):
        keys, data = _stream(body, max(0, body.rfind(b"obj", 0, found.start())))
        if _CATALOG.search(data) and (first := _FIRST.search(keys)):
            starts = [int(first[1]) + int(offset) for offset in re.findall(rb"\d+", data[: int(first[1])])[1::2]]
            objects = (data[start:end] for start, end in pairwise([*starts, len(data)]))
            yield from ((found.start(), text) for text in objects if _CATALOG.search(text))


def _stream(body: bytes, start: int) -> tuple[bytes, bytes]:
    """Give the keys and the data of the stream whose object starts here."""
    if not (found := _STREAM.search(body, start, start + 4096)):
        return b"", b""
    keys, data = body[start : found.start()], body[found.end() : body.find(b"endstream", found.end())]
    with suppress(zlib.error):
        return keys, zlib.decompressobj().decompress(data, _MAX_STREAM) if b"/FlateDecode" in keys else data
    return keys, b""
