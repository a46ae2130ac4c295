"""``sitemill export OUT``"""

import argparse

from crawler.commands.base import Command
from crawler.tools.export.filters import PAGE_TYPES
from crawler.tools.export.request import FORMS, OPTIONS, Request


class Export(Command):
    def syntax(self) -> str:
        return "OUT [--to PATH] [--as FORM] [--sync FILE] [filters]"

    def short_desc(self) -> str:
        return "Write the pages, or what has changed, as records, chunks, products, posts or files"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        add = parser.add_argument
        add("--to", metavar="PATH", help=".jsonl, .parquet, .csv, .xlsx, .wacz, a folder or s3://… (default: stdout)")
        add("--as", dest="form", choices=FORMS, default="pages", help="what to write (default: pages)")
        add("--sync", metavar="FILE", help="only the upserts and deletions since the export that last wrote this file")
        add("--since", metavar="ROUND", help="only the upserts and deletions after this round")
        add("--keys", action="append", metavar="K,…", help="only these keys, such as url,text,metadata.published")
        add("--size", metavar="N", help="the most that a chunk has (default: 1000 characters, or 256 tokens)")
        add("--tokenizer", metavar="FILE", help="count in the tokens of this tokenizer.json")
        add = parser.add_argument_group("Filters").add_argument
        add("--type", action="append", metavar="T,…", help=", ".join(PAGE_TYPES))
        add("--language", action="append", metavar="L,…", help="such as en,de")
        add("--min-words", metavar="N", help="only pages with at least so many words")
        add("--min-confidence", metavar="X", help="only pages with at least this confidence, from 0 to 1")
        add("--no-warnings", action="store_true", help="leave out pages that have a warning")
        add("--published", metavar="FROM..TO", help="such as 2024-03-01..2024-06, 2024.. or 2024")
        add("--no-duplicates", action="store_true", help="leave out pages that repeat another")
        add("--include", action="append", metavar="RE", help="only pages whose URL has a match")
        add("--exclude", action="append", metavar="RE", help="no page whose URL has a match")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from crawler.tools.export.exporting import export

        request = Request.read(opts.to, opts.form, {name: getattr(opts, name) for name in OPTIONS})
        for notice in export(self.folder(args), request):
            self.warn(notice)
