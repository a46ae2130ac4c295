"""Refuses a page with too many elements before any memory is spent on its tree."""

import re
from itertools import islice

from crawler.core.errors import PageError

# A comment, or a start tag with the text of an element that holds no tags. Only a start tag sets the group.
_TAG = re.compile(
    r"""<!--.*?(?:--!?>|\Z)
    | <(?=([a-z])) (?: (script|style|textarea|title|xmp)(?=[\s>]) .*?(?:</\2|\Z) | (?:[^>=]++|=\s*+"[^"]*+"|=)*+ )""",
    re.I | re.S | re.X | re.A,
)


def check_size(markup: str, max_elements: int) -> None:
    """Count start tags. The few elements that a parser adds are counted once there is a tree."""
    if markup.count("<") > max_elements:
        start_tags = (match for match in _TAG.finditer(markup) if match[1])
        if next(islice(start_tags, max_elements, None), None):
            raise PageError("too-many-elements", f"more than {max_elements}")
