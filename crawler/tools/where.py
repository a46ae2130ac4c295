"""Finds a text in a folder's records, and traces it to the bytes that the server sent."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from itertools import accumulate
from pathlib import Path
from typing import Any

import msgspec
import orjson
from isal import isal_zlib

from crawler.core.dom.document import Document
from crawler.core.dom.encoding import byte_offset
from crawler.core.dom.nodes import Range
from crawler.core.dom.passage import Passage
from crawler.core.errors import SitemillError
from crawler.core.extract.reader.recorded import RecordedPassage
from crawler.store.ledger import Ledger
from crawler.store.reading import read_bytes, read_line
from crawler.tools.passages import Passages

Hit = dict[str, Any]

_QUOTES = "\"'`´‘’‚‛“”„‟«»‹›′″ʼ「」『』"
# Unicode does not take these for a letter with an accent.
_PLAIN = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "−": "-"})
# The combining classes of marks that make another letter: nukta, voicing in kana, virama.
_NO_ACCENTS = (0, 7, 8, 9)
_ASCII, _LOWER = bytes(range(128)), bytes(range(256)).lower()
# Up to so many kinds of character are replaced faster one by one.
_FEW = 30
# What is searched comes first in a record, and is a small part of it. Most pages have no comments.
_END_OF_WORDS, _FIRST_READ = b',"comments":[]', 32 * 1024


class _Folds(dict[int, str]):
    """What each character counts as. No character depends on its neighbours, so offsets can be mapped back."""

    def __missing__(self, code: int) -> str:
        parts = "" if chr(code) in _QUOTES else unicodedata.normalize("NFKD", chr(code)).casefold()
        self[code] = "".join(map(_plain, unicodedata.normalize("NFKD", parts))).translate(_PLAIN)
        return self[code]


def _plain(char: str) -> str:
    kind = unicodedata.category(char)
    if char.isspace() or char in _QUOTES or kind in ("Cf", "Cs") or unicodedata.combining(char) not in _NO_ACCENTS:
        return ""
    return "-" if kind == "Pd" else char


_FOLDS = _Folds()
_ASCII_DROPPED = bytes(code for code in range(128) if not _FOLDS[code])


def fold(text: str) -> str:
    """Drop quotes, case, accents and white space."""
    data = text.encode(errors="ignore").translate(_LOWER, _ASCII_DROPPED)
    others = () if data.isascii() else set(data.translate(None, _ASCII).decode())
    changed = [char for char in others if _FOLDS[ord(char)] != char]
    if len(changed) > _FEW:
        return data.decode().translate(_FOLDS)
    for char in changed:
        data = data.replace(char.encode(), _FOLDS[ord(char)].encode())
    return data.decode()


class _Comment(msgspec.Struct):
    text: str


class _Words(msgspec.Struct):
    title: str | None = None
    text: str | None = None
    comments: list[_Comment] | None = None


class Search:
    def __init__(self, out: Path, text: str, *, earlier: bool = False) -> None:
        """With ``earlier``, versions that were replaced and pages that are gone are searched too."""
        self._out, self._wanted, self._earlier = out, fold(text), earlier
        self.passages = Passages(out)
        if not self._wanted:
            raise SitemillError("the text to find has nothing but quotes and white space")

    def __iter__(self) -> Iterator[Hit]:
        with closing(Ledger(self._out)) as ledger:
            for *place, round_ in ledger.walk(
                "file, offset, length, crc, round", "records", "latest OR ?", self._earlier
            ):
                words = self._words(*place)
                texts = words.title, words.text, *(comment.text for comment in words.comments or ())
                if any(self._wanted in fold(text) for text in texts if text):
                    yield from self._hits(orjson.loads(read_line(self._out, *place)), round_)

    def _words(self, name: str, offset: int, length: int, crc: int) -> _Words:
        size = _FIRST_READ
        with suppress(msgspec.DecodeError, isal_zlib.IsalError):  # type: ignore[arg-type]
            while size < length:
                start = read_bytes(self._out / name, offset, size)
                start = isal_zlib.decompressobj(31).decompress(start) if name.endswith(".gz") else start
                if (end := start.find(_END_OF_WORDS)) > 0:
                    return msgspec.json.decode(start[:end] + b"}", type=_Words)
                size *= 4
        try:
            return msgspec.json.decode(read_line(self._out, name, offset, length, crc), type=_Words)
        except msgspec.ValidationError as error:
            raise SitemillError(
                f"{self._out / name} at offset {offset}: a step has reshaped the text: {error}"
            ) from None

    def _hits(self, record: dict[str, Any], round_: int) -> Iterator[Hit]:
        record = {"blocks": []} | record | {"text": record.get("text") or ""}
        passage, payload = self.passages.read(record)
        encoding = record.get("encoding")
        for text, source, page in self._places(record, passage, is_archived=payload is not None):
            known = payload and source and encoding
            yield {
                "url": record.get("url"),
                "fetched_at": record.get("fetched_at"),
                "round": round_,
                "warc": record.get("warc"),
                "encoding": encoding,
                "source": source and list(source),
                "bytes": [byte_offset(payload or b"", str(encoding), at) for at in source or ()] if known else None,
                "text": text,
                **({"origin": record["origin"]} if record.get("origin") else {}),
                **({"page": page["page"], "box": page.get("box")} if "page" in page else {}),
            }

    def _places(
        self, record: Mapping[str, Any], passage: RecordedPassage, *, is_archived: bool
    ) -> Iterator[tuple[str, Range | None, Mapping[str, Any]]]:
        """Yield the text as the page has it, its source, and its block."""
        document, headline = passage.document, passage.headline
        if headline not in passage.blocks:
            shown = Passage(document, [headline.index]) if headline and is_archived else None
            for start, end in self._ranges(title := record.get("title") or ""):
                in_head = self._in_head(document) if is_archived and not shown else None
                yield title[start:end], shown.source(start, end) if shown else in_head, {}
        for start, end in self._ranges(passage.text):
            yield passage.text[start:end], passage.source(start, end), passage.entry_at(start)
        for comment in record.get("comments") or ():
            for start, end in self._ranges(comment["text"]):
                own = Passage(document, [i for i in passage.blocks_within(comment["source"]) if is_archived])
                exact = own.source(start, end) if own.text == comment["text"] else comment["source"]
                yield comment["text"][start:end], exact, {}

    def _in_head(self, document: Document) -> Range | None:
        """Give the text's place in ``<title>``, or all of that if a character reference is in the way."""
        for title in document.find("title")[:1]:
            first, last = document.source_map.element_ranges(title)[1]
            start, end = next(self._ranges(document.source[first:last]), (0, last - first))
            return first + start, first + end
        return None

    def _ranges(self, text: str) -> Iterator[Range]:
        folded = fold(text)
        ends = list(accumulate(len(_FOLDS[ord(char)]) for char in text)) if self._wanted in folded else []
        for match in re.finditer(re.escape(self._wanted), folded):
            end = bisect_left(ends, match.end()) + 1
            while end < len(text) and unicodedata.combining(text[end]):
                end += 1
            yield bisect_right(ends, match.start()), end
