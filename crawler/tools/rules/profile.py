"""Writes the taught profile: the folder's own, with rules for some layouts."""

import json
import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
import tomli_w

from crawler.core.content.rules import LayoutRules
from crawler.core.errors import ProfileError
from crawler.core.pipelines.step import table_names
from crawler.core.profiles.profile import load_profile
from crawler.core.profiles.spec import shipped_profiles
from crawler.core.textfile import read_text
from crawler.store.replay import Replay

_HEAD = """\
# Written by "sitemill teach". Edit it freely.
# A layout's rules hold on the pages that match every selector in `when` and none in `unless`.
# The innermost match of `keep` or `drop` decides. Where there is none, the engine does.
"""


def was_taught(path: Path) -> bool:
    return read_text(path).startswith(_HEAD.partition(".")[0])


def layouts_header(site: str) -> str:
    return f"[[{_table_name(site)}.layouts]]"


def profile_text(replay: Replay, taught: dict[str, list[LayoutRules]], sites: Collection[str], to: Path) -> str:
    return _HEAD + profile_lines(replay, taught, sites, to)


def profile_lines(
    replay: Replay, taught: dict[str, list[LayoutRules]], sites: Collection[str], to: Path | None = None
) -> str:
    """``taught`` is by site, and ``sites`` are all of the folder's. With no ``to``, the lines can be saved anywhere.

    A site's table holds for its subdomains and its other ports too. So those get tables that keep them as they are.
    """
    base, stored = _base(replay, to), replay.profile
    tables = {site: steps["content"] for site, steps in stored["sites"].items() if "content" in steps}
    spared = [site for site in sorted(sites) if site not in taught and _nearest(site, {*tables, *taught}) in taught]
    written = {site: list[LayoutRules]() for site in spared} | taught
    parts = [tomli_w.dumps({"extends": base} if base else _spelled_out(replay, written))]
    for site, layouts in written.items():
        # A new table hides the one that was in force, and its list of layouts the one that was taught before.
        in_force = tables.get(_nearest(site, tables) or "", {})
        options = {key: value for key, value in replay.with_model(in_force).items() if key != "layouts"}
        if site not in tables and (options or site in spared):
            parts.append(f"[{_table_name(site)}]\n{tomli_w.dumps(options)}")
        earlier = (stored["options"].get("content", {}) | in_force).get("layouts", [])
        parts += [f"{layouts_header(site)}\n{table}" for table in _tables(earlier, layouts)]
    return "\n".join(parts)


def _nearest(site: str, tables: Collection[str]) -> str | None:
    return next((name for name in table_names(f"//{site}") if name and name in tables), None)


def _table_name(site: str) -> str:
    """A saved page may have no site."""
    return f"sites.{json.dumps(site, ensure_ascii=False)}.content" if site else "content"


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
        return steps | ({"content": replay.with_model(content)} if "content" in steps else {})

    sites = {host: tables(host, steps) for host, steps in replay.profile["sites"].items()}
    own = {"pipelines": replay.profile["pipelines"], **tables("", replay.profile["options"])}
    return own | ({"sites": sites} if sites else {})
