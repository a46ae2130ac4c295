"""``scrapy crawl``, with errors in one line and an exit status that can be trusted."""

import argparse
import asyncio
import json
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from scrapy.commands import crawl
from scrapy.crawler import Crawler
from scrapy.exceptions import UsageError
from scrapy.settings import SETTINGS_PRIORITIES

from crawler.core.errors import SitemillError
from crawler.crawl.logs import ENDING, quieten_scrapy
from crawler.crawl.run import Run

# What a shell gives for Ctrl-C.
_INTERRUPTED = 130


class Command(crawl.Command):
    def long_desc(self) -> str:
        return (
            "Run a spider. site: -a seeds=URL[,URL…]|FILE [-a max_pages=N] [-a scope=domain] [-a assets=true] "
            "[-a recheck=true] [-a render=auto|always]. "
            "warc: -a path=FILE|DIR. files: -a path=DIR [-a base_url=URL]. All take -a out=DIR, -a profile=NAME|FILE, "
            "-a languages=en,de, -a obey=ai-train,ai-input,search, and -a include=REGEX or -a exclude=REGEX."
        )

    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        super().process_options(args, opts)
        assert self.settings is not None
        if opts.profile in ("text", "default", "full", "verbatim") or (opts.profile or "").endswith(".toml"):
            raise UsageError(
                f"--profile is Scrapy's profiler; did you mean -a profile={opts.profile}?", print_help=False
            )
        if (self.settings.getpriority("LOG_LEVEL") or 0) < SETTINGS_PRIORITIES["cmdline"]:
            quieten_scrapy(stats=not sys.stderr.isatty() or bool(self.settings["LOG_FILE"]))

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        process = self.crawler_process
        assert process is not None
        if len(args) != 1:
            raise UsageError("name one spider, and give its arguments with -a NAME=VALUE", print_help=False)
        if args[0] not in (names := sorted(process.spider_loader.list())):
            raise UsageError(f"there is no spider {args[0]!r}; there are: {', '.join(names)}", print_help=False)
        crawler = self._create_crawler(args[0])
        crawling = process.crawl(crawler, **opts.spargs)
        process.start()
        error = crawling.exception() if isinstance(crawling, asyncio.Task) and crawling.done() else None
        if run := _run_of(crawler):
            # It is still open after a second Ctrl-C, or if a pipeline could not start.
            run.error = run.error or (str(error) if error else None)
            run.close("start_error" if error else "shutdown")
            self.exitcode = _INTERRUPTED if run.report["reason"] == "shutdown" else 0
        cause = error or (run and run.error)
        if "_job" in opts.spargs:
            self._end_log(run.report if run else {"outcome": "failed", "ok": False, "error": str(cause)})
        if error and not isinstance(error, SitemillError):
            raise error
        if cause:
            print(f"sitemill: {cause}", file=sys.stderr)
        if cause or process.bootstrap_failed:
            self.exitcode = 1

    def _end_log(self, report: dict[str, Any]) -> None:
        """scrapyd serves a job's log, but neither its exit status nor its output folder."""
        if self.settings and (path := self.settings["LOG_FILE"]):
            with suppress(OSError), Path(path).open("a", encoding="utf-8") as log:
                print(
                    ENDING + json.dumps({key: report[key] for key in report if key != "profile"}, default=str), file=log
                )


def _run_of(crawler: Crawler) -> Run | None:
    with suppress(RuntimeError):
        return crawler.get_extension(Run)
    return None
