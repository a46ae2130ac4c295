"""``scrapy export OUT``"""

import argparse
import sys
from pathlib import Path

from crawler.commands.base import Command
from crawler.core.errors import SitemillError
from crawler.store.ledger import Ledger
from crawler.store.parts import replace_file
from crawler.store.reading import lines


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
        out = self.folder(args)
        Ledger(out).close()
        if opts.to is None:
            sys.stdout.buffer.writelines(lines(out))
            return
        if opts.to.exists():
            raise SitemillError(f"{opts.to} exists already")
        try:
            if opts.to.suffix.lower() == ".parquet":
                from crawler.tools.parquet import write_parquet

                write_parquet(out, opts.to)
            else:
                replace_file(opts.to, lines(out))
        except OSError as error:
            raise SitemillError(f"cannot write {opts.to}: {error.strerror or error}") from None
