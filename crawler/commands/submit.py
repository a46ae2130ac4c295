"""``scrapy submit FILE [JOB…]``"""

import argparse
import shlex
from pathlib import Path

from scrapy.exceptions import UsageError

from crawler.commands.base import Command
from crawler.core.profiles.reading import unknown
from crawler.tools.schedules.reading import read_jobs
from crawler.tools.schedules.servers import ServerError


class Submit(Command):
    def syntax(self) -> str:
        return "FILE [JOB…] [--server NAME]"

    def short_desc(self) -> str:
        return "Submit a schedule's jobs to their scrapyd servers"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--server", action="append", metavar="NAME", help="submit only this server's shards")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from crawler.tools.schedules.orders import order_for
        from crawler.tools.schedules.shards import shards_of
        from crawler.tools.schedules.states import state_of

        if not args:
            raise UsageError("name a schedule file", print_help=False)
        jobs = read_jobs(Path(args[0]).expanduser(), args[1:])
        known = {server.name for job in jobs for server in job.servers}
        for name in set(opts.server or ()) - known:
            raise unknown("server", name, sorted(known))
        shards = [shard for job in jobs for shard in shards_of(job) if shard.server.name in (opts.server or known)]
        # All is checked before anything is sent.
        for shard, order in [(shard, order_for(shard)) for shard in shards]:
            try:
                if (state := state_of(shard)).name == "down":
                    raise ServerError(state.detail)
                if state.busy:
                    print(f"{shard}: skipped, because {state.job} is still {state.name}")
                else:
                    shard.server.schedule(order)
                    print(f"{shard}: submitted as {dict(order)['jobid']}, with the output in {shard.out}")
            except ServerError as error:
                again = shlex.join(["sitemill", "submit", args[0], shard.job.name, "--server", shard.server.name])
                self.fail(f"{shard}: {error}; to try again, run: {again}")
        if not shards:
            print("Nothing to submit: no site falls to that server.")
