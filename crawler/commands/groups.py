"""``sitemill groups OUT --to DIR``"""

import argparse
from contextlib import closing
from pathlib import Path

from scrapy.exceptions import UsageError

from crawler.commands.base import Command
from crawler.core.errors import SitemillError
from crawler.store.ledger.database import Ledger
from crawler.store.records.reader import records


class Groups(Command):
    def syntax(self) -> str:
        return "OUT --to DIR"

    def short_desc(self) -> str:
        return "Write the lists in the content as CSV, one file for each kind on a site"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--to", type=Path, metavar="DIR", help="a new or empty folder")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from crawler.tools.analysis.sheets import write_sheets

        out = self.folder(args)
        if opts.to is None:
            raise UsageError("name a folder for the files with --to", print_help=False)
        folder = opts.to.expanduser()
        with closing(Ledger(out)) as ledger:
            options = (ledger.fact("profile") or {}).get("options", {}).get("groups", {})
        try:
            if folder.exists() and any(folder.iterdir()):
                raise SitemillError(f"{folder} is not empty")
            sheets = write_sheets(lambda: records(out), folder, are_chosen=bool(options.get("like")))
        except OSError as error:
            raise SitemillError(f"cannot write to {folder}: {error.strerror}") from None
        for sheet in sheets:
            print(f"{folder / sheet.name}: {sheet.rows} row{'s' * (sheet.rows != 1)}")
        if not sheets:
            self.warn(f"no page of {out} has a list in its content")
