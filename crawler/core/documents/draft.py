"""What each converter gives, and the HTML page that is made of it."""

import re
from dataclasses import dataclass, field
from html import escape, unescape

from crawler.core.documents.marks import FORMAT, RUNNING

# What programs write where the author gave nothing.
_NO_TITLE = re.compile(
    r"(?:microsoft \w+ - .*|untitled.*|unknown|no title|title|\(.*\)|(?:document|slide|book|sheet|folie|layout) ?\d*"
    r"|\W*powerpoint[ -]\w+|\w+ (?:de )?powerpoint|presentation ?\d*|print|\S*[_\\]\S*|[\W\d]*"
    r"|.*\.(?:docx?|xlsx?|pptx?|od[tsp]|rtf|pdf|txt|dvi|tex|e?ps|indd|qx[dp]|pub|cdr|ai|html?))",
    re.I,
)
_NO_AUTHOR = re.compile(
    r"admin\w*|user\d*|.* user|author|owner|unknown.*|\(?anonymous\)?|python-\w+|openpyxl|microsoft.*|[\W\d]*", re.I
)
_BLOCK = re.compile(r"<(h[1-6]|p|pre|td|th|li)\b([^>]*)>(.*?)</\1>", re.S)
_TAG = re.compile(r"<sup>.*?</sup>|<[^>]*>")
_ADDRESS = re.compile(r"""(https?://[^\s<>"“”‘’]*[^\s<>"“”‘’.,;:!?')\]])""")
_CONTROLS = re.compile("[\0-\x08\x0b-\x1f\x7f\ud800-\udfff\ufffe\uffff]")
# A title is among so many first blocks, and a paragraph that is one is no longer than this.
_OPENING, _TITLE_LENGTH = 4, 120


@dataclass(slots=True)
class Properties:
    """What a file says of itself. Dates are in ISO 8601."""

    title: str = ""
    authors: list[str] = field(default_factory=list)
    created: str = ""
    modified: str = ""
    description: str = ""
    language: str = ""

    def completed(self, other: "Properties") -> "Properties":
        """Take from another account what this one lacks, or has only as a program made it up."""
        has_author = any(not _NO_AUTHOR.fullmatch(name.strip()) for name in self.authors)
        return Properties(
            _meant(self.title) or other.title,
            self.authors if has_author else other.authors,
            self.created or other.created,
            self.modified or other.modified,
            _meant(self.description) or other.description,
            self.language or other.language,
        )


@dataclass(slots=True)
class Draft:
    body: str
    properties: Properties = field(default_factory=Properties)
    warnings: list[str] = field(default_factory=list)
    #: How many pages need OCR.
    scans: int = 0
    #: The title that the document shows, if the converter knows better than its first blocks tell.
    headline: str = ""
    #: Further ``<meta>`` tags, each as its name and its content.
    tags: list[tuple[str, str]] = field(default_factory=list)

    def html(self, kind: str, file_name: str) -> str:
        own = self.properties
        declared, description = (_meant(text) for text in (own.title, own.description))
        title = declared or self.headline or self._opening()
        tags = [("author", name.strip()) for name in own.authors if not _NO_AUTHOR.fullmatch(name.strip())]
        tags += ("dcterms.created", own.created), ("dcterms.modified", own.modified), ("description", description)
        head = "".join(
            f'<meta name="{name}" content="{escape(value)}">\n' for name, value in (*tags, *self.tags) if value
        )
        language = own.language and f' lang="{escape(own.language)}"'
        return _CONTROLS.sub(
            "",
            f'<!doctype html>\n<html {FORMAT}="{kind}"{language}>\n<head>\n<meta charset="utf-8">\n'
            f"<title>{escape(title or file_name)}</title>\n{head}</head>\n"
            f"<body>\n{self._under(declared)}\n</body>\n</html>\n",
        )

    def _under(self, title: str) -> str:
        """Word processors set a title as a paragraph."""
        first = re.match(r"<p\b([^>]*)>(.*?)</p>", self.body, re.S)
        if first and title and RUNNING not in first[1] and _plain(first[2]) == title:
            return f"<h1{first[1]}>{escape(title)}</h1>{self.body[first.end() :]}"
        return self.body

    def _opening(self) -> str:
        """Give a first line that is no sentence, or else a heading near the start."""
        seen = 0
        for block in _BLOCK.finditer(self.body):
            text = _plain(block[3])
            if not text or RUNNING in block[2]:
                continue
            is_line = block[1] == "p" and not seen and len(text) <= _TITLE_LENGTH and text[-1] not in ".,;:。"
            if is_line or block[1][0] == "h":
                return text
            if (seen := seen + 1) == _OPENING:
                break
        return ""


def _meant(declared: str) -> str:
    text = " ".join(declared.split())
    return "" if _NO_TITLE.fullmatch(text) else text


def _plain(html: str) -> str:
    return " ".join(unescape(_TAG.sub("", html.replace("<br>", " "))).split())


def with_links(text: str) -> str:
    """Write text as HTML, in which each web address is a link."""
    if "://" not in text:
        return escape(text, quote=False)
    parts = [escape(part, quote=False) for part in _ADDRESS.split(text)]
    parts[1::2] = (f'<a href="{address}">{address}</a>' for address in parts[1::2])
    return "".join(parts)


def link(address: str, inner: str) -> str:
    return f'<a href="{escape(address)}">{inner}</a>'
