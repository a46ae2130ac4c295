"""``sitemill distill URL|FILE|-``"""

import argparse
import sys

from scrapy.exceptions import UsageError

from crawler.commands.base import Command, add_profile
from crawler.core.errors import SitemillError
from crawler.core.render.articles import join_records
from crawler.store.records.writer import to_line
from crawler.tools.distilling import distill_named
from crawler.tools.views import VIEWS

# Nearly every single page has the first, and the second seldom spoils a text.
_USUAL = ("no-sibling", "encoding-guessed")
_REMEDIES = {"needs-javascript": ("render", "auto"), "needs-ocr": ("ocr", "eng")}


class Distill(Command):
    fetches = True

    def syntax(self) -> str:
        return "URL|FILE|- [--sibling URL|FILE|auto]... [--profile NAME|FILE] [--as FORM]"

    def short_desc(self) -> str:
        return "Extract one page or document"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        add = parser.add_argument
        add(
            "--sibling",
            action="append",
            default=[],
            metavar="URL|FILE|auto",
            help="another page of the same site; auto finds some",
        )
        add(
            "-a",
            dest="arguments",
            action="append",
            default=[],
            metavar="NAME=VALUE",
            help="url=URL, render=auto|always, ocr=LANGUAGES",
        )
        add_profile(add, "arguments", "text, default, full, verbatim or your own")
        add("--as", dest="view", choices=VIEWS, help="what to print (default: text)")
        add("--like", action="append", default=[], metavar="VALUE", help="only the groups that hold such a value")
        add("--explain", metavar="TOPICS", help="extraction, visibility, pagination, timing, or all")
        add("--join", action="store_true", help="follow the next pages of a split article, and print it as one")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        assert self.settings is not None
        if len(args) != 1:
            raise UsageError("name one URL or file, or - for standard input", print_help=False)
        arguments = {name: value for name, _, value in (argument.partition("=") for argument in opts.arguments)}
        if extra := arguments.keys() - {"ocr", "profile", "render", "url"}:
            raise SitemillError(f"unknown argument {min(extra)!r}; there are: ocr, profile, render, url")
        view = VIEWS[name := opts.view or ("groups" if opts.like else "text")]
        if opts.join and name not in ("text", "markdown", "html", "json"):
            raise SitemillError("--join works with --as text, markdown, html and json")
        topics = [topic.strip() for topic in opts.explain.split(",")] if opts.explain else []
        paginated = opts.join or not {"pagination", "all"}.isdisjoint(topics)
        profile = view.profile(arguments.get("profile", "default"), opts.like, ["pagination"] if paginated else [])

        names, render, ocr = [args[0], *opts.sibling], arguments.get("render", "never"), arguments.get("ocr", "")
        pages = distill_named(
            profile, names, arguments.get("url"), self.settings, join=opts.join, render=render, ocr=ocr
        )
        for warning in (warning for warning in pages[0].get("warnings", ()) if warning not in _USUAL):
            option, value = _REMEDIES.get(warning, ("", ""))
            advice = f"; add -a {option}={value}" if option and option not in arguments else ""
            self.warn(f"warning: {warning}{advice}")
        if self.settings.getbool("SITEMILL_TIMINGS"):
            pages[0]["timings"] = pages[0].timings
        if topics:
            from crawler.tools.explain import explain

            # Asked for both, the explanation stays out of the output that a program reads.
            print(explain(pages[0], topics), file=sys.stderr if opts.view else sys.stdout)
        if opts.join:
            article = join_records([page.to_dict() for page in pages])
            print(to_line(article).decode().rstrip() if name == "json" else article[name])
        elif opts.view or not topics:
            print(view.show(pages[0], profile))
