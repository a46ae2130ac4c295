"""Reads the tables that users write, and checks them against annotations: a ``Struct``'s, or a constructor's."""

import inspect
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NewType, TypeVar, Union, get_args, get_origin, get_type_hints

import msgspec
from msgspec import Meta, Struct

from crawler.core.errors import SitemillError, unknown

T = TypeVar("T", bound=Struct)

Table = dict[str, Any]
#: A string that loses the spaces around it.
Trimmed = NewType("Trimmed", str)
Strings = Annotated[tuple[Trimmed, ...], Meta(description="a string or a list of strings")]

_SCALARS = {bool: "true or false", int: "a whole number", float: "a number", str: "a string", Path: "a path"}


def read_toml(text: str) -> Table:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise SitemillError(f"it is not valid TOML: {error}") from None


def validate(cls: type[T], table: object, others: Sequence[str] = ()) -> T:
    """Give the table as ``cls``. It may also have the keys in ``others``, which the caller reads."""
    if not isinstance(table, dict):
        raise SitemillError("it must be a table")
    for key in table:
        if key not in (known := (*cls.__struct_fields__, *others)):
            raise unknown("key", key, known)
    return cls(**arguments_for(cls, {key: value for key, value in table.items() if key not in others}))


def arguments_for(cls: type, table: Mapping[str, Any], step: str = "", folders: Sequence[Path] = ()) -> Table:
    """Give the table's values as the types that ``cls`` takes. A path is sought in ``folders``."""
    parameters = inspect.signature(cls).parameters
    named = {name: p for name, p in parameters.items() if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)}
    takes_any = any(p.kind is p.VAR_KEYWORD for p in parameters.values())
    try:
        hints = get_type_hints(cls if issubclass(cls, Struct) else cls.__init__, include_extras=True)
    except NameError:
        hints = {}
    values, prefix = {}, step and f"{step}."
    for key, value in table.items():
        if key not in named and not takes_any:
            raise unknown(f"{step} option", key, named)
        try:
            values[key] = _convert(value, hint := hints.get(key, Any), folders)
        except ValueError as error:
            # What has a description may be a whole table, with a password in it.
            raise SitemillError(f"{prefix}{key} must be {_description(hint) or f'{error}, not {value!r}'}") from None
    if missing := [name for name, p in named.items() if p.default is p.empty and name not in table]:
        raise SitemillError(f"{prefix}{missing[0]} is missing")
    return values


def _description(hint: Any) -> str | None:
    return next((meta.description for meta in get_args(hint) if isinstance(meta, Meta)), None)


def _convert(value: Any, hint: Any, folders: Sequence[Path]) -> Any:
    """Return ``value`` as the type ``hint``, or raise a ValueError that says what is expected.

    msgspec judges scalars and described types. The rest is what it would refuse: one item for a list, a choice in
    capitals, a union with a path, and a type of the user's own, which gets the value as it is.
    """
    origin, arguments = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        expected = []
        for choice in (choice for choice in arguments if choice is not NoneType):
            try:
                return _convert(value, choice, folders)
            except ValueError as error:
                expected.append(str(error))
        raise ValueError(" or ".join(expected))
    if origin is Literal:
        if (word := value.strip().lower() if isinstance(value, str) else value) not in arguments:
            raise ValueError(f"one of {', '.join(map(str, arguments))}")
        return word
    if origin in (list, tuple):
        return origin(_convert(item, arguments[0], folders) for item in (value if isinstance(value, list) else [value]))
    if origin is dict:
        return {key: _convert(item, arguments[1], folders) for key, item in _check(value, dict, "a table").items()}
    if origin is Annotated:
        value = _convert(value, arguments[0], folders)
    if hint is Trimmed:
        return _convert(value, str, folders).strip()
    if hint is Path and isinstance(value, str):
        paths = [folder / Path(value).expanduser() for folder in folders] or [Path(value)]
        return next((path for path in paths if path.exists()), paths[0])
    wanted = _description(hint) if origin else _SCALARS.get(hint)
    return _check(value, hint, wanted) if wanted else value


def _check(value: Any, hint: Any, expected: str) -> Any:
    try:
        return msgspec.convert(value, hint)
    except msgspec.ValidationError:
        raise ValueError(expected) from None
