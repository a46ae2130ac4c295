"""Compares two records of one page."""

import hashlib
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from crawler.core.metadata.rights import rights_of
from crawler.core.urls.resolving import join
from crawler.core.urls.routes import routed_address

Record = Mapping[str, Any]

#: The warnings of a page that has no content of its own.
HOLLOW = ("block-page", "soft-404", "needs-javascript")
_PRODUCT_DETAILS = {"old_price", "image", "description", "specifications", "variants"}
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
    product = {key: value for key, value in _product(record).items() if key not in _PRODUCT_DETAILS} or None
    data = repr([*content, product] if "text" in record else body).encode(errors="replace")
    return hashlib.blake2b(data, digest_size=16).digest()


def same_targets(old: Record, new: Record) -> bool:
    """Tell whether the content has the same links and images, by the keys that both records have."""
    base = str(new.get("url"))
    return all(_targets(old, key, base) == _targets(new, key, base) for key in _TARGETS if key in old and key in new)


def same_product(old: Record, new: Record) -> bool:
    """Compare what the digest leaves out, as far as both records have it. A picture's address may carry a time."""
    before, now = _product(old), _product(new)
    return all(before[key] == now[key] for key in _PRODUCT_DETAILS - {"image"} if key in before and key in now)


def _product(record: Record) -> Record:
    product = (record.get("metadata") or {}).get("product")
    return product if isinstance(product, dict) else {}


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


def is_hollow(record: Record) -> bool:
    """Tell whether a record stands for a page that has not been seen: it has such a warning, or nothing at all."""
    is_blank = record.get("text") == "" and not record.get("title") and not record.get("origin")
    return is_blank or any(warning in HOLLOW for warning in record.get("warnings") or ())
