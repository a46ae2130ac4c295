"""``scrapy report OUT``"""

import argparse

from scrapy.exceptions import UsageError

from crawler.commands.base import Command

# More than anyone looks at in one sitting, and written in seconds.
SAMPLE = 100


class Report(Command):
    def syntax(self) -> str:
        return "OUT [--sample N] [--page URL]..."

    def short_desc(self) -> str:
        return "Write pages that show what a crawl did, and what it kept of each page"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        add = parser.add_argument
        add("--sample", type=int, metavar="N", help=f"how many pages get an inspector (default: {SAMPLE})")
        add("--page", action="append", default=[], metavar="URL", help="add this page's inspector to the report")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from crawler.tools.report.writing import FOLDER, INDEX, add_pages, write_report

        out = self.folder(args)
        if opts.sample is not None and opts.sample < 0:
            raise UsageError(f"--sample must be 0 or more, not {opts.sample}", print_help=False)
        index = out / FOLDER / INDEX
        if opts.page and opts.sample is None and index.is_file():
            written = add_pages(out, opts.page)
        else:
            written = [index, *write_report(out, SAMPLE if opts.sample is None else opts.sample, opts.page)]
        print(*(path.absolute() for path in written), sep="\n")
