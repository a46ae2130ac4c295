"""``sitemill mend OUT --examples FILE``"""

import argparse
import os
import re
import subprocess
import sys
from itertools import count
from pathlib import Path

from scrapy.exceptions import UsageError

from crawler.commands.base import Command
from crawler.commands.report import SAMPLE, TRIED
from crawler.commands.teach import show_outcome
from crawler.core.errors import SitemillError
from crawler.crawl.options import worker_count


class Mend(Command):
    def syntax(self) -> str:
        return "OUT --examples FILE | --with PROFILE [-a NAME=VALUE]..."

    def short_desc(self) -> str:
        return "Extract a folder again with corrections, into a new one, and report what changed"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        add = parser.add_argument
        add("--examples", type=Path, metavar="FILE", help="teach these examples first")
        add("--with", dest="corrected", metavar="PROFILE", help="extract with this profile")
        add("-a", dest="arguments", action="append", default=[], metavar="NAME=VALUE", help="as for crawl warc")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from crawler.store.ledger.database import Ledger
        from crawler.tools.report.writing import FOLDER, INDEX, write_report
        from crawler.tools.rules.teach import teach

        out = self.folder(args).resolve()
        if bool(opts.examples) == bool(opts.corrected):
            raise UsageError("give either --examples FILE or --with PROFILE", print_help=False)
        if any(argument.partition("=")[0] in ("path", "profile", "out") for argument in opts.arguments):
            raise UsageError("mend chooses path, profile and out itself", print_help=False)
        Ledger(out).close()
        new = _free_beside(out)
        profile = opts.corrected or Path(f"{new}.toml")
        if opts.examples:
            show_outcome(self, outcome := teach(out, opts.examples.expanduser(), profile))
            if not outcome.changed:
                profile.unlink()
                raise SitemillError("no page would change, so nothing was written")
            print(f"Wrote {profile}", flush=True)
        crawl = [sys.executable, "-m", "crawler", "crawl", "warc", *(f"--set={setting}" for setting in opts.set)]
        for argument in (*opts.arguments, f"path={out}", f"profile={profile}", f"out={new}"):
            crawl += ["-a", argument]
        if subprocess.run(crawl, check=False).returncode:
            raise SitemillError("the pages could not be extracted again, so there are no changes to show")
        written = write_report(new, SAMPLE, against=out, tried=TRIED, workers=worker_count(self.settings))
        print(new / FOLDER / INDEX, flush=True)
        for notice in written.notices:
            self.warn(notice)


def _free_beside(out: Path) -> Path:
    """Name a folder that is not there, and whose profile is not. The one after ``x-mended`` is ``x-mended-2``."""
    stem = re.sub(r"-mended(-\d+)?$", "", str(out))
    names = (f"{stem}-mended" + (f"-{number}" if number > 1 else "") for number in count(1))
    return Path(next(name for name in names if not os.path.lexists(name) and not os.path.lexists(f"{name}.toml")))
