"""``sitemill map URL…``"""

import argparse
import asyncio
import sys
from collections.abc import Iterator
from functools import partial
from typing import Any

from scrapy.exceptions import UsageError

from crawler.commands.base import Command, printable
from crawler.core.errors import PageError
from crawler.crawl.fetching import Fetcher, with_network
from crawler.crawl.frontier.seeds import Seed, read_seeds
from crawler.store.records.writer import to_line

# At a request a second, the answer then comes within twenty.
PAGES = 8
_SITES_AT_ONCE = 16


class Map(Command):
    fetches = True

    def syntax(self) -> str:
        return "URL… [--pages N] [--json]"

    def short_desc(self) -> str:
        return "Show what a crawl would meet: a site's folders, versions and languages"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        add = parser.add_argument
        add(
            "--pages",
            type=int,
            default=PAGES,
            metavar="N",
            help=f"the most pages and sitemaps to read (default: {PAGES})",
        )
        add("--json", action="store_true", help="a line of JSON for each URL")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        assert self.settings is not None
        if not args:
            raise UsageError("name a site, as in: sitemill map https://example.org/", print_help=False)
        if opts.pages < 1:
            raise UsageError(f"--pages must be 1 or more, not {opts.pages}", print_help=False)
        seeds = read_seeds(" ".join(args))
        with_network(self.settings, partial(self._map, seeds, opts), hosts={seed.address.host for seed in seeds})

    async def _map(self, seeds: list[Seed], opts: argparse.Namespace, fetcher: Fetcher) -> None:
        from crawler.tools.mapping.outline import outline
        from crawler.tools.mapping.survey import survey

        places, shown = asyncio.Semaphore(_SITES_AT_ONCE), False

        async def mapped(seed: Seed) -> dict[str, Any] | PageError:
            async with places:
                try:
                    return outline(found := await survey(fetcher, seed, opts.pages)) | {"faults": found.faults}
                except PageError as error:
                    return error

        for task in [asyncio.ensure_future(mapped(seed)) for seed in seeds]:
            if isinstance(site := await task, PageError):
                self.fail(printable(str(site)))
                continue
            lines = "\n" * shown + "".join(f"{printable(line)}\n" for line in _described(site))
            shown = bool(sys.stdout.write(to_line(site).decode() if opts.json else lines))
            sys.stdout.flush()
            for fault in site["faults"]:
                self.warn(printable(fault))


def _described(site: dict[str, Any]) -> Iterator[str]:
    read = f"{_count(site['read']['sitemaps'], 'sitemap')} and the links of {_count(site['read']['pages'], 'page')}"
    yield f"{site['url']}: {_count(site['pages'], 'page')} found in {read}"
    yield ""
    paths = [row["folder"] for row in site["folders"]]
    names = ["  " * sum(path != other and path.startswith(other) for other in paths) + path for path in paths]
    width = max(map(len, [*names, "Folder"]))
    yield f"{'Pages':>8}  {'Folder':<{width}}  Example"
    for name, row in zip(names, site["folders"], strict=True):
        more = f"  ({_count(row['more'], 'more folder')} not shown)" if row["more"] else ""
        yield f"{row['pages']:>8,}  {name:<{width}}  /{row['example'].split('/', 3)[3]}{more}"
    yield ""
    for one in site["editions"]:
        listed = (f"{name or 'one with no folder'}{' (current)' * (name == one['current'])}" for name in one["pages"])
        yield f"{one['kind'].capitalize()} in {one['folder']}: {', '.join(listed)}"
    for name, values in site["language_parameters"].items():
        yield f"Languages in ?{name}=: {', '.join(values)}"
    if site["unread_sitemaps"]:
        yield f"Not read: {_count(site['unread_sitemaps'], 'more sitemap')}. Raise --pages to count their pages too."
    elif not site["read"]["sitemaps"] and site["pages"] > site["read"]["pages"]:
        yield "There is no sitemap, so a crawl may find more pages than these."
    if site["forbidden"]:
        yield f"Not counted: {_count(site['forbidden'], 'page')} that robots.txt forbids."
    if site["documents"]:
        yield f"Not counted: {_count(site['documents'], 'document')}, which --documents would read."
    for crawl in site["crawls"]:
        yield f"To take only {crawl['takes']} ({crawl['pages']:,} of these):" if crawl["takes"] else "To take it all:"
        yield f"  {crawl['command']}"


def _count(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'s' * (number != 1)}"
