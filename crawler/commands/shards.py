"""``sitemill shards FILE [JOB…]``"""

import argparse
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from scrapy.exceptions import UsageError

from crawler.commands.base import Command
from crawler.tools.scrapyd.schedule import read_jobs


class Shards(Command):
    def syntax(self) -> str:
        return "FILE [JOB…]"

    def short_desc(self) -> str:
        return "Show the state of a schedule's jobs on each server"

    def long_desc(self) -> str:
        return f"{self.short_desc()}. Exits with 1 if a server is down, or a last run did not finish."

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from crawler.tools.scrapyd.shards import shards_of
        from crawler.tools.scrapyd.states import state_of

        if not args:
            raise UsageError("name a schedule file", print_help=False)
        shards = [shard for job in read_jobs(Path(args[0]).expanduser(), args[1:]) for shard in shards_of(job)]
        with ThreadPoolExecutor() as threads:
            states = list(threads.map(state_of, shards))
        rows = [("JOB", "SERVER", "SITES", "STATE", "RUN", "")] + [
            (shard.job.name, shard.server.name, str(shard.sites), state.name, state.job or "-", state.detail)
            for shard, state in zip(shards, states, strict=True)
        ]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        for row in rows:
            print("  ".join(map(str.ljust, row, widths)).rstrip())
        self.exitcode = int(any(state.troubled for state in states))
