"""``sitemill rebuild OUT``"""

import argparse

from crawler.commands.base import Command
from crawler.core.errors import SitemillError


class Rebuild(Command):
    def syntax(self) -> str:
        return "OUT"

    def short_desc(self) -> str:
        return "Rebuild the ledger of a folder that has lost files, from those that are left"

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from crawler.store.maintenance.rebuilding import rebuild

        out = self.folder(args)
        try:
            counts = rebuild(out)
        except OSError as error:
            raise SitemillError(f"cannot rebuild {error.filename or out}: {error.strerror}") from None
        unarchived = f", {counts['unarchived']:,} of them with no archived response" if counts["unarchived"] else ""
        print(f"{out} has {counts['kept']:,} pages{unarchived}. The next crawl into it writes what is missing.")
