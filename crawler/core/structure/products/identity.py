"""Tells products apart that share a description, from their records alone."""

import re
from collections.abc import Mapping
from typing import Any

from crawler.core.structure.products.shown import labelled

# A word with a digit, which is no plain amount, count or year: "RY-204", "M8", "4006381333931".
_CODE = re.compile(r"(?<![\w-])(?:[\w-]{0,30}?[A-Za-z]-?[0-9]|[0-9]{5})[\w-]{0,30}", re.A)
# A product above many related ones is often taken for a collection.
_SHOPS = ("product", "collection")
# A page that shows an SKU right under its headline sells something, whatever its type is taken to be.
_TOP = 300


def product_identity(record: Mapping[str, Any]) -> str:
    """Give the name and the codes of a shop's page. It is empty for any other page."""
    text, metadata = str(record.get("text") or ""), record.get("metadata")
    is_declared = isinstance(metadata, dict) and metadata.get("type") == "product"
    if not (record.get("page_type") in _SHOPS or is_declared or any(labelled(text[:_TOP], "sku_labels"))):
        return ""
    codes = {*labelled(text, "sku_labels"), *_CODE.findall(text)}
    return "\n".join([" ".join(str(record.get("title") or "").lower().split()), *sorted(codes)])
