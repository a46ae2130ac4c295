"""``sitemill sentences OUT``"""

import argparse
import sys
from itertools import chain

from crawler.commands.base import Command
from crawler.core.errors import SitemillError
from crawler.store.records.reader import records
from crawler.store.records.sentence_stream import SentenceStream


class Sentences(Command):
    def syntax(self) -> str:
        return "OUT [--plain] [--blocks]"

    def short_desc(self) -> str:
        return "Write the sentence stream to standard output"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--plain", action="store_true", help="text with no XML, and an empty line after each page")
        parser.add_argument("--blocks", action="store_true", help="whole blocks, with an <IGNORE> line between two")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        out = self.folder(args)
        stream, found = SentenceStream(opts.plain, opts.blocks), records(out)
        first = [record for record in [next(found, None)] if record]
        if first and ("blocks" if opts.blocks else "sentences") not in first[0]:
            raise SitemillError(f"{out} was written with no sentences step: use --blocks, or another profile")
        sys.stdout.write(stream.opening)
        sys.stdout.writelines(map(stream.document, chain(first, found)))
        sys.stdout.write(stream.closing)
