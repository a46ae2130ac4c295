"""Asks a server what has become of a shard."""

import json
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from crawler.crawl.logs import ENDING
from crawler.tools.scrapyd.orders import id_prefix
from crawler.tools.scrapyd.servers import ServerError
from crawler.tools.scrapyd.shards import Shard


@dataclass(frozen=True, slots=True)
class State:
    #: pending, running, finished, stopped, failed, killed, ended (with no log to say how), idle or down.
    name: str
    job: str | None = None
    detail: str = ""

    @property
    def troubled(self) -> bool:
        return self.name in ("stopped", "failed", "killed", "down")


def last_run(shard: Shard) -> tuple[str, dict[str, Any]]:
    """Give running, pending, finished or idle, and what the server says of that run."""
    jobs = shard.server.jobs()
    for name in ("running", "pending", "finished"):
        if ours := [job for job in jobs.get(name, ()) if job["id"].startswith(id_prefix(shard.job))]:
            return name, max(ours, key=lambda job: job["id"])
    return "idle", {}


def state_of(shard: Shard) -> State:
    try:
        name, run = last_run(shard)
    except ServerError as error:
        return State("down", detail=str(error))
    if name == "finished":
        return _ending(run["id"], shard.server.log_tail(run))
    return State(name, run["id"]) if run else State(name, detail="the server remembers no run")


def _ending(job: str, log: str) -> State:
    """scrapyd keeps no exit status, so a crawl ends its log with what ``run.json`` says."""
    if not log:
        return State("ended", job, "its log is gone: see run.json on the server")
    with suppress(ValueError, LookupError):
        report: dict[str, Any] = json.loads(("\n" + log).rsplit(f"\n{ENDING}", 1)[1].partition("\n")[0])
        counts = report.get("counts", {})
        counted = ", ".join(f"{counts[key]:,} {key}" for key in ("records", "unchanged", "skipped") if key in counts)
        return State(report["outcome"], job, report["error"] or counted)
    return State("killed", job, "submit it again to resume")
