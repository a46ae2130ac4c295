"""Turns a page's bytes into text, trusting what is declared only as far as the bytes agree."""

import codecs
import re
from bisect import bisect_left
from dataclasses import dataclass

from crawler.core.dom import parser

# Browsers read a <meta> anywhere in the head; heads longer than this are all inline script.
_META_WINDOW = 128 * 1024
# A <meta> ends within so many bytes of the first ">" after its word "charset".
_META_SIZE = 256
# Detection gains nothing from more text than this.
_SAMPLE_SIZE = 32 * 1024
# Fewer non-ASCII bytes in runs than this are too few for detection to overrule a declaration.
_MIN_EVIDENCE = 12
# A declared encoding with less than this share of the detector's evidence is implausible.
_MIN_SHARE = 0.1
# Legacy text forms valid UTF-8 by chance for under half of its characters; UTF-8 with a pasted byte does far better.
_GOOD_PER_BAD = 4

_BOMS = ((codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16le"), (codecs.BOM_UTF16_BE, "utf-16be"))
# Where Python does not know the WHATWG name, or means a smaller character set by it.
_PYTHON_CODECS = {
    "big5": "big5hkscs",
    "euc-kr": "cp949",
    "gbk": "gb18030",
    "iso-8859-8-i": "iso-8859-8",
    "shift_jis": "cp932",
    "windows-874": "cp874",
    "x-mac-cyrillic": "mac-cyrillic",
    "x-user-defined": "windows-1252",
}
# Browsers know more characters of these than Python does. The parser's library registers a codec for each.
_WIDER_IN_BROWSERS = frozenset({"big5", "euc-jp", "gb18030", "gbk", "iso-2022-jp"})
WHATWG = "whatwg-"
# The detector names one encoding of each of these families.
_DETECTED_AS = {"gb18030": "gbk", "koi8-r": "koi8-u", "iso-8859-8-i": "iso-8859-8"}
_UNDETECTABLE = frozenset({"x-mac-cyrillic"})
_LATIN = re.compile(r"windows-125[02478]|iso-8859-(?:[234]|1[03456])|macintosh")

_CHARSET = re.compile(r"""charset\s*=\s*(["']?)\s*([\w.:-]+)\s*\1""", re.I | re.A)
_XML_DECLARATION = re.compile(rb"""\s*<\?xml[^>]{0,100}?encoding\s*=\s*["']([\w.:-]+)""")
_ASCII = bytes(range(128))
_HIGH_RUN = re.compile(rb"[\x80-\xff](?:[\x40-\x7e]?[\x80-\xff]){2,}")
_JIS_SHIFT = re.compile(rb"\x1b(?:\$[B@]|\(I)")
_TEXT_RUN = re.compile(rb"[^<>]+")


@dataclass(frozen=True, slots=True)
class Decoded:
    """``text`` is the bytes decoded with the codec ``encoding`` and ``errors="replace"``, less any BOM."""

    text: str
    encoding: str
    guessed: bool = False


def decode(body: bytes, content_type: str | None = None) -> Decoded:
    """Decode by the first that holds: a BOM, evident UTF-16 or UTF-8, a plausible declaration, detection."""
    for bom, name in _BOMS:
        if body.startswith(bom):
            return _decoded(body[len(bom) :], name)
    if utf16 := _utf16_without_bom(body):
        return _decoded(body, utf16)
    if body.isascii():
        if b"\x1b" in body and _JIS_SHIFT.search(body):
            return _decoded(body, "iso-2022-jp")
        return _decoded(body, next(iter(_declarations(body, content_type)), "windows-1252"))
    if (text := _as_utf8(body)) is not None:
        return Decoded(text, "utf-8")
    return _decode_legacy(body, _declarations(body, content_type))


def _decoded(body: bytes, name: str, *, guessed: bool = False) -> Decoded:
    codec = _PYTHON_CODECS.get(name, name)
    text = body.decode(codec, "replace")
    # Python's codec is named wherever it gives the same text, since any Python can then decode the page.
    if name in _WIDER_IN_BROWSERS and (shown := body.decode(WHATWG + name, "replace")) != text:
        return Decoded(shown, WHATWG + name, guessed)
    return Decoded(text, codec, guessed)


def html_of(payload: bytes, encoding: str) -> str:
    """Give the HTML that a record's source ranges index, from the stored body and the record's ``encoding``."""
    return payload.decode(encoding, "replace").removeprefix("\ufeff")


def byte_offset(payload: bytes, encoding: str, offset: int) -> int:
    """Give the number of bytes that the first ``offset`` code points of ``html_of`` were decoded from."""
    whole = payload.decode(encoding, "replace")
    wanted = whole[: offset + whole.startswith("\ufeff")]
    encoded = wanted.encode(encoder_for(encoding), "replace")
    if payload.startswith(encoded) and encoded.decode(encoding, "replace") == wanted:
        return len(encoded)

    def reaches(end: int) -> bool:
        return payload[:end].decode(encoding, "replace").startswith(wanted)

    # Some bytes are invalid, or the encoding has several ways to write a character.
    end = bisect_left(range(len(payload)), True, key=reaches)
    # The first bytes of a broken character give the same replacement as all of them.
    while wanted.endswith("\ufffd") and end < len(payload) and payload[: end + 1].decode(encoding, "replace") == wanted:
        end += 1
    return end


def encoder_for(encoding: str) -> str:
    """Give a codec that can also encode. Those that follow the WHATWG index only decode."""
    name = encoding.removeprefix(WHATWG)
    return encoding if name == encoding else _PYTHON_CODECS.get(name, name)


def _utf16_without_bom(body: bytes) -> str | None:
    """Markup is ASCII, so in UTF-16 one byte of most pairs at the start is zero."""
    even, odd = body[:128:2], body[1:128:2]
    for zeros, others, name in ((odd, even, "utf-16le"), (even, odd, "utf-16be")):
        if b"<" in others and zeros.count(0) > len(zeros) / 2 and others.count(0) < len(others) / 8:
            return name
    return None


def _as_utf8(body: bytes) -> str | None:
    """Read ``body`` as UTF-8 if it is that but for a cut tail or a few stray bytes."""
    try:
        return body.decode()
    except UnicodeDecodeError:
        whole, _ = codecs.utf_8_decode(body, "replace", False)
    bad = whole.count("\ufffd") - body.count("\ufffd".encode())
    good = len(whole) - len(whole.encode("ascii", "ignore")) - bad
    return body.decode(errors="replace") if good and good >= _GOOD_PER_BAD * bad else None


def _declarations(body: bytes, content_type: str | None) -> list[str]:
    """List what the header, a ``<meta>`` and an XML declaration name, less what cannot hold ASCII markup."""
    header, xml = _CHARSET.search(content_type or ""), _XML_DECLARATION.match(body)
    names = (
        parser.encoding_name(header[2]) if header else None,
        _meta_encoding(body[:_META_WINDOW]),
        parser.encoding_name(xml[1].decode()) if xml else None,
    )
    return [name for name in names if name and not name.startswith(("utf-16", "replacement"))]


def _meta_encoding(start: bytes) -> str | None:
    end = start.find(b">", start.lower().rfind(b"charset")) + _META_SIZE
    for meta in parser.meta_attributes(start[:end].decode("latin-1")):
        pragma = meta.get("http-equiv", "").lower() == "content-type" and _CHARSET.search(meta.get("content", ""))
        if name := parser.encoding_name(meta.get("charset", pragma[2] if pragma else "")):
            # A declaration that could be read as ASCII cannot be in UTF-16.
            return "utf-8" if name.startswith("utf-16") else name
    return None


def _decode_legacy(body: bytes, declared: list[str]) -> Decoded:
    sample = b" ".join(run for run in _TEXT_RUN.findall(body) if not run.isascii())[:_SAMPLE_SIZE]
    shares = parser.likely_encodings(sample)
    best = next((name for name in shares if name != "utf-8"), "windows-1252")
    # Latin scripts have their accents one at a time, so runs of high bytes are evidence of another script.
    evidence = sum(len(run.translate(None, _ASCII)) for run in _HIGH_RUN.findall(sample))
    other_script = evidence >= max(_MIN_EVIDENCE, len(sample.translate(None, _ASCII)) / 2) and not _LATIN.match(best)

    def share(name: str) -> float:
        return shares.get(_DETECTED_AS.get(name, name), 1.0 if name in _UNDETECTABLE else 0.0)

    def plausible(name: str) -> bool:
        if other_script and (_LATIN.match(name) or share(name) < _MIN_SHARE):
            return False
        return name != "utf-8" and _decodes_cleanly(body, name)

    if candidates := list(filter(plausible, declared)):
        # Servers add ISO-8859-1 by default, so it loses a tie with any other declaration.
        return _decoded(body, max(candidates, key=lambda name: (share(name), name != "windows-1252")))
    if "utf-8" in declared and codecs.utf_8_decode(body, "replace", False)[0].isascii():
        return _decoded(body, "utf-8")  # The only non-ASCII character was cut short.
    return _decoded(body, best, guessed=True)


def _decodes_cleanly(body: bytes, name: str) -> bool:
    """Allow one error in a hundred non-ASCII bytes: real pages have characters that a template cut in half."""
    return _decoded(body, name).text.count("\ufffd") <= len(body.translate(None, _ASCII)) / 100
