"""Reads a schedule: the TOML file that names servers and jobs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct

from crawler.core.errors import SitemillError, unknown, within
from crawler.core.textfile import read_text
from crawler.core.validation import Strings, Table, Trimmed, read_toml, validate
from crawler.tools.scrapyd.cron import read_when
from crawler.tools.scrapyd.servers import Server, server_url

# The keys of a job that are arguments of the site spider, which checks them.
_ARGUMENTS = (
    "max_pages",
    "scope",
    "assets",
    "recheck",
    "render",
    "cookies",
    "documents",
    "ocr",
    "languages",
    "obey",
    "include",
    "exclude",
)
# Names become folders and job ids, in which two hyphens part the name from the time.
_NAME = re.compile(r"[A-Za-z0-9]+(?:[_.-][A-Za-z0-9]+)*")
_LOCAL = {"local": "http://127.0.0.1:6800/"}


class _Schedule(Struct):
    project: Trimmed = Trimmed("sitemill")
    servers: Annotated[Table, Meta(description="tables with names, such as [servers.NAME]")] = {}
    jobs: Annotated[Table, Meta(description="tables with names, such as [jobs.NAME]")] = {}


class _Server(Struct):
    url: Trimmed
    user: Trimmed | None = None
    password_env: Trimmed = Trimmed("SCRAPYD_PASSWORD")


class _Job(Struct):
    seeds: Strings
    profile: Trimmed = Trimmed("default")
    when: Trimmed | None = None
    servers: Strings = ()
    settings: Annotated[Table, Meta(description="a table")] = {}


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
        schedule, folder = validate(_Schedule, read_toml(text)), path.resolve().parent
        for name in (*schedule.servers, *schedule.jobs):
            if not _NAME.fullmatch(name):
                raise SitemillError(f"the name {name!r} must be letters and digits, with single - _ . between them")
        servers = {name: _server(name, entry, schedule.project) for name, entry in (schedule.servers or _LOCAL).items()}
        jobs = {name: _job(name, entry, servers, folder) for name, entry in schedule.jobs.items()}
        if not jobs:
            raise SitemillError("it has no jobs: add a table [jobs.NAME]")
        return _chosen("job", names, jobs)


def _server(name: str, entry: object, project: str) -> Server:
    with within(f"server {name}"):
        if isinstance(entry, dict) and "password" in entry:
            raise SitemillError("a password does not belong in this file: name its variable with password_env")
        server = validate(_Server, {"url": entry} if isinstance(entry, str) else entry)
        return Server(name, server_url(server.url), project, server.user or None, server.password_env)


def _job(name: str, entry: Any, servers: dict[str, Server], folder: Path) -> Job:
    with within(f"job {name}"):
        job = validate(_Job, entry, _ARGUMENTS)
        if not job.seeds:
            raise SitemillError("seeds is missing")
        return Job(
            name=name,
            seeds=job.seeds[0] if len(job.seeds) == 1 else list(job.seeds),
            profile=job.profile,
            when=None if job.when is None else read_when(job.when),
            servers=tuple(_chosen("server", job.servers, servers)),
            arguments={key: value for key, value in entry.items() if key in _ARGUMENTS},
            settings=job.settings,
            folder=folder,
        )


def _chosen(what: str, names: Sequence[str], known: dict[str, Any]) -> list[Any]:
    for name in names:
        if name not in known:
            raise unknown(what, name, known)
    return [known[name] for name in dict.fromkeys(names or known)]
