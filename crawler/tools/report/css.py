"""Takes out of a page's own CSS whatever could load something."""

import re
import sys

_ESCAPE = re.compile(r"\\(?:([0-9a-fA-F]{1,6})(?:\r\n|[ \t\r\n\f])?|([^\r\n\f]))")
_LOADS = re.compile(r"(?:url|src|image|image-set)(?=\()|(?<=@)import", re.I)


def disarm(css: str) -> str:
    """Rename each function and rule that loads, so that the browser ignores it. Escapes cannot hide one."""
    return _LOADS.sub("removed", _ESCAPE.sub(_spell_out, css))


def _spell_out(escape: re.Match[str]) -> str:
    """Write a letter as itself, and all else in a form that the letters after it cannot extend."""
    code = min(int(escape[1], 16), sys.maxunicode) if escape[1] else ord(escape[2])
    return chr(code) if re.fullmatch("[a-zA-Z-]", chr(code)) else f"\\{code:06x} "
