"""Turns a shard into the fields of ``schedule.json``, and finds here what a server would only find in its log."""

import json
import textwrap
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from scrapy.settings import Settings

from crawler.core.errors import SitemillError, within
from crawler.core.profiles.profile import SHIPPED, Profile, load_profile
from crawler.core.profiles.spec import read_spec
from crawler.crawl.defaults import OWN, SCRAPY
from crawler.crawl.frontier.scope import join_patterns
from crawler.crawl.options import Options
from crawler.crawl.spiders.site import MORE_SEEDS, SiteSpider
from crawler.tools.scrapyd.schedule import Job
from crawler.tools.scrapyd.shards import Shard

Order = list[tuple[str, str]]

# scrapyd passes each field on the command line, where Linux allows 128 KiB for one and commonly 2 MiB for all.
_FIELD_SIZE = 100_000
_TOTAL_SIZE = 1_500_000


def id_prefix(job: Job) -> str:
    return f"{job.name}--"


def order_for(shard: Shard) -> Order:
    job = shard.job
    with within(f"job {job.name}"):
        arguments = {name: _argument(name, value) for name, value in job.arguments.items()}
        arguments |= {"profile": _portable_profile(job), "out": shard.out, **_seeds(shard)}
        if "=" in (cookies := arguments.get("cookies", "")):
            raise SitemillError("cookies must name a file on the server, since scrapyd logs a job's arguments")
        if cookies and not cookies.startswith("~"):
            arguments["cookies"] = str(job.folder / cookies)
        settings = {name: _setting(value) for name, value in job.settings.items()}
        Options.read(SiteSpider(**arguments), Settings(OWN | SCRAPY | settings))
    job_id = f"{id_prefix(job)}{datetime.now(UTC):%Y%m%dT%H%M%S%fZ}"
    fields = [("spider", "site"), ("jobid", job_id), *arguments.items()]
    return fields + [("setting", f"{name}={value}") for name, value in settings.items()]


def _argument(name: str, value: object) -> str:
    if not isinstance(value, list):
        return str(value)
    return join_patterns(map(str, value)) if name in ("include", "exclude") else ",".join(map(str, value))


def _setting(value: object) -> str:
    """Write a value as ``-s`` takes it."""
    if isinstance(value, list):
        return ",".join(map(str, value))
    return json.dumps(value, default=str) if isinstance(value, dict) else str(value)


def _seeds(shard: Shard) -> dict[str, str]:
    text = " ".join(seed.address.url.removeprefix("https://" * seed.guessed) for seed in shard.seeds)
    if len(text) > _TOTAL_SIZE:
        raise SitemillError(
            f"{len(shard.seeds):,} seeds are too many for one job on {shard.server.name}: split the job"
        )
    first, *others = textwrap.wrap(text, _FIELD_SIZE, break_long_words=False, break_on_hyphens=False)
    return {"seeds": first} | {f"{MORE_SEEDS}{number}": part for number, part in enumerate(others)}


def _portable_profile(job: Job) -> str:
    """Give a shipped profile's name or a user's profile itself. One that leans on files beside it goes by its path."""
    if not (files := read_spec(job.profile, job.folder).files):
        return job.profile
    description = load_profile(files[-1]).describe()
    modules = [name.partition(".")[0] for name in description["pipelines"] if name not in SHIPPED]
    names = [
        *modules,
        *(f"{module}.py" for module in modules),
        *_strings(description["options"] | description["sites"]),
    ]
    beside = any(_exists(file.parent, name) for file in files for name in names)
    text = Profile.inline(description)
    return str(files[-1]) if beside or len(text) > _FIELD_SIZE else text


def _exists(folder: Path, name: str) -> bool:
    try:
        return (folder / name).is_file() or (folder / name / "__init__.py").is_file()
    except (OSError, ValueError):
        return False


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
