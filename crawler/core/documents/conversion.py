"""Makes the HTML of a document, whatever its format."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from importlib.util import find_spec
from typing import Any

from crawler.core.documents.draft import Draft
from crawler.core.documents.reservations import tdm_tags
from crawler.core.documents.sniffing import file_name
from crawler.core.documents.text import read_markdown, read_plain
from crawler.core.errors import PageError, missing_extra
from crawler.core.version import VERSION

#: Reports with many pictures, and a council's papers for one meeting, reach about half of this.
MAX_DOCUMENT_SIZE = 256 * 1024 * 1024

# Raise it when files are read differently, so that a recrawl converts the unchanged ones again.
_REVISION = 2
_MODULES = ("anydoc", "markdown_it", "olefile", "pypdfium2")
_LIBRARIES = {"pdf": "pypdfium2", "md": "markdown-it-py", "txt": ""}


@dataclass(frozen=True, slots=True)
class Converted:
    html: str
    made_by: str
    warnings: list[str]
    #: How many pages need OCR.
    scans: int


def convert(body: bytes, kind: str, content_type: str | None, url: str | None, ocr: str = "") -> Converted:
    """``kind`` is from ``format_of``. With ``ocr``, Tesseract reads scanned pages in those languages."""
    if kind != "txt":
        require_extra(f"reading a .{kind} file")
    try:
        draft = _draft(body, kind, content_type, ocr)
        draft.tags = tdm_tags(body) if kind in ("pdf", "epub") else []
        html = draft.html(kind, file_name(url))
    except MemoryError:
        raise PageError("too-large", "reading it takes more memory than is allowed") from None
    except RecursionError:
        raise PageError("damaged", "its parts are nested too deeply") from None
    return Converted(html, made_by(kind, ocr if draft.scans else ""), draft.warnings, draft.scans)


def require_extra(feature: str) -> None:
    if not all(map(find_spec, _MODULES)):
        raise missing_extra(feature, "documents")


def is_document(record: Mapping[str, Any]) -> bool:
    """Tell a document's record from a page's, rendered or not."""
    return bool(record.get("origin") and record["origin"]["made_by"].startswith("sitemill "))


@cache
def made_by(kind: str, ocr: str = "") -> str:
    library = _LIBRARIES.get(kind, "firecrawl-anydoc")
    parts = f"sitemill {VERSION}+{_REVISION}", library and f"{library} {version(library)}", ocr and f"tesseract {ocr}"
    return ", ".join(filter(None, parts))


def _draft(body: bytes, kind: str, content_type: str | None, ocr: str) -> Draft:
    if kind == "pdf":
        from crawler.core.documents.pdf.conversion import read_pdf

        return read_pdf(body, ocr)
    if kind == "md":
        return read_markdown(body, content_type)
    if kind == "txt":
        return read_plain(body, content_type)
    from crawler.core.documents.office.conversion import read_office

    return read_office(body, kind)
