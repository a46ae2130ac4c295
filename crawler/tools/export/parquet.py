"""Writes records as Parquet, with the column types that the record's JSON Schema implies."""

import gzip
import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from importlib import resources
from tempfile import TemporaryFile
from typing import Any, BinaryIO

import orjson

from crawler.core.errors import missing_extra

try:
    import pyarrow as pa
    import pyarrow.parquet as pq
except ImportError:
    raise missing_extra("Parquet export", "parquet") from None

# A row group is built in memory, where it takes some twenty times the bytes of its JSON.
_GROUP_SIZE, _GROUP_ROWS = 16 * 1024 * 1024, 5000

_OF_CHUNKS = {"headings": {"items": {"type": "string"}}, "source": {"items": {"type": "integer"}}}
_SCALARS = {
    "string": (pa.string(), str),
    "integer": (pa.int64(), int),
    "number": (pa.float64(), float | int),
    "boolean": (pa.bool_(), bool),
}


@dataclass(frozen=True, slots=True)
class _Column:
    type: Any
    #: Gives a value as Arrow takes it, or raises a ``TypeError`` if the type cannot hold all of it.
    fit: Callable[[Any], Any]

    def __call__(self, value: Any) -> Any:
        return None if value is None else self.fit(value)


_TEXT = _Column(pa.string(), lambda value: value if isinstance(value, str) else orjson.dumps(value).decode())


def write_parquet(rows: Iterable[dict[str, Any]], first_keys: Iterable[str] | None, file: BinaryIO) -> None:
    """What a user's steps have added or reshaped becomes JSON text. That takes a look at all rows first."""
    with TemporaryFile() as spool:
        with gzip.open(spool, "wb", 1) as lines:
            columns = _columns(rows, first_keys, lines.write)
        spool.seek(0)
        schema = pa.schema([(name, column.type) for name, column in columns.items()])
        with gzip.open(spool, "rb") as lines, pq.ParquetWriter(file, schema, compression="zstd") as writer:
            for group in _groups(lines):
                fitted = [{name: column(row.get(name)) for name, column in columns.items()} for row in group]
                writer.write_table(pa.Table.from_pylist(fitted, schema))


def _columns(
    rows: Iterable[dict[str, Any]], first_keys: Iterable[str] | None, keep: Callable[[bytes], object]
) -> dict[str, _Column]:
    schema = json.loads(resources.files("crawler").joinpath("record.schema.json").read_bytes())
    known = {name: _column(entry, schema["$defs"]) for name, entry in (schema["properties"] | _OF_CHUNKS).items()}
    columns = {name: known.get(name, _TEXT) for name in first_keys or schema["required"]}
    for record in rows:
        keep(orjson.dumps(record) + b"\n")
        for name, value in record.items():
            try:
                columns.setdefault(name, known.get(name, _TEXT))(value)
            except TypeError:
                columns[name] = _TEXT
    return columns


def _groups(lines: Iterable[bytes]) -> Iterator[list[dict[str, Any]]]:
    group, size = [], 0
    for line in lines:
        group.append(orjson.loads(line))
        if (size := size + len(line)) > _GROUP_SIZE or len(group) == _GROUP_ROWS:
            yield group
            group, size = [], 0
    if group:
        yield group


def _column(schema: dict[str, Any], definitions: dict[str, Any]) -> _Column:
    if "$ref" in schema:
        return _column(definitions[schema["$ref"].rpartition("/")[2]], definitions)
    if "anyOf" in schema:
        choices = [choice for choice in schema["anyOf"] if choice != {"type": "null"}]
        return _column(choices[0], definitions) if len(choices) == 1 else _TEXT
    if "items" in schema:
        item = _column(schema["items"], definitions)
        return _Column(pa.list_(item.type), lambda value: list(map(item, _of(list, value))))
    if "additionalProperties" in schema:
        entry = _column(schema["additionalProperties"], definitions)
        return _Column(
            pa.map_(pa.string(), entry.type), lambda value: [(k, entry(v)) for k, v in _of(dict, value).items()]
        )
    if "properties" in schema:
        return _struct({name: _column(inner, definitions) for name, inner in schema["properties"].items()})
    arrow_type, kind = _SCALARS[schema["type"] if isinstance(schema["type"], str) else schema["type"][0]]
    return _Column(arrow_type, lambda value: _of(kind, value))


def _struct(fields: dict[str, _Column]) -> _Column:
    def fit(value: Any) -> dict[str, Any]:
        if not _of(dict, value).keys() <= fields.keys():
            raise TypeError
        return {name: fields[name](inner) for name, inner in value.items()}

    return _Column(pa.struct([(name, field.type) for name, field in fields.items()]), fit)


def _of(kind: Any, value: Any) -> Any:
    if not isinstance(value, kind) or (isinstance(value, bool) and kind is not bool):
        raise TypeError
    return value
