"""Refuses a page with too many elements before any memory is spent on its tree."""

import re

from crawler.core.errors import PageError

# A comment in any of its forms, or a start tag with the text of an element that holds no tags, or an end tag.
_TAG = re.compile(
    r"""<!--(?:-?>|.*?(?:--!?>|\Z)) | <(?:[!?]|/[^a-z>])[^>]*+ | </(?P<end>[a-z])
    | <(?=(?P<start>[a-z]))
      (?: (?P<raw>script|style|textarea|title|xmp)(?=[\s>]) .*?(?:</(?P=raw)|\Z) | (?:[^>=]++|=\s*+"[^"]*+"|=)*+ )""",
    re.I | re.S | re.X | re.A,
)


def check_size(markup: str, max_elements: int) -> None:
    """Count tags and comments. The few elements that a parser adds are counted once there is a tree."""
    if len(markup) <= max_elements or markup.count("<") <= max_elements:
        return
    starts = ends = comments = 0
    for tag in _TAG.finditer(markup):
        starts += tag["start"] is not None
        ends += tag["end"] is not None
        comments += tag["start"] is None and tag["end"] is None
        if starts > max_elements or ends > max_elements or comments > max_elements:
            raise PageError("too-many-elements", f"more than {max_elements}")
