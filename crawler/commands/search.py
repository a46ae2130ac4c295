"""``sitemill search OUT QUERY``"""

from __future__ import annotations

import argparse
import sys
from typing import TYPE_CHECKING

from scrapy.exceptions import UsageError

from crawler.commands.base import Command, printable
from crawler.store.records.writer import to_line

if TYPE_CHECKING:
    from crawler.store.search.chunks import Row
    from crawler.tools.search.searching import Results

HITS = 10


class Search(Command):
    takes_text = True

    def syntax(self) -> str:
        return "OUT QUERY [--json] [--limit N]"

    def short_desc(self) -> str:
        return "Find the passages that best answer a question or some words"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--json", action="store_true", help="a line of JSON for each hit: a chunk, and its score")
        parser.add_argument("--limit", type=int, default=HITS, metavar="N", help=f"the most hits (default: {HITS})")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from crawler.store.search.index import Upkeep
        from crawler.tools.search.searching import search

        if len(args) < 2:
            raise UsageError("name an output folder and what to search for", print_help=False)
        if opts.limit < 1:
            raise UsageError(f"--limit must be 1 or more, not {opts.limit}", print_help=False)
        out = self.folder(args[:1])
        with self.progress("Indexing") as progress:
            results = search([out], " ".join(args[1:]), opts.limit, upkeep := Upkeep(progress))
        for number, hit in enumerate(results.hits):
            sys.stdout.write(to_line(hit).decode() if opts.json else "\n" * bool(number) + _described(hit, results))
        for notice in results.notices if results.hits else [f"nothing in {out} matches"]:
            self.warn(notice)
        for gap in upkeep.gaps():
            self.fail(gap)


def _described(hit: Row, results: Results) -> str:
    text, ranges = results.excerpt(hit)
    text, (opening, closing) = printable(text), ("\x1b[1m", "\x1b[0m") if sys.stdout.isatty() else ("**", "**")
    for start, end in reversed(ranges):
        text = f"{text[:start]}{opening}{text[start:end]}{closing}{text[end:]}"
    return f"{printable(' > '.join(hit['headings']) or 'Untitled')}\n  {printable(hit['url'])}\n  {text}\n"
