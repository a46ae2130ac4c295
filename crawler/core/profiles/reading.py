"""Reads a profile and those that it extends into one spec."""

import json
import os
import tomllib
from collections.abc import Collection
from dataclasses import dataclass, field
from difflib import get_close_matches
from importlib import resources
from pathlib import Path
from typing import Any

from crawler.core.errors import ProfileError
from crawler.core.textfile import read_text

Options = dict[str, Any]

_KEYS = ("extends", "pipelines", "add", "drop", "sites")
_LAST = "export"


@dataclass(slots=True)
class ProfileSpec:
    """What a profile says, not yet checked against the steps themselves."""

    pipelines: list[str] = field(default_factory=list)
    #: By step.
    options: dict[str, Options] = field(default_factory=dict)
    #: By site, then by step.
    sites: dict[str, dict[str, Options]] = field(default_factory=dict)
    #: The user's files that it was read from, the base first.
    files: list[Path] = field(default_factory=list)


def shipped_profiles() -> list[str]:
    names = (entry.name for entry in resources.files("pipelines_config").iterdir())
    return sorted(name.removesuffix(".toml") for name in names if name.endswith(".toml"))


def unknown(what: str, name: str, known: Collection[str]) -> ProfileError:
    """Make the error for a name that does not exist, with the nearest one that does."""
    if close := get_close_matches(name if name.isupper() else name.lower(), list(known), 1):
        return ProfileError(f"unknown {what} {name!r}; did you mean {close[0]!r}?")
    return ProfileError(
        f"unknown {what} {name!r}; " + (f"there are: {', '.join(known)}" if known else "there are none")
    )


def read_spec(name: str | os.PathLike[str], folder: Path = Path(), _children: tuple[Path, ...] = ()) -> ProfileSpec:
    """Read a shipped profile, or a file whose path is taken from ``folder``."""
    shipped, path = shipped_profiles(), None
    if is_inline(name):
        return _inline_spec(str(name))
    if isinstance(name, str) and (word := name.strip().lower()) in shipped:
        text = resources.files("pipelines_config").joinpath(f"{word}.toml").read_text("utf-8")
    elif (path := (folder / Path(name).expanduser()).resolve()).is_file():
        if path in _children:
            raise ProfileError(f"{path.name} extends itself")
        text, folder, _children = read_text(path), path.parent, (*_children, path)
    elif path.suffix or len(Path(name).parts) > 1:
        raise ProfileError(f"there is no file {path}")
    else:
        raise unknown("profile", str(name), shipped)
    try:
        table = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise ProfileError(f"{Path(name).name} is not valid TOML: {error}") from None
    if not isinstance(base := table.get("extends", ""), str):
        raise ProfileError("extends must be the name of one profile")
    spec = read_spec(base, folder, _children) if base else ProfileSpec()
    spec.files += [path] if path else []
    _apply(table, spec)
    return spec


def is_inline(name: str | os.PathLike[str]) -> bool:
    """A profile travels to a server as JSON, in place of its name."""
    return isinstance(name, str) and name.startswith('{"')


def _inline_spec(text: str) -> ProfileSpec:
    try:
        _apply(json.loads(text), spec := ProfileSpec())
    except json.JSONDecodeError as error:
        raise ProfileError(f"it is not valid JSON: {error}") from None
    return spec


def _apply(table: dict[str, Any], spec: ProfileSpec) -> None:
    for key, value in table.items():
        if key not in _KEYS and not isinstance(value, dict):
            raise unknown("key", key, _KEYS)
    if "pipelines" in table:
        spec.pipelines = _names(table, "pipelines")
    for name in _names(table, "drop"):
        if name not in spec.pipelines:
            raise unknown("step to drop", name, spec.pipelines)
        spec.pipelines.remove(name)
    place = spec.pipelines.index(_LAST) if _LAST in spec.pipelines else len(spec.pipelines)
    spec.pipelines[place:place] = _names(table, "add")
    if not spec.pipelines:
        raise ProfileError('there are no pipelines; list them, or say extends = "default"')

    _merge({key: value for key, value in table.items() if key not in _KEYS}, spec.options, spec.pipelines)
    for site, steps in _tables(table.get("sites", {}), "sites").items():
        host = site.strip().lower().rpartition("://")[2].rstrip("/").removeprefix("www.")
        _merge(_tables(steps, f'sites."{site}"'), spec.sites.setdefault(host, {}), spec.pipelines)


def _names(table: dict[str, Any], key: str) -> list[str]:
    names = table.get(key, [])
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise ProfileError(f'{key} must be a list of names, such as ["content"]')
    return [name.strip() for name in names]


def _tables(value: object, where: str) -> dict[str, Options]:
    if not isinstance(value, dict) or not all(isinstance(inner, dict) for inner in value.values()):
        raise ProfileError(f'{where} must hold one table for each site and step, such as [sites."example.org".content]')
    return value


def _merge(tables: dict[str, Options], into: dict[str, Options], pipelines: list[str], prefix: str = "") -> None:
    for key, options in tables.items():
        name = prefix + key
        if name in pipelines:
            into[name] = into.get(name, {}) | options
        elif any(step.startswith(f"{name}.") for step in pipelines):
            # TOML reads [my.module.Step] without quotes as tables within tables.
            _merge(_tables(options, name), into, pipelines, f"{name}.")
        else:
            raise unknown("step", name, pipelines)
