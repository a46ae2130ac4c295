"""Reads the TDMRep statements that a PDF has in its XMP, and an EPUB in its package."""

from contextlib import suppress
from io import BytesIO
from zipfile import ZipFile

from lxml import etree

from crawler.core.documents.pdf.xmp import xmp_of
from crawler.core.documents.sniffing import ZIP

_NAMES = ("reservation", "policy")
# The namespace is written with a slash at its end, with "#", or with neither.
_NAMESPACE = "{http://www.w3.org/ns/tdmrep"
_MAX_PART = 4 * 1024 * 1024


def tdm_tags(body: bytes) -> list[tuple[str, str]]:
    """Give them as the name and the content of a page's ``<meta>``. A file that cannot be read says nothing."""
    with suppress(Exception):
        said = _of_epub(body) if body.startswith(ZIP) else _of_pdf(body)
        return [(f"tdm-{name}", value.strip()) for name, value in said if name in _NAMES]
    return []


def _of_pdf(body: bytes) -> list[tuple[str, str]]:
    """A value is an attribute or an element."""
    elements = () if (root := xmp_of(body)) is None else root.iter("*")
    pairs = ((str(key), str(text or "")) for one in elements for key, text in ((one.tag, one.text), *one.items()))
    return [(key.rpartition("}")[2], text) for key, text in pairs if key.startswith(_NAMESPACE)]


def _of_epub(body: bytes) -> list[tuple[str, str]]:
    """EPUB 3 has a property with a text, and EPUB 2 a name with a content."""
    archive = ZipFile(BytesIO(body))
    package = archive.open(next(name for name in archive.namelist() if name.lower().endswith(".opf"))).read(_MAX_PART)
    metas = etree.fromstring(package, etree.XMLParser(resolve_entities=False, recover=True)).iter("{*}meta")
    pairs = ((one.get("property") or one.get("name") or "", one.get("content") or one.text or "") for one in metas)
    return [(name[4:], text) for name, text in pairs if name.startswith("tdm:")]
