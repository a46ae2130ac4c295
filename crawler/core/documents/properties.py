"""Reads the title, the authors and the dates that an office file declares."""

import re
from contextlib import suppress
from datetime import datetime
from io import BytesIO
from zipfile import ZipFile

import olefile
from lxml import etree

from crawler.core.documents.draft import Properties
from crawler.core.documents.sniffing import OLE, ZIP

_MAX_PART = 4 * 1024 * 1024
_RTF_ESCAPE = re.compile(r"\\u(-?\d+) ?(?:\\'..|[^\\])?|((?:\\'[0-9a-fA-F]{2})+)|\\([\\{}])|\\[a-z]+-?\d* ?|[\r\n]")
_RTF_TIME = r"\\yr(\d{4})\s*\\mo(\d\d?)\s*\\dy(\d\d?)"


def read_properties(body: bytes) -> Properties:
    """A file whose text can be read is not given up for a fault in its properties."""
    with suppress(Exception):
        return _of_zip(body) if body.startswith(ZIP) else _of_ole(body) if body.startswith(OLE) else _of_rtf(body)
    return Properties()


def _of_zip(body: bytes) -> Properties:
    """OOXML, ODF and EPUB all use Dublin Core, each in a part of its own."""
    archive = ZipFile(BytesIO(body))
    name = next(n for n in archive.namelist() if n in ("docProps/core.xml", "meta.xml") or n.endswith(".opf"))
    root = etree.fromstring(archive.open(name).read(_MAX_PART), etree.XMLParser(resolve_entities=False))

    def every(tag: str) -> list[str]:
        return [text for element in root.iterfind(f".//{{*}}{tag}") if (text := (element.text or "").strip())]

    def first(tag: str) -> str:
        return next(iter(every(tag)), "")

    found = Properties(first("title"), every("creator"), first("created"), first("modified"), first("description"))
    if name == "meta.xml":
        # Here "creator" and "date" are those of the last change.
        found.authors = every("initial-creator") or found.authors
        found.created, found.modified = first("creation-date"), first("date")
    elif name.endswith(".opf"):
        found.created, found.language = first("date"), first("language")
        found.modified = root.findtext(".//{*}meta[@property='dcterms:modified']") or ""
    return found


def _of_ole(body: bytes) -> Properties:
    summary = olefile.OleFileIO(BytesIO(body)).get_metadata()
    encoding = f"cp{(summary.codepage or 1252) & 0xFFFF}"

    def text(value: bytes | str | None) -> str:
        return value.decode(encoding, "replace") if isinstance(value, bytes) else value or ""

    def date(value: datetime | None) -> str:
        return f"{value.isoformat(timespec='seconds')}Z" if value and value.year > 1980 else ""

    return Properties(
        text(summary.title), [text(summary.author)], date(summary.create_time), date(summary.last_saved_time)
    )


def _of_rtf(body: bytes) -> Properties:
    source = body[:_MAX_PART].decode("latin-1")
    page = re.search(r"\\ansicpg(\d+)", source)

    def character(escape: re.Match[str]) -> str:
        if escape[2]:
            return bytes.fromhex(escape[2].replace("\\'", "")).decode(f"cp{page[1] if page else 1252}", "replace")
        return chr(int(escape[1]) & 0xFFFF) if escape[1] else escape[3] or ""

    def text(name: str) -> str:
        found = re.search(rf"\{{\\{name}\b ?((?:\\.|[^\\{{}}])*)\}}", source)
        return _RTF_ESCAPE.sub(character, found[1]) if found else ""

    def date(name: str) -> str:
        found = re.search(rf"\\{name}\s*{_RTF_TIME}", source)
        return f"{found[1]}-{found[2]:0>2}-{found[3]:0>2}" if found else ""

    return Properties(text("title"), [text("author")], date("creatim"), date("revtim"))
