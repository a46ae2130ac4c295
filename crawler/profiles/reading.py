"""Reads a profile and those that it extends into one recipe."""

import json
import os
import tomllib
from collections.abc import Collection
from dataclasses import dataclass, field
from difflib import get_close_matches
from importlib import resources
from pathlib import Path
from typing import Any

from crawler.errors import ProfileError
from crawler.textfile import read_text

Options = dict[str, Any]

_KEYS = ("extends", "pipelines", "add", "drop", "sites")
_LAST = "export"


@dataclass(slots=True)
class Recipe:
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


def read_recipe(name: str | os.PathLike[str], folder: Path = Path(), _children: tuple[Path, ...] = ()) -> Recipe:
    """Read a shipped profile, or a file whose path is taken from ``folder``."""
    shipped, path = shipped_profiles(), None
    if is_inline(name):
        return _inline_recipe(str(name))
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
    recipe = read_recipe(base, folder, _children) if base else Recipe()
    recipe.files += [path] if path else []
    _apply(table, recipe)
    return recipe


def is_inline(name: str | os.PathLike[str]) -> bool:
    """A profile travels to a server as JSON, in place of its name."""
    return isinstance(name, str) and name.startswith('{"')


def _inline_recipe(text: str) -> Recipe:
    try:
        _apply(json.loads(text), recipe := Recipe())
    except json.JSONDecodeError as error:
        raise ProfileError(f"it is not valid JSON: {error}") from None
    return recipe


def _apply(table: dict[str, Any], recipe: Recipe) -> None:
    for key, value in table.items():
        if key not in _KEYS and not isinstance(value, dict):
            raise unknown("key", key, _KEYS)
    if "pipelines" in table:
        recipe.pipelines = _names(table, "pipelines")
    for name in _names(table, "drop"):
        if name not in recipe.pipelines:
            raise unknown("step to drop", name, recipe.pipelines)
        recipe.pipelines.remove(name)
    place = recipe.pipelines.index(_LAST) if _LAST in recipe.pipelines else len(recipe.pipelines)
    recipe.pipelines[place:place] = _names(table, "add")
    if not recipe.pipelines:
        raise ProfileError('there are no pipelines; list them, or say extends = "default"')

    _merge({key: value for key, value in table.items() if key not in _KEYS}, recipe.options, recipe.pipelines)
    for site, steps in _tables(table.get("sites", {}), "sites").items():
        host = site.strip().lower().rpartition("://")[2].rstrip("/").removeprefix("www.")
        _merge(_tables(steps, f'sites."{site}"'), recipe.sites.setdefault(host, {}), recipe.pipelines)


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
