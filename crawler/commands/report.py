"""``sitemill report OUT``"""

import argparse
from pathlib import Path

from scrapy.exceptions import UsageError

from crawler.commands.base import Command
from crawler.crawl.options import worker_count

# More than anyone looks at in one sitting, and written in seconds.
SAMPLE = 100
# So many pages take about half a minute.
TRIED = 1000


class Report(Command):
    def syntax(self) -> str:
        return "OUT [--sample N] [--page URL]... [--against OLD] [--try-on N]"

    def short_desc(self) -> str:
        return "Write pages that show what a crawl did, and what it kept of each page"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        add = parser.add_argument
        add("--sample", type=int, metavar="N", help=f"how many pages get an inspector (default: {SAMPLE})")
        add("--page", action="append", default=[], metavar="URL", help="add this page's inspector to the report")
        add("--against", type=Path, metavar="OLD", help="show what has changed since this output folder")
        add("--try-on", type=int, default=TRIED, metavar="N", help=f"try offers on so many pages (default: {TRIED})")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from crawler.tools.report.writing import FOLDER, INDEX, add_pages, write_report

        out = self.folder(args)
        for option, number in ("--sample", opts.sample), ("--try-on", opts.try_on):
            if number is not None and number < 0:
                raise UsageError(f"{option} must be 0 or more, not {number}", print_help=False)
        index, workers = out / FOLDER / INDEX, worker_count(self.settings)
        if opts.page and opts.sample is None and not opts.against and index.is_file():
            print(*(path.absolute() for path in add_pages(out, opts.page, opts.try_on, workers)), sep="\n")
            return
        sample, against = SAMPLE if opts.sample is None else opts.sample, opts.against and opts.against.expanduser()
        written = write_report(out, sample, opts.page, against, opts.try_on, workers)
        print(*(path.absolute() for path in (index, *written.pages)), sep="\n")
        for notice in written.notices:
            self.warn(notice)
