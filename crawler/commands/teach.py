"""``sitemill teach OUT --examples FILE --to PROFILE``"""

import argparse
import shlex
import sys
from pathlib import Path

from scrapy.exceptions import UsageError

from crawler.commands.base import Command

# Enough to see what they have in common.
_GUTTED_SHOWN = 5


class Teach(Command):
    def syntax(self) -> str:
        return "OUT --examples FILE --to PROFILE"

    def short_desc(self) -> str:
        return "Write a profile with rules that give the right text of a few pages"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--examples", type=Path, metavar="FILE", help='JSON lines of {"url", "text"}')
        parser.add_argument("--to", type=Path, metavar="PROFILE", help="where to write the profile")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from crawler.tools.rules.teach import teach

        out = self.folder(args)
        if not opts.examples or not opts.to:
            raise UsageError("give --examples FILE and --to PROFILE", print_help=False)
        taught, effect = teach(out, opts.examples.expanduser(), opts.to.expanduser())
        for layout, rules in taught:
            count = len(rules.keep) + len(rules.drop)
            print(f"Layout {layout.name}: pages {len(layout.urls):,}, examples {len(rules.examples)}, rules {count}")
        tried = f"{effect.tried:,} pages" + (f" (a sample of {effect.pages:,})" if effect.tried < effect.pages else "")
        print(
            f"The rules change {effect.changed:,} of {tried}: "
            f"{effect.words_added:,} words are added and {effect.words_removed:,} removed."
        )
        for url, wrong in effect.unmet:
            _warn(f"no rule gets all of {url} right: {wrong:,} words differ from its example")
        if effect.gutted:
            lines = [f"  {url}: {before:,} words become {after:,}" for url, before, after in effect.gutted]
            heading = (
                f"the rules would gut {len(lines):,} of the pages. If that is wrong, add one of them as an example:"
            )
            _warn("\n".join([heading, *lines[:_GUTTED_SHOWN]]))
        path, profile = shlex.quote(str(out)), shlex.quote(str(opts.to))
        print(f"Wrote {opts.to}. To apply it: sitemill crawl warc -a path={path} -a profile={profile} -a out=NEW")


def _warn(message: str) -> None:
    print(f"Warning: {message}", file=sys.stderr)
