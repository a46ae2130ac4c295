"""Compares two records of one page."""

import hashlib
import re
from collections.abc import Callable, Iterable, Mapping
from itertools import pairwise
from typing import Any

from crawler.core.metadata.rights import rights_of
from crawler.core.urls.resolving import join
from crawler.core.urls.routes import routed_address

Record = Mapping[str, Any]

#: The warnings of a page that has no content of its own.
HOLLOW = ("block-page", "soft-404", "needs-javascript")
# An edit keeps more of a text than this. A notice in its place keeps less, even with some of the template around it.
_KEPT_BY_AN_EDIT = 0.8
_MARKDOWN_TARGET = re.compile(r"\]\(<?([^\s)>]+)")
_HTML_TARGET = re.compile(r'\b(?:href|src)="([^"]*)"')
_TARGETS: dict[str, Callable[[Any], Iterable[str]]] = {
    "spans": lambda spans: (span["attrs"].get("href") for span in spans),
    "images": lambda images: (image["url"] for image in images),
    "embeds": lambda embeds: (embed["url"] for embed in embeds),
    "markdown": _MARKDOWN_TARGET.findall,
    "html": _HTML_TARGET.findall,
}


def content_digest(record: Record, body: str | bytes) -> bytes:
    """Digest a page's words, or with no content step all of it. Ledgers hold these, so it must never change."""
    content = [record.get("title"), record.get("text"), [comment["text"] for comment in record.get("comments") or ()]]
    product = (record.get("metadata") or {}).get("product")
    data = repr([*content, product] if "text" in record else body).encode(errors="replace")
    return hashlib.blake2b(data, digest_size=16).digest()


def same_targets(old: Record, new: Record) -> bool:
    """Tell whether the content has the same links and images, by the keys that both records have."""
    base = str(new.get("url"))
    return all(_targets(old, key, base) == _targets(new, key, base) for key in _TARGETS if key in old and key in new)


def same_rights(old: Record, new: Record) -> bool:
    """A record from before the rights step said nothing."""
    return "rights" not in new or new["rights"] == old.get("rights", rights_of([]))


def _targets(record: Record, key: str, base: str) -> list[object]:
    try:
        references = list(filter(None, _TARGETS[key](record[key])))
        captions = [(image["alt"], image["caption"]) for image in record[key]] if key == "images" else []
    except (TypeError, KeyError, AttributeError):
        # A user's step has given the key another shape.
        return []
    # By key, so that a new session id or tracker is no change.
    links = ((routed_address(join(base, reference.replace("&amp;", "&"))), reference) for reference in references)
    return [*(link.key if link else reference for link, reference in links), *captions]


def how_worse(old: Record, new: Record) -> str | None:
    """Name the way in which a new record is evidently worse than the old one, if it is."""
    before, now = old.get("warnings") or (), new.get("warnings") or ()
    if not old.get("text") or "text" not in new or any(warning in before for warning in HOLLOW):
        return None
    if new["text"] != old["text"] and (hollow := next((warning for warning in HOLLOW if warning in now), None)):
        return hollow
    if "truncated" in now and "truncated" not in before:
        return "truncated"
    for warning in "render-failed", "render-incomplete":
        if warning in now and warning not in before and len(new["text"]) < len(old["text"]):
            return warning
    return None if new["text"] else "empty"


def is_rewritten(old: str, new: str) -> bool:
    pairs = set(pairwise(["", *old.split()]))
    return len(pairs.intersection(pairwise(["", *new.split()]))) < _KEPT_BY_AN_EDIT * len(pairs)
