"""``sitemill merge OUT… --to DIR``"""

import argparse
from pathlib import Path

from scrapy.exceptions import UsageError

from crawler.commands.base import Command


class Merge(Command):
    def syntax(self) -> str:
        return "OUT… --to DIR"

    def short_desc(self) -> str:
        return "Merge output folders, such as the shards of a job, into a new one"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--to", type=Path, metavar="DIR", required=True, help="the folder to make")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from crawler.store.maintenance.merging import merge

        if not args:
            raise UsageError("name the output folders", print_help=False)
        report = merge([Path(arg).expanduser() for arg in args], opts.to.expanduser())
        print(f"{report['counts']['records']:,} records merged into {opts.to}")
        for shard in report["merged"]:
            if not shard["finished"]:
                print(f"{shard['out']} has not finished: what it has left is listed as skipped")
