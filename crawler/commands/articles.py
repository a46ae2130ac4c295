"""``sitemill articles OUT``: writes a crawl's records with the pages of each split article joined."""

import argparse
import sys

from crawler.commands.base import Command
from crawler.core.render.articles import join_records
from crawler.store.records.reader import records
from crawler.store.records.writer import to_line
from crawler.tools.articles import series


class Articles(Command):
    def syntax(self) -> str:
        return "OUT"

    def short_desc(self) -> str:
        return "Write a crawl's documents as JSON lines, with split articles joined"

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        for pages in series(records(self.folder(args))):
            sys.stdout.write(to_line(join_records(pages)).decode())
