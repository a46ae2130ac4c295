"""Fills each field from the first source that has it."""

import re
from collections.abc import Sequence
from datetime import datetime
from itertools import islice
from typing import Any

from crawler.core.content.selection import Selection
from crawler.core.content.types.shaping import LISTS
from crawler.core.declared.annotated import CANONICALS, annotated
from crawler.core.declared.fields import DeclaredMetadata
from crawler.core.declared.pictures import declared_images
from crawler.core.declared.schema import type_names
from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Block
from crawler.core.layout.template.fingerprint import Fingerprint
from crawler.core.layout.template.spots import Spot, literal, spot_of
from crawler.core.metadata.authorship import Authorship, publisher_of
from crawler.core.metadata.credits import Credits
from crawler.core.metadata.shown import ShownMetadata
from crawler.core.metadata.sources import metadata_sources, same_day
from crawler.core.urls.resolving import Resolver
from crawler.core.values.authors import declared_names
from crawler.core.values.date_order import Orders, day_first, order_of
from crawler.core.values.dates import DayFirst, in_local_time, parse_date

# A copyright line is among this many last blocks that are not just links, and is no longer than this.
_FOOTER_BLOCKS = 12
_MAX_NOTICE = 200

_DATE_IN_URL = re.compile(r"(?<![\da-zA-Z])((?:19|20)\d\d)([/-])(\d\d?)\2(\d\d?)(?=[/._-]|$)")
_NOTICE = re.compile(r"(?:copyright\s*)?©(?=\W*\w)|copyright\s+(?:\(c\)|\d{4})", re.I)
_DIRECTIVE = re.compile(r"[a-z-]+(?:\s*:\s*[^,;]+)?")
_WITH_VALUE = ("max-", "unavailable")


def read_metadata(
    document: Document,
    url: str | None,
    selection: Selection,
    robots_header: str = "",
    siblings: Sequence[Fingerprint] = (),
    akin: Sequence[Fingerprint] = (),
) -> tuple[dict[str, Any], dict[str, list[int]]]:
    """Give the record's ``metadata`` and ``metadata_sources``. ``akin`` are the siblings of the page's layout."""
    declared, resolve = DeclaredMetadata(document, selection.page_type in LISTS), Resolver(document, url)
    order = day_first(document, url, [sibling.date_orders for sibling in siblings])
    shown = ShownMetadata(document, selection, order, akin)
    publisher = publisher_of(declared, document)
    link = next(iter(annotated(document, CANONICALS)), None)
    canonical = resolve.web((link is not None and link.attr("href")) or declared.tags.first("og:url") or "")
    found = {
        "authors": Authorship(document, selection, declared, shown, url or canonical).authors(),
        "published": _published(declared, shown, url or canonical, order),
        "modified": _date(declared, "modified", order) or shown.modified(),
        "expires": _date(declared, "expires", order),
        "section": declared.first("section"),
        "description": declared.first("description"),
        "publisher": publisher,
        "copyright": _copyright(declared, document),
        "type": _type(declared),
        "canonical": canonical,
        "images": declared_images(declared, resolve),
        "robots": _robots([*declared.tags.all("robots"), robots_header]),
        "product": None,
    }
    return found, metadata_sources(document, found, shown.lines)


def spots_in(document: Document, selection: Selection) -> tuple[dict[str, Spot], Orders]:
    """Note where a sibling shows the author and the date that it declares, and how it writes that date."""
    declared, byline = DeclaredMetadata(document), Credits(document, (), selection.headline, lambda: None)
    if selection.headline is None:
        return {}, (0, 0)
    lines = [block for block in byline.lines if not byline.is_foreign(block)]
    names = next(filter(None, map(declared_names, declared.values("authors"))), [])
    names = [name for name in names if name != declared.first("publisher")] or byline.authors()
    spots = {"author": names and spot_of(document, literal(names[0]), lines)}
    orders = (0, 0)
    if day := _date(declared, "published", None):
        spots["published"] = spot_of(document, same_day(day), lines)
        orders = order_of(day, [block.text for block in lines])
    return {field: spot for field, spot in spots.items() if spot}, orders


def _published(declared: DeclaredMetadata, shown: ShownMetadata, url: str | None, order: DayFirst) -> str | None:
    if found := _date(declared, "published", order):
        modified = _date(declared, "modified", order) or ""
        # Some site builders write the time of their last build into both fields.
        if found == modified and (shown.published or found)[:7] < found[:7]:
            return shown.published
        # Others declare when a draft was made, or a site was moved. A later day may be that of the last change.
        top = shown.headline_date()
        if top and top[:10] != found[:10] and (top < found or (modified and _days_apart(top, modified) > 1)):
            local = in_local_time(found, top) if found.endswith("+00:00") else found
            return local if local[:10] == top[:10] else top
        return in_local_time(found, shown.published) if found.endswith("+00:00") else found
    if shown.published:
        return shown.published
    if (match := _DATE_IN_URL.search(url or "")) and (found := parse_date("-".join(match.group(1, 3, 4)))):
        return found
    return _date(declared, "published", order, partial=True) or shown.only_date()


def _days_apart(one: str, other: str) -> int:
    return abs(datetime.fromisoformat(one[:10]) - datetime.fromisoformat(other[:10])).days


def _date(declared: DeclaredMetadata, field: str, order: DayFirst | None, partial: bool = False) -> str | None:
    return next((date for values in declared.values(field) if (date := parse_date(values[0], partial, order))), None)


def _type(declared: DeclaredMetadata) -> str | None:
    """OpenGraph comes first here: its few types can be compared between sites."""
    if kind := declared.tags.first("og:type"):
        return kind.lower()
    names = (
        name.lower() for _, items in (declared.json_ld, declared.microdata) for i in items for name in type_names(i)
    )
    kind = next(filter(None, names), None)
    return "article" if kind and kind.endswith(("article", "blogposting")) else kind


def _copyright(declared: DeclaredMetadata, document: Document) -> str | None:
    if notice := declared.first("copyright"):
        return notice
    if holder := declared.first("copyright_holder"):
        return " ".join(filter(None, ["©", declared.first("copyright_year"), holder]))
    if (block := copyright_block(document)) and (match := _NOTICE.search(block.text)):
        return re.split(r"\n| [|•·] ", block.text[match.start() :])[0]
    return None


def copyright_block(document: Document) -> Block | None:
    notices = (
        block
        for block in reversed(document.blocks)
        if block.link_length < len(block.text) or _NOTICE.search(block.text)
    )
    for block in islice(notices, _FOOTER_BLOCKS):
        if len(block.text) <= _MAX_NOTICE and block.kind != "caption" and _NOTICE.search(block.text):
            return block
    return None


def _robots(values: list[str]) -> list[str]:
    """List the directives for all robots. In the header, those after ``name:`` are for that robot alone."""
    directives = list[str]()
    for line in "\n".join(values).lower().splitlines():
        for directive in _DIRECTIVE.findall(line):
            if ":" in directive and not directive.startswith(_WITH_VALUE):
                break
            directives += ["noindex", "nofollow"] if directive == "none" else [directive.strip()]
    return list(dict.fromkeys(directives))
