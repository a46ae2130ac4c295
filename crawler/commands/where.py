"""``sitemill where OUT TEXT``"""

from __future__ import annotations

import argparse
import sys
from typing import TYPE_CHECKING

from scrapy.exceptions import UsageError

from crawler.commands.base import Command, printable
from crawler.core.errors import SitemillError
from crawler.store.records.writer import to_line

if TYPE_CHECKING:
    from crawler.tools.search.where import Hit


class Where(Command):
    takes_text = True

    def syntax(self) -> str:
        return "OUT TEXT [--json] [--all-versions]"

    def short_desc(self) -> str:
        return "Say where a text came from: the page, the time and the bytes in the archive"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--json", action="store_true", help="a line of JSON for each hit")
        parser.add_argument("--all-versions", action="store_true", help="also search what was replaced or is gone")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from crawler.store.search.index import Upkeep
        from crawler.tools.search.where import Search

        if len(args) < 2:
            raise UsageError("name an output folder and the text to find", print_help=False)
        out, count = self.folder(args[:1]), 0
        with self.progress("Indexing") as progress:
            search = Search(out, " ".join(args[1:]), upkeep := Upkeep(progress), earlier=opts.all_versions)
        for count, hit in enumerate(search, 1):
            sys.stdout.write(to_line(hit).decode() if opts.json else "\n" * (count > 1) + _described(hit))
        for notice in search.passages.notices("their ranges are those of whole sentences, and not in bytes"):
            self.warn(notice)
        for gap in upkeep.gaps():
            self.fail(gap)
        if not count:
            hint = "" if opts.all_versions else "; --all-versions searches the earlier ones too"
            raise SitemillError(f"no record in {out} has this text{hint}")


def _described(hit: Hit) -> str:
    warc, source, payload = hit["warc"], hit["source"], hit["bytes"]
    facts = {
        "text": " ".join(hit["text"].split()),
        "page": hit.get("page"),
        "fetched": f"{hit['fetched_at']}, in round {hit['round']}",
        "archive": warc and f"{warc['file']} at offset {warc['offset']}",
        "record": warc and warc["record_id"],
        "source": source and f"code points {source[0]} to {source[1]}",
        "payload": payload and f"bytes {payload[0]} to {payload[1]}, in {hit['encoding']}",
    }
    lines = [str(hit["url"]), *(f"  {name:<8} {value}" for name, value in facts.items() if value)]
    return "".join(f"{printable(line)}\n" for line in lines)
