"""Tells the format of a document from its bytes. Its name and its declared type only settle what those leave open."""

import re
from io import BytesIO
from urllib.parse import unquote
from zipfile import BadZipFile, ZipFile

_OOXML, _ODF = "application/vnd.openxmlformats-officedocument.", "application/vnd.oasis.opendocument."
MEDIA_TYPES = {
    "pdf": "application/pdf",
    "docx": f"{_OOXML}wordprocessingml.document",
    "pptx": f"{_OOXML}presentationml.presentation",
    "xlsx": f"{_OOXML}spreadsheetml.sheet",
    "odt": f"{_ODF}text",
    "odp": f"{_ODF}presentation",
    "ods": f"{_ODF}spreadsheet",
    "doc": "application/msword",
    "ppt": "application/vnd.ms-powerpoint",
    "xls": "application/vnd.ms-excel",
    "rtf": "application/rtf",
    "epub": "application/epub+zip",
    "md": "text/markdown",
    "txt": "text/plain",
}
TEXT_FORMATS = ("md", "txt")
ZIP, OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
#: So much of a file's start is enough for ``may_be_document``.
SNIFF_SIZE = 4096

_SUFFIXES = {"markdown": "md", "text": "txt", "docm": "docx", "xlsm": "xlsx", "ppsx": "pptx"}
# Scripts that serve a file often print a blank line or a warning first, and PDF readers pass over that.
_PDF = re.compile(rb"(?:\xef\xbb\xbf)?\s*%PDF-|.{1,1024}?%PDF-\d\.\d\s*[\r\n]%[\x80-\xff]{2}", re.S)
_RTF = re.compile(rb"(?:\xef\xbb\xbf)?\s*\{\\rtf")
_FOLDERS = {"word/": "docx", "ppt/": "pptx", "xl/": "xlsx", "META-INF/container.xml": "epub"}
_STREAMS = {"EncryptedPackage": "docx", "WordDocument": "doc", "PowerPoint Document": "ppt", "Workbook": "xls"}
_TEXT_TYPES = {"text/plain": "txt", "text/markdown": "md", "text/x-markdown": "md"}
_VAGUE_TYPES = ("", "application/octet-stream", "binary/octet-stream")
# Servers call whatever they do not know plain text.
_NOT_PROSE = re.compile(r"css|m?js|json|map|xml|svg|csv|tsv|ics|vcf|asc|sig|pem|md5|sha\d*|log|py|sh|c|h|ya?ml|toml")
_FOR_ROBOTS = re.compile(r"(?:robots|sitemap.*|ads|app-ads|security)\.txt")
_CONTROLS = re.compile(rb"[\x01-\x08\x0e-\x19\x1c-\x1f]|\0\0\0\0")
_WHOLE_HTML = re.compile(rb"\W*<(?:\?xml|!doctype|html|head|body)", re.I)
_MARKUP = re.compile(rb"<[a-zA-Z][\w:-]*(?:\s|/?>)|<[!?/]|&#?\w+;")
_CODE = re.compile(rb"```.*?(?:```|\Z)|`[^`\n]+`", re.S)
_MARKDOWN = re.compile(
    rb"^(?:\xef\xbb\xbf)?(?:#{1,6} +\S[^\r\n]*(?:\r?\n\s*\n|\r\r)|#{2,6} \S|```|\|? *:?-{3,}:? *\|)"
    rb"|\[[^\]\n]{1,200}\]\([^\s)]+\)|\*\*\w[^*\n]{0,200}\*\*",
    re.M,
)


def format_of(body: bytes, content_type: str | None = None, url: str | None = None) -> str | None:
    """Give one of ``MEDIA_TYPES``, or ``None`` for a page and for any other file."""
    declared, named = _declared(content_type), format_named(url)
    if _PDF.match(body):
        return "pdf"
    if _RTF.match(body):
        return "rtf"
    # A file that is cut short may have lost what tells its format. It is still to be reported as damaged.
    claimed = next((kind for kind, media_type in MEDIA_TYPES.items() if media_type == declared), named)
    claimed = None if claimed in TEXT_FORMATS else claimed
    if body.startswith(ZIP):
        return _zipped(body, claimed)
    if body.startswith(OLE):
        return next((kind for name, kind in _STREAMS.items() if f"{name}\0".encode("utf-16-le") in body), claimed)
    return None if _FOR_ROBOTS.fullmatch(file_name(url)) else _textual(body, declared, named, _suffix(url))


def may_be_document(start: bytes, content_type: str | None, url: str | None) -> bool:
    return start.startswith((ZIP, OLE)) or format_of(start, content_type, url) is not None


def format_named(url: str | None) -> str | None:
    """Give the format that the end of a URL's path suggests."""
    suffix = _suffix(url)
    return suffix if suffix in MEDIA_TYPES else _SUFFIXES.get(suffix)


def names_document(url: str | None) -> bool:
    """Text files do not count, since many sites show them as pages."""
    return format_named(url) not in (None, *TEXT_FORMATS)


def file_name(url: str | None) -> str:
    return unquote(re.split("[?#]", url or "")[0].rpartition("/")[2])


def _suffix(url: str | None) -> str:
    _, dot, suffix = file_name(url).rpartition(".")
    return suffix.lower() if dot else ""


def _declared(content_type: str | None) -> str:
    return (content_type or "").partition(";")[0].strip().lower()


def _zipped(body: bytes, claimed: str | None) -> str | None:
    # ODF and EPUB start with their media type, uncompressed.
    if body[30:38] == b"mimetype" and (
        kind := next((k for k, t in MEDIA_TYPES.items() if t.encode() in body[:200]), "")
    ):
        return kind
    try:
        names = ZipFile(BytesIO(body)).namelist()
    except (BadZipFile, ValueError, NotImplementedError):
        names = [name.decode() for name in re.findall(rb"PK\x03\x04.{26}(\w+/)", body, re.S)]
    else:
        if not {"[Content_Types].xml", "META-INF/container.xml", "META-INF/manifest.xml"}.intersection(names):
            return None
    return next((kind for start, kind in _FOLDERS.items() if any(name.startswith(start) for name in names)), claimed)


def _textual(body: bytes, declared: str, named: str | None, suffix: str) -> str | None:
    if declared not in (*_TEXT_TYPES, *_VAGUE_TYPES) or _NOT_PROSE.fullmatch(suffix):
        return None
    # With its zero bytes gone, UTF-16 in Latin script reads as ASCII.
    start, is_wide = body[:SNIFF_SIZE].replace(b"\0", b""), body.startswith((b"\xff\xfe", b"\xfe\xff"))
    if not start.strip() or _WHOLE_HTML.match(start) or (_CONTROLS.search(body, 0, SNIFF_SIZE) and not is_wide):
        return None
    if "md" in (named, _TEXT_TYPES.get(declared)):
        return "md"
    kind = "md" if _MARKDOWN.search(start) else "txt"
    if named == "txt":
        return kind
    if re.match(rb"\s*(?:\[\s*)?\{\s*\"", start):
        return None
    if declared in _TEXT_TYPES:
        return kind
    # Nothing says that it is text, so it has to have lines, no markup, and no name of another kind.
    has_lines = re.search(rb"\S\s*[\r\n]\s*\S", start)
    return kind if has_lines and not suffix and not _MARKUP.search(_CODE.sub(b"", body.replace(b"\0", b""))) else None
