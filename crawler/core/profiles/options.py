"""Builds a pipeline from a profile's options, checked against its constructor's annotations."""

import inspect
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

from crawler.core.errors import ProfileError, SitemillError
from crawler.core.profiles.reading import Options, unknown

T = TypeVar("T")

_WORDS = {bool: "true or false", int: "a whole number", float: "a number", str: "a string", Path: "a path"}


def build(cls: type[T], name: str, options: Options, folders: list[Path]) -> T:
    """Call ``cls(**options)``. A list becomes a tuple where one is declared. A path is sought in ``folders``."""
    parameters = inspect.signature(cls).parameters
    takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values())
    try:
        hints = get_type_hints(cls.__init__)
    except NameError:
        hints = {}
    values = {}
    for key, value in options.items():
        if key not in parameters and not takes_any:
            raise unknown(f"{name} option", key, parameters)
        try:
            values[key] = _convert(value, hints.get(key, Any), folders)
        except ValueError as error:
            raise ProfileError(f"{name}.{key} must be {error}, not {value!r}") from None
    try:
        return cls(**values)
    except (TypeError, ValueError, SitemillError) as error:
        raise ProfileError(f"{name}: {error}") from None


def _convert(value: Any, hint: Any, folders: list[Path]) -> Any:
    """Return ``value`` as the type ``hint``, or raise a ValueError that says what is expected."""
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
        if not isinstance(value, dict):
            raise ValueError("a table")
        return {key: _convert(item, arguments[1], folders) for key, item in value.items()}
    if hint is Path and isinstance(value, str):
        paths = [folder / Path(value).expanduser() for folder in folders] or [Path(value)]
        return next((path for path in paths if path.exists()), paths[0])
    if hint is float and type(value) is int:
        return float(value)
    if hint in _WORDS and type(value) is not hint:
        raise ValueError(_WORDS[hint])
    return value
