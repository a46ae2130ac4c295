"""``sitemill teach OUT --examples FILE --to PROFILE``"""

from __future__ import annotations

import argparse
import shlex
import sys
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from scrapy.exceptions import UsageError

from crawler.commands.base import Command

if TYPE_CHECKING:
    from crawler.tools.rules.teach import Outcome

# Enough to see what they have in common.
_SHOWN = 5


class Teach(Command):
    def syntax(self) -> str:
        return "OUT --examples FILE --to PROFILE"

    def short_desc(self) -> str:
        return "Write a profile with rules that give the right text of a few pages"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--examples", type=Path, metavar="FILE", help='JSON lines of {"url", "text" or "marks"}')
        parser.add_argument("--to", type=Path, metavar="PROFILE", help="where to write the profile")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from crawler.tools.rules.teach import teach

        out = self.folder(args)
        if not opts.examples or not opts.to:
            raise UsageError("give --examples FILE and --to PROFILE", print_help=False)
        show_outcome(self, teach(out, opts.examples.expanduser(), opts.to.expanduser()))
        path, profile = shlex.quote(str(out)), shlex.quote(str(opts.to))
        print(f"Wrote {opts.to}. To apply it: sitemill mend {path} --with {profile}")


def show_outcome(command: Command, outcome: Outcome) -> None:
    """Say what was learned. An example that was left out makes the command fail, once it has done the rest."""
    from crawler.tools.rules.trial import excerpt

    for layout, rules in outcome.layouts:
        count = len(rules.keep) + len(rules.drop)
        print(f"Layout {rules.name}: pages {len(layout.urls):,}, examples {len(rules.examples)}, rules {count}")
    sample = f" (a sample of {outcome.pages:,})" if outcome.tried < outcome.pages else ""
    print(
        f"The rules change {outcome.changed:,} of {outcome.tried:,} pages{sample}: "
        f"{outcome.words_added:,} words are added and {outcome.words_removed:,} removed."
    )
    for (url, cause), texts in outcome.unmet.items():
        _warn(f"no rule mends {len(texts):,} of the blocks of {url}, since {cause}:", map(repr, map(excerpt, texts)))
    if gutted := [f"{url}: {before:,} words become {after:,}" for url, before, after in outcome.gutted]:
        advice = "If that is wrong, add one of them as an example:"
        _warn(f"the rules would gut {len(gutted):,} of the pages. {advice}", gutted)
    for fault in outcome.faults:
        command.fail(f"left out {fault}")


def _warn(message: str, lines: Iterable[str]) -> None:
    print(f"Warning: {message}", *islice(lines, _SHOWN), sep="\n  ", file=sys.stderr)
