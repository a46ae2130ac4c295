"""``scrapy export OUT``"""

import argparse
from pathlib import Path

from crawler.commands.base import Command
from crawler.tools.export import export


class Export(Command):
    def syntax(self) -> str:
        return "OUT [--to FILE]"

    def short_desc(self) -> str:
        return "Write the latest version of each page, as JSONL or Parquet"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument(
            "--to", type=Path, metavar="FILE", help="a .jsonl or .parquet file (default: standard output)"
        )

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        export(self.folder(args), opts.to)
