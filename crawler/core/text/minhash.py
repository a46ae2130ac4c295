"""How alike are two texts? A MinHash sketch with one permutation answers that in constant time."""

from hashlib import blake2b
from typing import NamedTuple

import numpy as np

# About four words, or eight Chinese characters. Bytes need no idea of what a word is.
_WINDOW = 24
# With 128 bins the estimate is off by about 0.03. It is a power of two.
_BINS = 128
# Texts that are 80% alike share at least one band of six bins 998 times in 1,000.
_BAND = 6
_EMPTY = np.uint32(0xFFFFFFFF)
_MIXERS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0xD6E8FEB86659FD93], np.uint64)


class Sketch(NamedTuple):
    """A text's sketch, with the options by which it is to be compared."""

    threshold: float
    drop: bool
    #: ``None`` if it is still to be made.
    bins: bytes | None = None


def sketch_of(text: str, subject: str = "") -> bytes:
    """Sketch a text. Letter case and the kind of white space do not count. Ledgers store this: it must not change.

    Texts with different subjects have nothing in common.
    """
    data = " ".join(text.lower().split()).encode(errors="replace").ljust(_WINDOW)
    words = np.ndarray((len(data) - 7,), "<u8", data, strides=(1,)).copy()
    hashes = np.zeros(len(data) - _WINDOW + 1, np.uint64)
    for part, mixer in enumerate(_MIXERS):
        hashes ^= words[8 * part : 8 * part + len(hashes)]
        hashes *= mixer
        hashes ^= hashes >> np.uint64(32)
    sketch = np.full(_BINS, _EMPTY, "<u4")
    np.minimum.at(sketch, (hashes >> np.uint64(32)).astype(np.intp) & (_BINS - 1), hashes.astype("<u4"))
    if subject:
        salt = blake2b(subject.encode(errors="replace"), digest_size=4).digest()
        sketch[sketch != _EMPTY] ^= np.frombuffer(salt, "<u4")[0]
    return sketch.tobytes()


def resemblance(one: bytes, other: bytes) -> float:
    """Estimate the share of all their windows that both texts have."""
    ours, theirs = np.frombuffer(one, "<u4"), np.frombuffer(other, "<u4")
    used = (ours != _EMPTY) | (theirs != _EMPTY)
    return float((ours == theirs)[used].mean())


def bands(sketch: bytes) -> list[int]:
    """Give keys of which texts that are alike very probably share one."""
    size = 4 * _BAND
    parts = [
        bytes([at // size]) + part
        for at in range(0, len(sketch), size)
        if (part := sketch[at : at + size]).strip(b"\xff")
    ]
    return [int.from_bytes(blake2b(part, digest_size=6).digest()) for part in parts]
