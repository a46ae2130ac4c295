"""Prepares EPUB for anydoc, which heeds a style that hides, but not the attribute. A parser would lose entities."""

import re

from crawler.core.documents.office.package import Package
from crawler.core.documents.office.raised import DOWN, END, UP

_RAISED = re.compile(rb"(<su([pb])\b[^<>]*>)([^<>]+)(?=</su[pb]>)")
_HIDDEN = re.compile(rb"""(<[\w:]+)(?=[^<>]*\shidden\s*=)(?:\s+[\w:-]+\s*=\s*(?:"[^"<]*"|'[^'<]*'))+""")
_MARKS = {b"p": ord(UP), b"b": ord(DOWN)}


def prepare(package: Package) -> None:
    for name in (name for name in package.names if name.endswith(("html", ".htm", ".xml"))):
        data = _HIDDEN.sub(rb'\1 style="display: none"', original := package.read(name))
        data = _RAISED.sub(lambda found: b"%b&#%d;%b&#%d;" % (found[1], _MARKS[found[2]], found[3], ord(END)), data)
        if data != original:
            package.replace(name, data)
