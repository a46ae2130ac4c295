"""Digests a text without what a server varies from one answer to the next: the URL, the time and request ids."""

import re
from hashlib import blake2b

# Runs of ASCII, not words, since in some scripts a whole paragraph has no space.
_PATHS_AND_IDS = re.compile(r"(?<![!-~])(?=[!-~]*?/|(?=[!-~]{8})[!-~]*?[0-9])[!-~]+")
# Texts that agree for this long are the same text.
_LENGTH = 20_000


def without_ids(text: str) -> str:
    return _PATHS_AND_IDS.sub("", text[:_LENGTH])


def notice_digest(text: str) -> bytes:
    return digest(without_ids(text).split())


def digest(words: list[str]) -> bytes:
    return blake2b(" ".join(words).encode(errors="replace"), digest_size=16).digest()
