"""``sitemill export OUT``"""

import argparse
import re
from pathlib import Path

from crawler.commands.base import Command
from crawler.core.errors import SitemillError, unknown
from crawler.crawl.frontier.scope import Patterns
from crawler.crawl.options import language_codes, number
from crawler.tools.export.exporting import FORMS, Request, export
from crawler.tools.export.selection import PAGE_TYPES, Filters


class Export(Command):
    def syntax(self) -> str:
        return "OUT [--to PATH] [--as pages|chunks|markdown|text] [--since ROUND] [filters]"

    def short_desc(self) -> str:
        return "Write the pages, or what has changed, as records, chunks, files or a WACZ"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        add = parser.add_argument
        add("--to", metavar="PATH", help=".jsonl, .parquet, .csv, .wacz or a folder; also s3://… (default: stdout)")
        add("--as", dest="form", choices=FORMS, default="pages", help="what to write (default: pages)")
        add("--since", metavar="ROUND", help="only the upserts and deletions after this round")
        add("--keys", action="append", metavar="K,…", help="only these keys, such as url,text,metadata.published")
        add("--size", metavar="N", help="the most that a chunk has (default: 1000 characters, or 256 tokens)")
        add("--tokenizer", type=Path, metavar="FILE", help="count in the tokens of this tokenizer.json")
        add = parser.add_argument_group("Filters").add_argument
        add("--type", action="append", metavar="T,…", help=", ".join(PAGE_TYPES))
        add("--language", action="append", metavar="L,…", help="such as en,de")
        add("--min-words", default="0", metavar="N", help="only pages with at least so many words")
        add("--no-duplicates", action="store_true", help="leave out pages that repeat another")
        add("--include", action="append", metavar="RE", help="only pages whose URL has a match")
        add("--exclude", action="append", metavar="RE", help="no page whose URL has a match")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        types = tuple(name.lower() for name in _listed("--type", opts.type))
        if wrong := [name for name in types if name not in PAGE_TYPES]:
            raise unknown("page type", wrong[0], PAGE_TYPES)
        languages = language_codes(list(_listed("--language", opts.language)))
        min_words = number("--min-words", opts.min_words, int)
        patterns = Patterns.read(",".join(opts.include or ()), ",".join(opts.exclude or ()))
        since, size = (
            None if (v := vars(opts)[name]) is None else number(f"--{name}", v, int) for name in ("since", "size")
        )
        if size == 0:
            raise SitemillError("--size must be at least 1")
        filters = Filters(types, languages, min_words, opts.no_duplicates, patterns)
        request = Request(opts.to, opts.form, since, filters, _listed("--keys", opts.keys), size, opts.tokenizer)
        for notice in export(self.folder(args), request):
            self.warn(notice)


def _listed(option: str, values: list[str] | None) -> tuple[str, ...]:
    words = tuple(dict.fromkeys(re.findall(r"[^\s,;]+", ",".join(values or ()))))
    if values and not words:
        raise SitemillError(f"{option} names nothing")
    return words
