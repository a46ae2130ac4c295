"""Keeps a small Bloom filter of each page's words, so that a search for a text need read few records."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from isal import isal_zlib

from crawler.core.errors import SitemillError
from crawler.core.text.folding import fold
from crawler.store.ledger.database import Ledger
from crawler.store.records.reader import read_bytes, read_line

# No format depends on it: a page whose filter is missing, or is that of another ``content``, is simply read.
_TABLE = "CREATE TABLE IF NOT EXISTS sieves (key TEXT PRIMARY KEY, content BLOB NOT NULL, bits BLOB NOT NULL)"
_BITS = "(SELECT bits FROM sieves JOIN pages USING (key, content) WHERE key = records.key AND records.latest)"
_PLACE = "file, offset, length, crc"
# Every run of eight bytes is hashed, and one in four is kept, by its hash. A sentence so has about ten.
_GRAM, _MIXER, _KEPT_BELOW = 8, np.uint64(0x9E3779B97F4A7C15), np.uint64(1 << 62)
# A quarter of the bits are then set, and a filter is a tenth of its text's size.
_BITS_A_GRAM = 3
# The words come first in a record, and are a small part of it. Most pages have no comments.
_END_OF_WORDS, _FIRST_READ = b',"comments":[]', 32 * 1024


class _Comment(msgspec.Struct):
    text: str


class _Words(msgspec.Struct):
    title: str | None = None
    text: str | None = None
    comments: list[_Comment] | None = None


def complete_word_filters(ledger: Ledger) -> None:
    """Make the filters of the pages that are new or have changed. A record that cannot be read is left to verify."""
    ledger.run(_TABLE)
    for key, *place in ledger.walk(f"key, {_PLACE}", "records", f"latest AND {_BITS} IS NULL"):
        with suppress(SitemillError):
            grams = _grams("".join(map(fold, read_words(ledger.out, *place))))
            bits = np.zeros(8 * (1 + _BITS_A_GRAM * len(grams) // 8), bool)
            bits[grams % len(bits)] = True
            packed = np.packbits(bits, bitorder="little").tobytes()
            ledger.run("REPLACE INTO sieves SELECT key, content, ? FROM pages WHERE key = ?", packed, key)


def candidates(ledger: Ledger, folded: str, *, earlier: bool) -> Iterator[Any]:
    """Yield the place and the round of each record that may have a text. Only the latest ones have filters."""
    grams = _grams(folded).tolist()
    column = _BITS if ledger.value("SELECT 1 FROM sqlite_master WHERE name = 'sieves'") else "NULL"
    for bits, *row in ledger.walk(f"{column}, {_PLACE}, round", "records", "latest OR ?", earlier):
        if not bits or all(bits[(gram >> 3) % len(bits)] >> (gram & 7) & 1 for gram in grams):
            yield row


def read_words(out: Path, name: str, offset: int, length: int, crc: int) -> list[str]:
    """Give a record's title, text and comments."""
    words, size = None, _FIRST_READ
    with suppress(msgspec.DecodeError, isal_zlib.IsalError):  # type: ignore[arg-type]
        while words is None and size < length:
            start = read_bytes(out / name, offset, size)
            start = isal_zlib.decompressobj(31).decompress(start) if name.endswith(".gz") else start
            if (end := start.find(_END_OF_WORDS)) > 0:
                words = msgspec.json.decode(start[:end] + b"}", type=_Words)
            size *= 4
    try:
        words = words or msgspec.json.decode(read_line(out, name, offset, length, crc), type=_Words)
    except msgspec.ValidationError as error:
        raise SitemillError(f"{out / name} at offset {offset}: a step has reshaped the text: {error}") from None
    return list(filter(None, [words.title, words.text, *(comment.text for comment in words.comments or ())]))


def _grams(folded: str) -> np.ndarray[Any, Any]:
    data = folded.encode()
    runs = np.ndarray((max(len(data) - _GRAM + 1, 0),), "<u8", data, strides=(1,))
    # Without the shift, the last bytes of a run would bear only on the highest bits.
    hashes = (runs ^ (runs >> np.uint64(32))) * _MIXER
    return np.asarray(hashes[hashes < _KEPT_BELOW] >> np.uint64(30))
