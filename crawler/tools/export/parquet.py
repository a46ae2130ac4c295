"""Writes rows as Parquet, with the column types that the record's JSON Schema implies."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, groupby
from pathlib import Path
from typing import Any, BinaryIO

import orjson

from crawler.core.errors import missing_extra
from crawler.tools.export.columns import AMOUNTS, DATES, Schema, Spool, moment, record_schema, resolved, schema_of

try:
    import pyarrow as pa
    import pyarrow.parquet as pq
except ImportError:
    raise missing_extra("Parquet export", "parquet") from None

# A row group is built in memory, where it takes some twenty times the bytes of its JSON.
_GROUP_SIZE, _GROUP_ROWS = 16 * 1024 * 1024, 5000
# In bytes of JSON. The Hugging Face Hub's own parts hold 500 MB.
_PART_SIZE = 500 * 1000 * 1000

Row = dict[str, Any]

_SCALARS = {
    "string": (pa.string(), str),
    "integer": (pa.int64(), int),
    "number": (pa.float64(), float | int),
    "boolean": (pa.bool_(), bool),
}


@dataclass(frozen=True, slots=True)
class _Column:
    type: Any
    #: Gives a value as Arrow takes it, or raises a ``TypeError`` or ``ValueError`` if the type cannot hold all of it.
    fit: Callable[[Any], Any]

    def __call__(self, value: Any) -> Any:
        return None if value is None else self.fit(value)


_TEXT = _Column(pa.string(), lambda value: value if isinstance(value, str) else orjson.dumps(value).decode())


def write_parquet(rows: Iterable[Row], first_keys: Sequence[str], file: BinaryIO, like: Iterable[Row] = ()) -> None:
    """The columns fit the rows ``like`` too."""
    schema, groups = _typed(rows, first_keys, like)
    _write(file, schema, (group for _, group in groups))


def write_parts(rows: Iterable[Row], first_keys: Sequence[str], folder: Path, stem: str) -> None:
    schema, groups = _typed(rows, first_keys, ())
    for number, part in groupby(groups, lambda group: group[0] // _PART_SIZE):
        with (folder / f"{stem}-{number:05}.parquet").open("xb") as file:
            _write(file, schema, (group for _, group in part))


def _write(file: BinaryIO, schema: Any, groups: Iterable[list[Row]]) -> None:
    with pq.ParquetWriter(file, schema, compression="zstd") as writer:
        for group in groups:
            writer.write_table(pa.Table.from_pylist(group, schema))


def _typed(
    rows: Iterable[Row], first_keys: Sequence[str], like: Iterable[Row]
) -> tuple[Any, Iterator[tuple[int, list[Row]]]]:
    """What a user's steps have added or reshaped becomes JSON text. That takes a look at all rows first."""
    columns, spool = {name: _named(name) for name in first_keys or record_schema()["required"]}, Spool()
    for row, is_written in chain(((row, False) for row in like), ((row, True) for row in rows)):
        if is_written:
            spool.add(row)
        for name, value in row.items():
            try:
                (columns.get(name) or columns.setdefault(name, _named(name)))(value)
            except (TypeError, ValueError):
                columns[name] = _TEXT
    return pa.schema([(name, column.type) for name, column in columns.items()]), _groups(spool, columns)


def _groups(rows: Iterable[Row], columns: dict[str, _Column]) -> Iterator[tuple[int, list[Row]]]:
    """Yield each row group, after the size of those before it."""
    group, size, before = [], 0, 0
    for row in rows:
        group.append({name: column(row.get(name)) for name, column in columns.items()})
        if (size := size + len(orjson.dumps(row))) > _GROUP_SIZE or len(group) == _GROUP_ROWS:
            yield before, group
            group, size, before = [], 0, before + size
    if group:
        yield before, group


def _named(name: str) -> _Column:
    if name in DATES:
        return _Column(pa.timestamp("ms"), moment)
    if name in AMOUNTS:
        return _Column(pa.float64(), float)
    return _column(schema) if (schema := schema_of(name)) else _TEXT


def _column(schema: Schema) -> _Column:
    if "anyOf" in (schema := resolved(schema)):
        return _TEXT
    if "items" in schema:
        item = _column(schema["items"])
        return _Column(pa.list_(item.type), lambda value: list(map(item, _of(list, value))))
    if "additionalProperties" in schema:
        # Hugging Face's datasets has no type for an Arrow map.
        pair = _struct({"key": _TEXT, "value": _column(schema["additionalProperties"])})
        return _Column(
            pa.list_(pair.type), lambda value: [pair({"key": k, "value": v}) for k, v in _of(dict, value).items()]
        )
    if "properties" in schema:
        return _struct({name: _column(inner) for name, inner in schema["properties"].items()})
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
