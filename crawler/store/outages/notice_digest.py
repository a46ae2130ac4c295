"""Digests a text without what a server varies from one answer to the next: the URL, the time and request ids."""

import re
from hashlib import blake2b

# Runs of ASCII, not words, since in some scripts a whole paragraph has no space.
_PATHS_AND_IDS = re.compile(r"(?<![!-~])(?=[!-~]*?/|(?=[!-~]{8})[!-~]*?[0-9])[!-~]+")
_PATHS_AND_NUMBERS = re.compile(r"(?<![!-~])(?=[!-~]*?[/0-9])[!-~]+")
# Texts that agree for this long are the same text.
_LENGTH = 20_000


def notice_digest(text: str, *, numbers: bool = True) -> bytes:
    """Without ``numbers``, short ones are left out too."""
    words = (_PATHS_AND_IDS if numbers else _PATHS_AND_NUMBERS).sub("", text[:_LENGTH]).split()
    return blake2b(" ".join(words).encode(errors="replace"), digest_size=16, salt=bytes([numbers])).digest()
