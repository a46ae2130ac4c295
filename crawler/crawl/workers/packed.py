"""Fingerprints as bytes. The main process only hands them on, and a worker unpacks each one once."""

import os
import pickle
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from crawler.core.layout.template.fingerprint import Fingerprint

# Eight for each of the templates that a worker keeps.
_UNPACKED = 512


@dataclass(frozen=True)
class Packed:
    #: Stands for the data in every process, so that a look-up need not read that.
    name: bytes
    data: bytes = field(compare=False, repr=False)

    @classmethod
    def of(cls, fingerprint: Fingerprint) -> "Packed":
        return cls(os.urandom(16), pickle.dumps(fingerprint, pickle.HIGHEST_PROTOCOL))


@lru_cache(_UNPACKED)
def _unpack(packed: Packed) -> Fingerprint:
    fingerprint: Fingerprint = pickle.loads(packed.data)
    return fingerprint


@dataclass(frozen=True)
class PackedSiblings(Sequence[Fingerprint]):
    """Whoever reads one unpacks it."""

    packed: tuple[Packed, ...]

    def __len__(self) -> int:
        return len(self.packed)

    def __getitem__(self, index: Any) -> Any:
        return PackedSiblings(self.packed[index]) if isinstance(index, slice) else _unpack(self.packed[index])
