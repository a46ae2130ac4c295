"""Reads from a page's HTML whether its reader is asked to sign in, or is signed in."""

import re
from collections import Counter
from html import unescape

from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Element
from crawler.core.errors import PageError
from crawler.core.urls.actions import SIGNS_OUT, action_of

_PASSWORD = re.compile(r"""type\s*=\s*["']?password""", re.I)
_TARGET = re.compile(r"""(?:href|action)\s*=\s*["']?([^"'\s>]{0,200}(?:out|off|abmeld|connex)[^"'\s>]{0,200})""", re.I)
# A sign-in page says why it is there, in a few sentences. A page with more has a box for signing in beside its text.
_MAX_LENGTH = 600
_AROUND = frozenset({"aside", "dialog", "footer", "header", "nav"})
_NAMED_AROUND = re.compile("sidebar|widget|modal|dropdown|popup", re.I)


def is_sign_in_form(html: str) -> bool:
    """One that has several passwords changes one, or opens an account."""
    if not _PASSWORD.search(html):
        return False
    try:
        document = Document(html)
    except PageError:
        return False
    forms = Counter(
        next((above for above in field.ancestors() if above.tag == "form"), None)
        for field in document.find("input")
        if field.get("type").strip().lower() == "password" and not _stands_aside(document, field)
    )
    blocks = (block for block in document.blocks if not block.hidden and not _stands_aside(document, block.element))
    return 1 in forms.values() and sum(len(block.text) - block.link_length for block in blocks) <= _MAX_LENGTH


def offers_to_sign_out(html: str) -> bool:
    targets = (f"http://site/{unescape(match[1])}" for match in _TARGET.finditer(html))
    return any(action_of(target, has_login=True) == SIGNS_OUT for target in targets)


def _stands_aside(document: Document, element: Element) -> bool:
    around = (one for one in (element, *element.ancestors()) if one.tag not in ("html", "body"))
    return any(
        one.tag in _AROUND or document.hides(one) or _NAMED_AROUND.match(f"{one.get('id')}{one.classes}")
        for one in around
    )
