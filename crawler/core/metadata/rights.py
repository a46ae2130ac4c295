"""Reads what a publisher reserves or allows: Content Signals, Content-Usage, TDMRep, ``noai``, and a licence."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from crawler.core.declared.annotated import HEAD_LICENCES, LINKED_LICENCES, annotated
from crawler.core.declared.fields import DeclaredMetadata
from crawler.core.declared.schema import as_text, listed
from crawler.core.dom.document import Document
from crawler.core.urls.resolving import Resolver, join

USES = ("ai-train", "ai-input", "search")
ROBOTS_TXT, TDMREP = "/robots.txt", "/.well-known/tdmrep.json"
#: The response headers that can say something of rights.
HEADERS = ("content-signal", "content-usage", "tdm-reservation", "tdm-policy", "x-robots-tag", "link")
#: The name of a statement whose value is the URL of an RSL file, which only a crawl reads.
RSL_FILE = "rsl-file"

# What is said to this name is meant for us, under whatever other name we go.
_ROBOT = "sitemill"
# The labels of the IETF's drafts. Each use takes the answer of its nearest label, and is refused if a part of it is.
_LABELS = {"ai-train": ("train-ai",), "ai-input": ("ai-use", "ai-output"), "search": ("search",)}
_FOR_ALL, _PARTS = ("bots", "all"), {"ai-train": "train-genai"}
_PREFERENCE = re.compile(r"(?:^|,)\s*([a-z-]+)\s*=\s*([yn])\s*(?=[,;]|$)")
_SIGNAL = re.compile(r"(?<![\w-])(ai-train|ai-input|search)\s*=\s*(yes|no)(?![\w-])", re.I)
_NOAI = re.compile(r"(?<![\w-])noai(?![\w-])", re.I)
_RSL_LINK = re.compile(r"<([^<>]*)>[^<]*?application/rsl\+xml", re.I)
_LINK = re.compile(r"""<([^<>]*)>[^<]*?\brel\s*=\s*(?:["'][^"'<]*?)?\blicense\b""", re.I)
_LICENCE_TAGS = ("dcterms.license", "dc.license", "dc.rights.license", "license")
# Mining covers both uses by AI. The protocol's authors do not count a search index as mining.
_MINING = ("ai-train", "ai-input")
# A value is quoted in every record.
_MAX_LENGTH = 500


@dataclass(frozen=True, slots=True)
class Statement:
    #: ``robots.txt``, ``tdmrep.json``, ``rsl``, ``header`` or ``html``.
    source: str
    #: ``content-signal``, ``content-usage``, ``rsl``, ``rsl-file``, ``tdm-reservation``,
    #: ``tdm-policy``, ``noai`` or ``license``.
    name: str
    value: str

    @classmethod
    def of(cls, source: str, name: str, value: str) -> "Statement":
        """JSON may hold half a surrogate pair, with which no record could be written."""
        return cls(source, name, value.strip()[:_MAX_LENGTH].encode(errors="replace").decode())

    def __str__(self) -> str:
        return f"{self.name}: {self.value} ({self.source})"


def signals(value: str) -> Iterator[tuple[str, bool]]:
    """Read ``search=yes, ai-train=no``. Any other word says nothing."""
    return ((use.lower(), answer.lower() == "yes") for use, answer in _SIGNAL.findall(value))


def as_signals(answers: dict[str, bool]) -> str:
    return ", ".join(f"{use}={'yes' if answers[use] else 'no'}" for use in sorted(answers))


def preferences(value: str) -> Iterator[tuple[str, bool]]:
    """Read ``train-ai=n, search=y``. Of a label that is there twice, the last counts."""
    said = dict(_PREFERENCE.findall(value.lower()))
    for use, labels in _LABELS.items():
        answer = "n" if said.get(_PARTS.get(use)) == "n" else next(filter(None, map(said.get, labels + _FOR_ALL)), None)
        yield from [(use, answer == "y")] if answer else []


def robots_directives(header: str, *robots: str) -> Iterator[str]:
    """Read ``X-Robots-Tag``. "otherbot: noindex, nofollow" is for that robot alone. "max-snippet: 0" names none."""
    for line in header.lower().splitlines():
        is_ours = True
        for directive in line.split(","):
            name, colon, rest = (part.strip() for part in directive.partition(":"))
            if colon and not name.startswith(("max-", "unavailable_after")):
                is_ours, name = name in robots, rest
            yield from [name] * is_ours


def header_statements(headers: Iterable[tuple[str, str]], url: str | None, robot: str = _ROBOT) -> Iterator[Statement]:
    for name, value in headers:
        if (name := name.lower()) == "link":
            for kind, link in ("license", _LINK), (RSL_FILE, _RSL_LINK):
                targets = (join(url or "about:blank", target) for target in link.findall(value))
                yield from (Statement.of("header", kind, target) for target in targets if target)
        elif name == "x-robots-tag":
            if any(map(_NOAI.search, robots_directives(value, robot, _ROBOT))):
                yield Statement("header", "noai", "noai")
        elif name in HEADERS:
            # A proxy joins a header that two layers have set.
            values = value.split(",") if name == "tdm-reservation" else [value]
            yield from (Statement.of("header", name, one) for one in values)


def meta_statements(tags: Iterable[tuple[str, str]], robot: str = _ROBOT) -> Iterator[Statement]:
    """``tags`` are the name, in lower case, and the content of each ``<meta>``."""
    for name, content in tags:
        if name in ("tdm-reservation", "tdm-policy"):
            yield Statement.of("html", name, content)
        elif name in ("robots", robot, _ROBOT) and _NOAI.search(content):
            yield Statement("html", "noai", "noai")


def licence_statements(document: Document, url: str | None) -> Iterator[Statement]:
    declared, resolve = DeclaredMetadata(document), Resolver(document, url)
    heads = (resolve(link.get("href")) for link in annotated(document, HEAD_LICENCES))
    works = (value for item in declared.json_ld[1] for value in listed(item.get("license")))
    named = (
        as_text(one.get("url") or one.get("@id") or one) if isinstance(one, dict) else as_text(one) for one in works
    )
    links = (resolve(link.get("href")) for link in annotated(document, LINKED_LICENCES))
    for values in heads, named, declared.tags.all(*_LICENCE_TAGS), links:
        if value := next(filter(None, values), None):
            yield Statement.of("html", "license", value)


def verdicts(statements: Iterable[Statement]) -> dict[str, tuple[bool, Statement]]:
    """Say of each use whether it is allowed, and what says so. A refusal outweighs another protocol's consent.

    Within TDMRep the page's tag supersedes its header, and that the site's file.
    """
    said, mining = list[tuple[str, bool, Statement]](), list[Statement]()
    for statement in statements:
        if statement.name in ("content-signal", "rsl", "content-usage"):
            read = preferences if statement.name == "content-usage" else signals
            said += ((use, allowed, statement) for use, allowed in read(statement.value))
        elif statement.name == "noai":
            said.append(("ai-train", False, statement))
        elif statement.name == "tdm-reservation" and statement.value in ("0", "1"):
            mining.append(statement)
    if last := max(mining, key=lambda s: (s.source == "html", s.source == "header", s.value), default=None):
        said += ((use, last.value == "0", last) for use in _MINING)
    return {use: (allowed, statement) for use, allowed, statement in sorted(said, key=lambda one: not one[1])}


def rights_of(statements: Iterable[Statement]) -> dict[str, Any]:
    """Give the record's ``rights``. The page's own licence comes before a header's."""
    evidence = list(dict.fromkeys(statements))
    found = verdicts(evidence)
    licences = sorted((one for one in evidence if one.name == "license"), key=lambda one: one.source != "html")
    return {
        **{use.replace("-", "_"): found[use][0] if use in found else None for use in USES},
        "licence": licences[0].value if licences else None,
        "evidence": [{"source": one.source, "name": one.name, "value": one.value} for one in evidence],
    }
