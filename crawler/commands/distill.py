"""``scrapy distill URL|FILE|-``"""

from __future__ import annotations

import argparse
import asyncio
import re
import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from scrapy.exceptions import DropItem, UsageError

from crawler.commands.base import Command
from crawler.core.distiller import run_profile
from crawler.core.errors import SitemillError
from crawler.core.extract.articles import join_records
from crawler.core.extract.media import media_of
from crawler.core.page import Page
from crawler.core.profiles.profile import Profile, load_profile
from crawler.store.archived import MAX_SIZE
from crawler.store.http import decompress
from crawler.store.records import to_line
from crawler.tools.views import VIEWS

if TYPE_CHECKING:
    from crawler.crawl.fetching import Fetch

_URL = re.compile(r"https?://", re.I)
# A "next" link that never ends is a listing, and not an article.
_MAX_PARTS = 50


class Distill(Command):
    def syntax(self) -> str:
        return "URL|FILE|- [--sibling URL|FILE]... [-a profile=NAME|FILE] [--as FORM]"

    def short_desc(self) -> str:
        return "Extract one page"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        add = parser.add_argument
        add("--sibling", action="append", default=[], metavar="URL|FILE", help="another page of the same site")
        add(
            "-a", dest="arguments", action="append", default=[], metavar="NAME=VALUE", help="profile=NAME|FILE, url=URL"
        )
        add("--as", dest="view", choices=VIEWS, help="what to print (default: text)")
        add("--like", action="append", default=[], metavar="VALUE", help="only the groups that hold such a value")
        add("--explain", metavar="TOPICS", help="extraction, visibility, pagination, timing, or all")
        add("--join", action="store_true", help="follow the next pages of a split article, and print it as one")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        assert self.settings is not None
        if len(args) != 1:
            raise UsageError("name one URL or file, or - for standard input", print_help=False)
        arguments = {name: value for name, _, value in (argument.partition("=") for argument in opts.arguments)}
        if extra := arguments.keys() - {"profile", "url"}:
            raise SitemillError(f"unknown argument {min(extra)!r}; there are: profile, url")
        view = VIEWS[name := opts.view or ("groups" if opts.like else "text")]
        if opts.join and name not in ("text", "markdown", "html", "json"):
            raise SitemillError("--join works with --as text, markdown, html and json")
        topics = [topic.strip() for topic in opts.explain.split(",")] if opts.explain else []
        paginated = opts.join or not {"pagination", "all"}.isdisjoint(topics)
        steps = (*view.steps, *(["groups"] if opts.like else []), *(["pagination"] if paginated else []))
        options = {"groups": {"like": opts.like}} if opts.like else {}
        profile = load_profile(arguments.get("profile", "default"), steps, options)

        work = partial(_distill, profile, [args[0], *opts.sibling], arguments.get("url"), opts.join)
        online = opts.join or any(map(_URL.match, [args[0], *opts.sibling]))
        try:
            if online:
                from crawler.crawl.fetching import with_network

                pages = with_network(self.settings, work)
            else:
                pages = asyncio.run(work(None))
        except DropItem as drop:
            raise SitemillError(f"a step dropped the page: {drop}") from None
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


async def _distill(profile: Profile, names: list[str], url: str | None, join: bool, fetch: Fetch | None) -> list[Page]:
    page, *siblings = [await fetch(name, None) if fetch and _URL.match(name) else _read(name) for name in names]
    if url:
        page.url = page["url"] = url
    pages = [run_profile(profile, page, siblings)]
    while join and fetch and len(pages) < _MAX_PARTS:
        following = pages[-1]["pagination"]["next"]
        if not following or not _URL.match(following) or following in [part.url for part in pages]:
            break
        pages.append(run_profile(profile, await fetch(following, page), siblings))
    return pages


def _read(name: str) -> Page:
    try:
        body = sys.stdin.buffer.read() if name == "-" else Path(name).expanduser().read_bytes()
    except OSError as error:
        hint = "; a URL starts with http:// or https://" if isinstance(error, FileNotFoundError) else ""
        raise SitemillError(f"cannot read {name}: {error.strerror}{hint}") from None
    body = decompress(body, "gzip", max(MAX_SIZE, len(body)))
    if media_of("text/html", body) == "other":
        raise SitemillError(f"{name} is not an HTML page")
    return Page(body, None if name == "-" else Path(name).expanduser().resolve().as_uri())
