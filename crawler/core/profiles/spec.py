"""Reads a profile and those that it extends into one spec."""

import json
import os
from dataclasses import dataclass, field
from importlib import resources
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct

from crawler.core.errors import ProfileError, unknown, within
from crawler.core.textfile import read_text
from crawler.core.validation import Strings, Table, read_toml, validate

Options = dict[str, Any]

_LAST = "export"


class _File(Struct):
    """A profile's own keys. Every other table holds the options of a step."""

    extends: Annotated[str, Meta(description="the name of one profile")] = ""
    pipelines: Strings | None = None
    add: Strings = ()
    drop: Strings = ()
    sites: Annotated[
        dict[str, dict[str, Options]],
        Meta(description='one table for each site and step, such as [sites."example.org".content]'),
    ] = {}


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
    #: The likely cause of any fault, until a file lists the pipelines.
    caveat: str = 'it has neither pipelines nor extends, such as extends = "default"'


def shipped_profiles() -> list[str]:
    names = (entry.name for entry in resources.files("pipelines_config").iterdir())
    return sorted(name.removesuffix(".toml") for name in names if name.endswith(".toml"))


def read_spec(name: str | os.PathLike[str], folder: Path = Path(), _children: tuple[Path, ...] = ()) -> ProfileSpec:
    """Read a shipped profile, or a file whose path is taken from ``folder``."""
    shipped, path = shipped_profiles(), None
    if is_inline(name):
        try:
            return _apply(json.loads(str(name)), folder, _children)
        except json.JSONDecodeError as error:
            raise ProfileError(f"it is not valid JSON: {error}") from None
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
    with within(Path(name).name if len(_children) > 1 else ""):
        table = read_toml(text)
    spec = _apply(table, folder, _children)
    spec.files += [path] if path else []
    return spec


def is_inline(name: str | os.PathLike[str]) -> bool:
    """A profile travels to a server as JSON, in place of its name."""
    return isinstance(name, str) and name.startswith('{"')


def _apply(table: Table, folder: Path, children: tuple[Path, ...]) -> ProfileSpec:
    steps = {
        key: value for key, value in table.items() if isinstance(value, dict) and key not in _File.__struct_fields__
    }
    file = validate(_File, {key: value for key, value in table.items() if key not in steps})
    spec = read_spec(file.extends, folder, children) if file.extends else ProfileSpec()
    if file.pipelines is not None:
        spec.pipelines, spec.caveat = list(file.pipelines), ""
    with within(spec.caveat):
        for name in file.drop:
            if name not in spec.pipelines:
                raise unknown("step to drop", name, spec.pipelines)
            spec.pipelines.remove(name)
        place = spec.pipelines.index(_LAST) if _LAST in spec.pipelines else len(spec.pipelines)
        spec.pipelines[place:place] = file.add
        if not spec.pipelines:
            raise ProfileError("there are no steps")
        _merge(steps, spec.options, spec.pipelines)
        for site, steps in file.sites.items():
            host = site.strip().lower().rpartition("://")[2].rstrip("/").removeprefix("www.")
            _merge(steps, spec.sites.setdefault(host, {}), spec.pipelines)
    return spec


def _merge(tables: dict[str, Options], into: dict[str, Options], pipelines: list[str], prefix: str = "") -> None:
    for key, options in tables.items():
        name = prefix + key
        if not isinstance(options, dict):
            raise ProfileError(f"{name} must be a table of a step's options")
        if name in pipelines:
            into[name] = into.get(name, {}) | options
        elif any(step.startswith(f"{name}.") for step in pipelines):
            # TOML reads [my.module.Step] without quotes as tables within tables.
            _merge(options, into, pipelines, f"{name}.")
        else:
            raise unknown("step", name, pipelines)
