"""Reads a schedule: the TOML file that names servers and jobs."""

import re
import tomllib
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from crawler.core.errors import SitemillError
from crawler.core.profiles.reading import unknown
from crawler.core.textfile import read_text
from crawler.tools.schedules.cron import read_when
from crawler.tools.schedules.servers import Server, server_url

#: The keys of a job that are arguments of the site spider.
ARGUMENTS = ("max_pages", "scope", "assets", "languages", "include", "exclude")

_JOB_KEYS = ("seeds", "profile", "when", "servers", "settings", *ARGUMENTS)
# Names become folders and job ids, in which two hyphens part the name from the time.
_NAME = re.compile(r"[A-Za-z0-9]+(?:[_.-][A-Za-z0-9]+)*")
_LOCAL = {"local": "http://127.0.0.1:6800/"}


@dataclass(frozen=True, slots=True)
class Job:
    """A job as the file has it. Its seeds and profile are read when they are needed, from ``folder``."""

    name: str
    seeds: str | list[str]
    profile: str
    when: str | None
    servers: tuple[Server, ...]
    arguments: dict[str, Any]
    settings: dict[str, Any]
    folder: Path


def read_jobs(path: Path, names: Sequence[str] = ()) -> list[Job]:
    """Give the jobs with these names, or all."""
    text = read_text(path)
    with within(str(path)):
        try:
            table = _table(tomllib.loads(text), ("project", "servers", "jobs"))
        except tomllib.TOMLDecodeError as error:
            raise SitemillError(f"it is not valid TOML: {error}") from None
        project = _string(table, "project", "sitemill")
        servers = {name: _server(name, entry, project) for name, entry in (_named(table, "servers") or _LOCAL).items()}
        folder = path.resolve().parent
        jobs = {name: _job(name, entry, servers, folder) for name, entry in _named(table, "jobs").items()}
        if not jobs:
            raise SitemillError("it has no jobs: add a table [jobs.NAME]")
        return _chosen("job", names, jobs)


@contextmanager
def within(place: str) -> Iterator[None]:
    """Put the place before the cause of an error."""
    try:
        yield
    except SitemillError as error:
        raise SitemillError(f"{place}: {error}") from None


def _server(name: str, entry: object, project: str) -> Server:
    with within(f"server {name}"):
        if isinstance(entry, dict) and "password" in entry:
            raise SitemillError("a password does not belong in this file: name its variable with password_env")
        table = _table({"url": entry} if isinstance(entry, str) else entry, ("url", "user", "password_env"))
        user, variable = _string(table, "user", ""), _string(table, "password_env", "SCRAPYD_PASSWORD")
        return Server(name, server_url(_string(table, "url")), project, user or None, variable)


def _job(name: str, entry: object, servers: dict[str, Server], folder: Path) -> Job:
    with within(f"job {name}"):
        table = _table(entry, _JOB_KEYS)
        if not (seeds := _strings(table, "seeds")):
            raise SitemillError("seeds is missing")
        if not isinstance(settings := table.get("settings", {}), dict):
            raise SitemillError("settings must be a table")
        return Job(
            name=name,
            seeds=seeds[0] if len(seeds) == 1 else seeds,
            profile=_string(table, "profile", "default"),
            when=read_when(_string(table, "when")) if "when" in table else None,
            servers=tuple(_chosen("server", _strings(table, "servers"), servers)),
            arguments={key: table[key] for key in ARGUMENTS if key in table},
            settings=settings,
            folder=folder,
        )


def _chosen(what: str, names: Sequence[str], known: dict[str, Any]) -> list[Any]:
    for name in names:
        if name not in known:
            raise unknown(what, name, known)
    return [known[name] for name in dict.fromkeys(names or known)]


def _table(value: object, keys: Collection[str]) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise SitemillError("it must be a table")
    for key in value:
        if key not in keys:
            raise unknown("key", key, keys)
    return value


def _named(table: dict[str, Any], key: str) -> dict[str, Any]:
    if not isinstance(entries := table.get(key, {}), dict):
        raise SitemillError(f"{key} must be tables with names, such as [{key}.NAME]")
    for name in entries:
        if not _NAME.fullmatch(name):
            raise SitemillError(f"{key}: the name {name!r} must be letters and digits, with single - _ . between them")
    return entries


def _string(table: dict[str, Any], key: str, default: str | None = None) -> str:
    if not isinstance(value := table.get(key, default), str):
        raise SitemillError(f"{key} is missing" if value is None else f"{key} must be a string, not {value!r}")
    return value.strip()


def _strings(table: dict[str, Any], key: str) -> list[str]:
    values = value if isinstance(value := table.get(key, []), list) else [value]
    if not all(isinstance(item, str) for item in values):
        raise SitemillError(f"{key} must be a string or a list of strings")
    return [item.strip() for item in values]
