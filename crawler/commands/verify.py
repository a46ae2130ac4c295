"""``sitemill verify OUT``"""

import argparse

from crawler.commands.base import Command
from crawler.core.errors import SitemillError
from crawler.store.folder import in_use
from crawler.store.maintenance.verification import Verification


class Verify(Command):
    def syntax(self) -> str:
        return "OUT"

    def short_desc(self) -> str:
        return "Check archives, records and ledger against each other"

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        out = self.folder(args)
        if out.is_dir() and in_use(out):
            raise SitemillError(f"{out} is in use by another process: verify it when that has ended")
        verification, faults = Verification(out), 0
        for fault in verification:
            faults += 1
            print(fault)
        for note in verification.notes:
            print(note)
        if faults:
            raise SitemillError(f"{out} is damaged: {faults} {'fault' if faults == 1 else 'faults'}")
        counts = ", ".join(f"{verification.counts[name]:,} {name}" for name in ("files", "archived records", "records"))
        print(f"{out} is whole: {counts}")
