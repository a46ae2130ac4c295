"""``sitemill submit FILE [JOB…]``"""

import argparse
import shlex
from pathlib import Path

from scrapy.exceptions import UsageError

from crawler.commands.base import Command
from crawler.tools.scrapyd.schedule import read_jobs
from crawler.tools.scrapyd.servers import ServerError


class Submit(Command):
    def syntax(self) -> str:
        return "FILE [JOB…] [--server NAME]"

    def short_desc(self) -> str:
        return "Submit a schedule's jobs to their scrapyd servers"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--server", action="append", metavar="NAME", help="submit only this server's shards")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from crawler.tools.scrapyd.submission import prepare, submit

        if not args:
            raise UsageError("name a schedule file", print_help=False)
        orders = prepare(read_jobs(Path(args[0]).expanduser(), args[1:]), opts.server or ())
        for shard, order in orders:
            try:
                print(f"{shard}: {submit(shard, order)}")
            except ServerError as error:
                again = shlex.join(["sitemill", "submit", args[0], shard.job.name, "--server", shard.server.name])
                self.fail(f"{shard}: {error}; to try again, run: {again}")
        if not orders:
            print("Nothing to submit: no site falls to that server.")
