"""The type of each column, as JSON Schema, for the formats that have types."""

import json
import pickle
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cache
from importlib import resources
from typing import Any

from isal import isal_zlib

from crawler.store.scratch import Scratch

Schema = dict[str, Any]

#: As columns of their own, these are dates and amounts, which JSON has only as text.
DATES = ("published", "metadata.published", "metadata.modified", "metadata.expires")
AMOUNTS = ("price", "old_price", "metadata.product.price", "metadata.product.old_price")

_OF_ROWS = {
    "headings": {"items": {"type": "string"}},
    "source": {"items": {"type": "integer"}},
    "position": {"type": "integer"},
    "ai_train": {"type": "boolean"},
}


@cache
def record_schema() -> Schema:
    return dict(json.loads(resources.files("crawler").joinpath("record.schema.json").read_bytes()))


def resolved(schema: Schema) -> Schema:
    """Follow a reference, and leave out the choice of ``null``."""
    if "$ref" in schema:
        return resolved(record_schema()["$defs"][schema["$ref"].rpartition("/")[2]])
    choices = [choice for choice in schema.get("anyOf", ()) if choice != {"type": "null"}]
    return resolved(choices[0]) if len(choices) == 1 else schema


def schema_of(column: str) -> Schema | None:
    """A dot reaches into a key. What a user's step has added has no schema."""
    record = record_schema()["properties"]
    found: Schema | None = {"properties": record["metadata"]["properties"]["product"]["properties"] | record | _OF_ROWS}
    for key in column.split("."):
        found = found and (found.get("properties", {}).get(key) or found.get("additionalProperties"))
        found = found and resolved(found)
    return found


def moment(value: object) -> datetime:
    """Read ISO 8601 of any precision, in UTC where it names a zone. Anything else is a ``ValueError``."""
    if not isinstance(value, str):
        raise ValueError
    found = datetime.fromisoformat(f"{value}-01-01"[:10] if len(value) in (4, 7) else value)
    try:
        return (found.astimezone(UTC) if found.tzinfo else found).replace(tzinfo=None, microsecond=0)
    except OverflowError:
        raise ValueError from None


class Spool:
    """Keeps rows on disk until all have been seen, since they decide the columns."""

    def __init__(self) -> None:
        self._rows = Scratch[bytes]()

    def add(self, row: dict[str, Any]) -> None:
        self._rows.add("", isal_zlib.compress(pickle.dumps(row), 1))

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return (pickle.loads(isal_zlib.decompress(data)) for _, data in self._rows.sorted())
