"""Writes ``run.json``."""

import json
import os
import time
from collections import Counter
from contextlib import suppress
from typing import Any, Literal

from scrapy.statscollectors import StatsCollector

from crawler.core.profiles.profile import Profile
from crawler.core.version import VERSION
from crawler.store.folder import Store
from crawler.store.ledger.migrations import FORMAT
from crawler.store.ledger.parts import replace_file
from crawler.store.warc.building import timestamp


class RunReport:
    def __init__(self, store: Store, stats: StatsCollector, profile: Profile, spider: str, job: str | None) -> None:
        self._store, self._stats, self._profile, self._spider, self._job = store, stats, profile, spider, job
        self._started = time.time()
        self.outcome: Literal["running", "finished", "stopped", "failed"] = "running"
        #: By reason and by kind. They are counted when the run ends.
        self.skipped, self.changes = Counter[str](), Counter[str]()
        #: What was last written.
        self.data: dict[str, Any] = {}

    def write(self, reason: str | None = None, error: str | None = None) -> None:
        stats = {str(key): value for key, value in self._stats.get_stats().items()}
        steps = {step: round(seconds, 3) for step, seconds in _below("sitemill/seconds/", stats).items()}
        self.data = {
            "format": FORMAT,
            "version": VERSION,
            "spider": self._spider,
            "job": self._job,
            "pid": os.getpid(),
            "profile": {"name": self._profile.name, **self._profile.describe()},
            "round": self._store.round,
            "resumed": self._store.resumed,
            "outcome": self.outcome,
            "ok": self.outcome == "finished",
            "reason": reason,
            "error": error,
            "started_at": timestamp(self._started),
            "updated_at": timestamp(),
            "counts": {
                "records": stats.get("sitemill/records", 0),
                "unchanged": stats.get("sitemill/unchanged", 0),
                "responses": stats.get("sitemill/responses", 0),
                "errors": stats.get("sitemill/errors", 0),
                "skipped": self.skipped.total(),
                **{change: self.changes[change] for change in ("new", "changed", "gone")},
            },
            "skipped": dict(self.skipped.most_common()),
            "warnings": dict(Counter(_below("sitemill/warnings/", stats)).most_common()),
            "timings": {"seconds": round(time.time() - self._started, 3), "steps": steps},
            "stats": dict(sorted(stats.items())),
        }
        # On a full disk the last report stays. It says "running", and the folder's lock says that this is not so.
        with suppress(OSError):
            replace_file(self._store.out / "run.json", [json.dumps(self.data, indent=2, default=str).encode(), b"\n"])


def _below(prefix: str, stats: dict[str, Any]) -> dict[str, Any]:
    return {key.removeprefix(prefix): value for key, value in stats.items() if key.startswith(prefix)}
