"""anydoc gives 10⁶ as 106. So raised and lowered text goes through it between marks, which then become HTML."""

import re
from itertools import groupby

#: Unicode keeps these for a program's own use.
UP, DOWN, END = "\ufdd0\ufdd1\ufdd2"
#: What a twin has in place of a raised or a lowered character.
SIGNS = {UP: "^", DOWN: "_"}

_TAGS = {UP: "sup", DOWN: "sub", "^": "sup", "_": "sub"}
_MARKED = re.compile(f"([{UP}{DOWN}])([^{UP}{DOWN}{END}<>]*){END}")
_MARKS = re.compile(f"[{UP}{DOWN}{END}]")
# A program may cut a run anywhere, as between the sign and the digits of an exponent.
_SEAM = re.compile(r"</(su[pb])><\1>")


def marked(text: str, mark: str) -> str:
    return f"{mark}{text}{END}" if mark and text.strip() else text


def with_elements(html: str) -> str:
    """Turn the marks in a piece of text into elements."""
    return _SEAM.sub("", _MARKED.sub(lambda found: _element(found[1], found[2]), html))


def without_marks(html: str) -> str:
    return _MARKS.sub("", html)


def with_differences_raised(html: str, twin: str) -> str:
    """``twin`` is the same HTML, but for its signs."""
    pieces, others = (re.split(r"(<[^>]*>)", text) for text in (html, twin))
    for index in range(0, len(pieces) if len(pieces) == len(others) else 0, 2):
        if (piece := pieces[index]) != (other := others[index]) and len(piece) == len(other):
            runs = groupby(zip(piece, other, strict=True), lambda pair: pair[1] if pair[0] != pair[1] else "")
            pieces[index] = "".join(_element(sign, "".join(own for own, _ in run)) for sign, run in runs)
    return "".join(pieces)


def _element(mark: str, html: str) -> str:
    return f"<{tag}>{html}</{tag}>" if (tag := _TAGS.get(mark)) else html
