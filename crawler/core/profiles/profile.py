"""A profile, checked and ready to run."""

import json
import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules
from typing import Any

from crawler.core import pipelines
from crawler.core.errors import ProfileError, unknown, within
from crawler.core.pipelines.step import Stage, Step
from crawler.core.profiles.options import build
from crawler.core.profiles.spec import Options, ProfileSpec, is_inline, read_spec

#: The class ``Spans`` in ``crawler.pipelines.spans`` is called ``spans``. Any other is named by its import path.
SHIPPED = {
    module.name: f"{pipelines.__name__}.{module.name}.{module.name.title()}"
    for module in iter_modules(pipelines.__path__)
    if module.name != "step"
}


@dataclass(frozen=True, slots=True)
class Entry:
    """One line of a profile."""

    name: str
    #: ``None`` for export, which a crawl brings.
    cls: type[Any] | None
    options: Options
    #: ``None`` for a plain Scrapy pipeline, which only a crawl builds.
    stage: Stage | None


@dataclass(frozen=True, slots=True)
class Profile:
    name: str
    entries: tuple[Entry, ...]
    spec: ProfileSpec

    @property
    def stages(self) -> list[Stage]:
        return [entry.stage for entry in self.entries if entry.stage]

    def __contains__(self, name: str) -> bool:
        return name in self.spec.pipelines

    def describe(self) -> dict[str, Any]:
        """Give the steps and options as JSON data. Profiles with equal descriptions write equal records."""
        names = self.spec.pipelines
        options = {entry.name: entry.options for entry in self.entries if entry.options}
        sites = {site: {n: steps[n] for n in names if n in steps} for site, steps in self.spec.sites.items()}
        return {
            "pipelines": names,
            "options": options,
            "sites": {site: steps for site, steps in sites.items() if steps},
        }

    @staticmethod
    def inline(description: Mapping[str, Any]) -> str:
        """Turn a description into JSON that ``load_profile`` takes in place of a name."""
        own = {"pipelines": description["pipelines"], "sites": description.get("sites", {})}
        return json.dumps(description.get("options", {}) | own, default=str)


def load_profile(
    name: str | os.PathLike[str], also: tuple[str, ...] = (), options: Mapping[str, Options] | None = None
) -> Profile:
    """Load a shipped profile or a file, with the shipped steps in ``also`` added if it lacks them, and more options."""
    label = "inline" if is_inline(name) else str(name)
    with within(f"profile {label}", ProfileError):
        spec = read_spec(name)
        for step in also:
            _add(step, spec.pipelines)
        for step, more in (options or {}).items():
            spec.options[step] = spec.options.get(step, {}) | more
        entries = tuple(_entry(step, spec) for step in spec.pipelines)
        with within(spec.caveat):
            _check_order(entries)
    return Profile(label, entries, spec)


def _add(name: str, names: list[str]) -> None:
    if name not in names:
        for needed in getattr(_load_class(name, []), "needs", ()):
            _add(needed, names)
        later = (other for other in names if other == "export" or name in _earlier_than(other))
        names.insert(names.index(first) if (first := next(later, None)) else len(names), name)


def _earlier_than(name: str) -> tuple[str, ...]:
    cls = _load_class(name, []) if name in SHIPPED else None
    return (*getattr(cls, "needs", ()), *getattr(cls, "follows", ()))


def _entry(name: str, spec: ProfileSpec) -> Entry:
    folders = [file.parent for file in reversed(spec.files)]
    cls, options = _load_class(name, folders), spec.options.get(name, {})
    overrides = {site: steps[name] for site, steps in spec.sites.items() if name in steps}
    if cls and issubclass(cls, Step):
        sites = {site: build(cls, name, options | more, folders) for site, more in overrides.items()}
        return Entry(name, cls, options, Stage(name, build(cls, name, options, folders), sites))
    if overrides:
        raise ProfileError(f"{name} is not a Step, so it cannot have options for one site")
    if options and (cls is None or hasattr(cls, "from_crawler")):
        raise ProfileError(f"{name} takes no options, but has {', '.join(options)}")
    if cls and options:
        build(cls, name, options, folders)
    return Entry(name, cls, options, None)


def _load_class(name: str, folders: list[Path]) -> type[Any] | None:
    if name == "export":
        return None
    module, _, attribute = SHIPPED.get(name, name).rpartition(".")
    if not module:
        raise unknown("step", name, [*SHIPPED, "export"])
    if name not in SHIPPED:
        # A user's module may lie beside the profile. Workers inherit the path.
        sys.path += [str(folder) for folder in folders if str(folder) not in sys.path]
    try:
        cls = getattr(import_module(module), attribute)
    except Exception as error:
        raise ProfileError(f"cannot load {name}: {type(error).__name__}: {error}") from error
    if not isinstance(cls, type):
        raise ProfileError(f"{name} is not a class")
    return cls


def _check_order(entries: tuple[Entry, ...]) -> None:
    names = [entry.name for entry in entries]
    for position, entry in enumerate(entries):
        if entry.name in names[:position]:
            raise ProfileError(f"{entry.name} is listed twice")
        if entry.stage and "export" in names[:position]:
            raise ProfileError(f"{entry.name} comes after export, so what it finds would not be written")
        needs, follows = getattr(entry.cls, "needs", ()), getattr(entry.cls, "follows", ())
        for earlier in (*needs, *follows):
            if earlier in names[position:]:
                raise ProfileError(f"{entry.name} needs {earlier}, which must come before it")
            if earlier in needs and earlier not in names:
                raise ProfileError(f"{entry.name} needs {earlier}, which is not in the profile")
