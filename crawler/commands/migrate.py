"""``sitemill migrate OUT --to DIR``"""

import argparse
from collections import Counter
from contextlib import closing
from pathlib import Path

from scrapy.exceptions import UsageError

from crawler.commands.base import Command


class Migrate(Command):
    def syntax(self) -> str:
        return "OUT --to DIR [--rules FILE] [--template FILE] [--xhtml] [--dry-run] [--force]"

    def short_desc(self) -> str:
        return "Pour the pages' content into a new template"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        add = parser.add_argument
        add("--to", metavar="DIR", help="the folder of the new site")
        add("--rules", type=Path, metavar="FILE", help="default: OUT/layouts.toml if it exists, or else derived rules")
        add("--template", default="html", metavar="FILE", help="a Jinja file, or html (default), ssi or markdown")
        add("--xhtml", action="store_true", help="write XHTML")
        add("--dry-run", action="store_true", help="list what would be written, and write nothing")
        add("--force", action="store_true", help="write into a folder that has other files")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from crawler.tools.migration import rulesfile
        from crawler.tools.migration.discovery import find_groups
        from crawler.tools.migration.migration import Migration
        from crawler.tools.migration.paths import REPORT
        from crawler.tools.migration.site import Site
        from crawler.tools.migration.target import Target
        from crawler.tools.migration.templates import load_template

        out = self.folder(args)
        if not opts.to:
            raise UsageError("name a folder for the new site with --to", print_help=False)
        folder, file = Path(opts.to).expanduser(), (opts.rules or out / rulesfile.NAME).expanduser()
        # A mistake in it should not have to wait until all pages are grouped.
        load_template(opts.template)
        with closing(Site(out)) as site:
            target = Target(folder, out, site.origin.folder, force=opts.force, dry_run=opts.dry_run)
            rules = rulesfile.read_rules(file) if opts.rules or file.exists() else find_groups(site).rules
            outcome = Migration(site, rules, target, opts.template, xhtml=opts.xhtml).run()
        if site.origin.folder and not site.origin.folder.is_dir():
            print(f"{site.origin.folder} is gone, so its assets and includes are missing.")
        entries = outcome.entries
        for entry in entries:
            notes = "".join(f"  [{': '.join(filter(None, note))}]" for note in entry.review)
            if notes or opts.dry_run:
                print("".join(filter(str.isprintable, f"{entry.old} -> {entry.new or 'nothing'}{notes}")))
        methods = Counter(entry.method for entry in entries)
        print(
            f"Pages: {methods['rules']} by rules, {methods['content-step']} by the content step, "
            f"{sum(bool(entry.review) for entry in entries)} to review. Assets: {outcome.assets}. "
            f"Redirects: {len(outcome.redirects)}. References to missing files: {sum(len(e.missing) for e in entries)}."
        )
        print("Nothing was written." if opts.dry_run else f"Check it in {folder / REPORT / 'index.html'}")
        if methods[None]:
            self.fail(f"{methods[None]} of the pages could not be read: run sitemill verify")
