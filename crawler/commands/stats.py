"""``sitemill stats OUT``"""

from __future__ import annotations

import argparse
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

from crawler.commands.base import Command, printable
from crawler.store.records.writer import to_line

if TYPE_CHECKING:
    from crawler.tools.analysis.health import Row


class Stats(Command):
    def syntax(self) -> str:
        return "OUT [--layouts] [--json]"

    def short_desc(self) -> str:
        return "Show how each site came out, the most doubtful first, with what to try"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--layouts", action="store_true", help="a row for each layout of each site")
        parser.add_argument("--json", action="store_true", help="a line of JSON for each row")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from crawler.tools.analysis.health import health_of

        if not (rows := health_of(out := self.folder(args), by_layout=opts.layouts)):
            self.warn(f"{out} has no page")
        elif opts.json:
            sys.stdout.writelines(to_line(row).decode() for row in rows)
        else:
            sys.stdout.writelines(f"{printable(line)}\n" for line in _table(rows))


def _table(rows: list[Row]) -> Iterator[str]:
    from crawler.tools.analysis.health import cells

    table = [{name: name for name in cells(rows[0])}, *map(cells, rows)]
    widths = {name: max(len(line[name]) for line in table) for name in table[0]}
    for row, line in zip([{}, *rows], table, strict=True):
        yield "  ".join(f"{line[name]:{'<' if name in ('Site', 'Layout') else '>'}{widths[name]}}" for name in line)
        if row.get("reason"):
            yield f"    Why: {row['reason']}"
            yield f"    Try: {row['advice']}"
