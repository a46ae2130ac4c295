"""Reads Really Simple Licensing: which uses a licence leaves open to a crawler that pays and signs nothing."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from lxml import etree

from crawler.core.dom.document import Document
from crawler.core.dom.encoding import decode
from crawler.core.metadata.rights import RSL_FILE, USES, Statement, as_signals
from crawler.core.urls.keys import address
from crawler.core.urls.resolving import Resolver
from crawler.crawl.pages.rights_files import matches

# The words that cover a use, and those for a part of it. Sites also write those of the standard's drafts.
_WHOLE = {
    "ai-train": {"all", "ai-all", "ai-train", "train-ai"},
    "ai-input": {"all", "ai-all", "ai-input", "ai-use"},
    "search": {"all", "search"},
}
_PART = {"ai-train": {"train-genai"}, "ai-input": {"ai-index", "ai-summarize"}, "search": set[str]()}
_TYPE = b"rsl+xml"
_ROOT = re.compile(r"<(?:\w+:)?rsl[\s>]")
_LINK = re.compile(r"<base\b[^<>]*>|<link\b[^<>]*rsl\+xml[^<>]*>", re.I)
_SCRIPT = re.compile(r"<script\b[^<>]*rsl\+xml[^<>]*>(.*?)(?:</script|\Z)", re.I | re.S)


@dataclass(frozen=True, slots=True)
class Licence:
    #: For each ``<content>``, its URL or pattern, and what it says of each use.
    contents: list[tuple[str, dict[str, bool]]]

    @classmethod
    def read(cls, text: str) -> "Licence":
        """What is no RSL says nothing. The DTD, where entities are defined, is cut off."""
        parser = etree.XMLParser(recover=True, resolve_entities=False, no_network=True)
        with suppress(etree.XMLSyntaxError):
            start = _ROOT.search(text)
            root = start and etree.fromstring(text[start.start() :].encode(errors="replace"), parser)
            if root is not None:
                return cls([(one.get("url", "").strip(), _answers(one)) for one in root.iter("{*}content")])
        return cls([])

    def statements(self, url: str, source: str = "rsl") -> Iterator[Statement]:
        """The longest pattern decides. An empty one means the page that names the licence."""
        fitting = [(length, said) for pattern, said in self.contents if (length := _fit(pattern, url)) is not None]
        longest = max((length for length, _ in fitting), default=0)
        yield from (
            Statement(source, "rsl", as_signals(said)) for length, said in fitting if length == longest and said
        )


def in_html(body: str | bytes, url: str) -> Iterator[Statement]:
    """Give the licences that a page links to or holds. Only their own tags are parsed."""
    if not (_TYPE in body if isinstance(body, bytes) else _TYPE.decode() in body):
        return
    html = decode(body).text if isinstance(body, bytes) else body
    resolve = Resolver(tags := Document("".join(_LINK.findall(html))), url)
    files = (resolve.web(link.get("href")) for link in tags.find("link") if "license" in link.get("rel").lower())
    yield from (Statement.of("html", RSL_FILE, file) for file in files if file)
    for inline in _SCRIPT.findall(html):
        yield from Licence.read(inline).statements(url, "html")


def _fit(pattern: str, url: str) -> int | None:
    if not (link := address(url, clean=False)):
        return None if pattern else 0
    if "://" in pattern:
        if not (own := address(pattern.replace("*", "x"))) or own.host != link.host:
            return None
        pattern = "/" + "".join(pattern.split("/", 3)[3:])
    return len(pattern.removesuffix("*")) if matches(pattern, "/" + link.url.split("/", 3)[3]) else None


def _answers(content: Any) -> dict[str, bool]:
    """Its licences are offers, of which any one will do. Where it has a server, each has to be got from there."""
    found = {}
    for use in USES:
        said = [not content.get("server") and _answer(licence, use) for licence in content.iterfind("{*}license")]
        if True in said or (said and None not in said):
            found[use] = True in said
    return found


def _answer(licence: Any, use: str) -> bool | None:
    def words(name: str) -> set[str]:
        listed = (one.text or "" for one in licence.iterfind(f"{{*}}{name}") if one.get("type", "usage") == "usage")
        return set(" ".join(listed).lower().replace(",", " ").split())

    permitted, prohibited = words("permits"), words("prohibits")
    # A crawl does not know who will use its corpus, or where.
    is_for_some = any(one.get("type", "usage") != "usage" for one in licence.iter("{*}permits", "{*}prohibits"))
    if is_for_some or not all(map(_is_free, licence.iterfind("{*}payment"))) or prohibited & (_WHOLE[use] | _PART[use]):
        return False
    return bool(permitted & _WHOLE[use]) if permitted else None


def _is_free(payment: Any) -> bool:
    kind = payment.get("type")
    return kind in ("free", "attribution") if kind else next(payment.iter("{*}amount", "{*}custom"), None) is None
