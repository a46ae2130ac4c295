"""Has anydoc read an office file, from a copy that has only what a reader sees, with its raised text marked.

Only ``to_document`` is called. The library's other functions can be told to upload a file.
"""

import re
import struct
import zlib
from io import BytesIO
from zipfile import BadZipFile, ZipFile

import anydoc

from crawler.core.documents.draft import Draft, with_links
from crawler.core.documents.office import epub, odf, ooxml, powerpoint97, rtf, word97
from crawler.core.documents.office.package import Package
from crawler.core.documents.office.raised import with_differences_raised
from crawler.core.documents.office.writing import Writer
from crawler.core.documents.properties import read_properties
from crawler.core.documents.sniffing import ZIP
from crawler.core.errors import PageError

#: What all parts of a zipped file may come to. Pictures do not inflate, so this leaves as much again for the text.
MAX_INFLATED = 512 * 1024 * 1024

_PREPARATIONS = {"docx": ooxml.prepare_text, "pptx": ooxml.prepare_slides, "xlsx": ooxml.prepare_sheets}
_PREPARATIONS |= {"epub": epub.prepare, **dict.fromkeys(("odt", "odp", "ods"), odf.prepare)}


def read_office(body: bytes, kind: str) -> Draft:
    if body.startswith(ZIP):
        _check_zip(body)
    elif kind == "rtf" and _is_cut(body):
        raise PageError("damaged", "it is cut short")
    try:
        shown, twin, rest = _prepared(body, kind)
    except (BadZipFile, OSError, ValueError, LookupError, struct.error, zlib.error, NotImplementedError) as error:
        # anydoc may know more of the cause. If it can read the file, its hidden text must not get out.
        _html(body, kind)
        raise PageError("damaged", f"what it hides cannot be told from what it shows: {error}") from None
    html = _html(shown, kind)
    html = with_differences_raised(html, _html(twin, kind)) if twin else html
    return Draft(html + "".join(f"\n<p>{with_links(text)}</p>" for text in rest), read_properties(body))


def _prepared(body: bytes, kind: str) -> word97.Prepared:
    if kind == "doc":
        return word97.prepared(body)
    if body.startswith(ZIP) and kind in _PREPARATIONS:
        _PREPARATIONS[kind](package := Package(body))
        body = package.written()
    elif kind in ("rtf", "ppt"):
        body = rtf.prepared(body) if kind == "rtf" else powerpoint97.prepared(body)
    return word97.Prepared(body)


def _html(body: bytes, kind: str) -> str:
    try:
        document = anydoc.to_document(body, "rtf" if kind == "rtf" else None)
    except anydoc.EncryptedError:
        raise PageError("encrypted", "it needs a password") from None
    except anydoc.ResourceLimitError as error:
        raise PageError("too-large", str(error)) from None
    except anydoc.UnsupportedError:
        raise PageError("damaged", f"it is cut short, or is no .{kind} file of a known version") from None
    except anydoc.ConvertError as error:
        raise PageError("damaged", str(error)) from None
    return Writer(document, has_sheets=kind in ("xlsx", "xls", "ods")).body()


def _check_zip(body: bytes) -> None:
    """A part that understates its size meets anydoc's own limits."""
    try:
        parts = ZipFile(BytesIO(body)).infolist()
    except (BadZipFile, ValueError, NotImplementedError):
        raise PageError("damaged", "it is cut short, or its list of parts is broken") from None
    if any(part.flag_bits & 1 for part in parts):
        raise PageError("encrypted", "it needs a password")
    if sum(part.file_size for part in parts) > MAX_INFLATED:
        raise PageError("too-large", f"it inflates to more than {MAX_INFLATED} bytes")


def _is_cut(rtf: bytes) -> bool:
    """Raw binary data may hold braces of its own, so with that only the end can tell."""
    if re.search(rb"\\bin\d", rtf):
        return not rtf.rstrip(b"\0\r\n \x1a").endswith(b"}")
    bare = re.sub(rb"\\[\\{}]", b"", rtf)
    return bare.count(b"{") > bare.count(b"}")
