"""Writes the taught profile: the folder's own, with rules for some layouts."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
import tomli_w

from crawler.core.content.rules import LayoutRules
from crawler.core.errors import ProfileError
from crawler.core.profiles.profile import load_profile
from crawler.core.profiles.spec import shipped_profiles
from crawler.core.textfile import read_text
from crawler.store.replay import Replay
from crawler.tools.rules.catalog import host_of

_HEAD = """\
# Written by "sitemill teach". Edit it freely.
# A layout's rules hold on the pages that match every selector in `when` and none in `unless`.
# The innermost match of `keep` or `drop` decides. Where there is none, the engine does.
"""


def was_taught(path: Path) -> bool:
    return read_text(path).startswith(_HEAD.partition(".")[0])


def table_in_force(replay: Replay, url: str) -> str | None:
    """Name the site whose options the content step takes for a URL, if the profile has any."""
    stage = replay.stages[-1]
    step = stage.step_for(url)
    return next((site for site, own in stage.sites.items() if own is step), None)


def table_for(replay: Replay, url: str) -> str:
    """Name the site that a page's rules go under. A new table would hide the one in force, or be hidden by it."""
    return table_in_force(replay, url) or host_of(url)


def layouts_header(site: str) -> str:
    return f"[[sites.{json.dumps(site, ensure_ascii=False)}.content.layouts]]" if site else "[[content.layouts]]"


def profile_text(replay: Replay, taught: dict[str, list[LayoutRules]], to: Path) -> str:
    return _HEAD + profile_lines(replay, taught, to)


def profile_lines(replay: Replay, taught: dict[str, list[LayoutRules]], to: Path | None = None) -> str:
    """``taught`` is by site, and a saved page may have none. With no ``to``, the lines can be saved anywhere."""
    base, stored = _base(replay, to), replay.profile
    parts = [tomli_w.dumps({"extends": base} if base else _spelled_out(replay, taught))]
    for host, layouts in taught.items():
        header = layouts_header(host)
        # This list takes the place of one that was taught before, so that one comes first in it.
        inherited = stored["options"].get("content", {}) | stored["sites"].get(host, {}).get("content", {})
        parts += [f"{header}\n{table}" for table in _tables(inherited.get("layouts", []), layouts)]
    return "\n".join(parts)


def _tables(earlier: list[dict[str, Any]], layouts: list[LayoutRules]) -> Iterator[str]:
    for table in (*earlier, *map(msgspec.structs.asdict, layouts)):
        yield tomli_w.dumps({key: value for key, value in table.items() if value})


def _base(replay: Replay, to: Path | None) -> str | None:
    """Name the folder's profile, if it is still there and has not been edited since."""
    name = replay.profile_name
    with suppress(ProfileError):
        if name and replay.was_made_with(load_profile(name)):
            if name.strip().lower() in shipped_profiles():
                return name
            if to is None:
                return str(Path(name).resolve())
            if Path(name).resolve() != to.resolve():
                return os.path.join(".", os.path.relpath(Path(name).resolve(), to.resolve().parent))  # noqa: PTH118
    return None


def _spelled_out(replay: Replay, taught: dict[str, list[LayoutRules]]) -> dict[str, Any]:
    def tables(host: str, steps: dict[str, Any]) -> dict[str, Any]:
        content = {
            key: value for key, value in steps.get("content", {}).items() if key != "layouts" or host not in taught
        }
        return {name: table for name, table in (steps | {"content": replay.with_model(content)}).items() if table}

    sites = {host: tables(host, steps) for host, steps in replay.profile["sites"].items()}
    own = {"pipelines": replay.profile["pipelines"], **tables("", replay.profile["options"])}
    return own | ({"sites": sites} if sites else {})
